"""Advisories on GitHub: linked PRs, the schedule, the dashboard and `relbot/pins`."""

import pytest

from bot.config import REPO_CONFIG
from bot.config.loading import load_file, read_repo_config
from bot.core.errors import Invalid


@pytest.fixture
def repo(bot, small, osv, with_releases):
    bot.configure(shipped=False, discover=True, advisories={"source": osv.root}, max_open_prs=1)
    return small


def test_the_fixes_are_linked_and_get_the_milestone_and_the_tracker_entry(bot, repo, with_releases):
    with_releases(repo).create_milestone("1.1.1")
    tracker = repo.open_issue("maya", "[v.1.1.1] Release Tracker", "")
    bot.ask(repo.thread(1), "@bot audit --fix CVE-2099-0001")
    pulls = {pull.base: pull for pull in repo.open_pulls}
    assert pulls["release/1.1"].milestone == "1.1.1"
    assert "security - GHSA-aaaa-bbbb-cccc" in tracker.replies[0]
    for pull in pulls.values():
        links = bot.sticky(pull, "security-fix")
        assert [f"#{other.number} on" in links for other in pulls.values()].count(True) == 2


def test_the_schedule_opens_the_fix_beside_other_bumps_and_respects_a_closed_one(bot, repo, index):
    index.add("other", "1.0", "2.0")
    repo.commit({"requirements.txt": "imagelib==8.1.0\n", "requirements-dev.txt": "other==1.0\n"})
    first = bot.tick("schedule")
    assert ("imagelib on main", "fail") in [(each.rule, each.result) for each in first.findings]
    second = bot.tick("schedule")
    fix, other = repo.open_pulls
    assert (fix.read("requirements.txt"), other.read("requirements-dev.txt")) == (
        "imagelib==8.2.0\n",
        "other==2.0\n",
    )
    assert "alone: it is the smallest fix of a security advisory." in second.message
    dashboard = next(each for each in repo.issues if each.title == "Dependency dashboard")
    assert "`imagelib on main`: **Exposed** at `8.1.0` to `GHSA-aaaa-bbbb-cccc` (high)" in dashboard.body
    fix.close("alice")
    bot.tick("schedule")
    assert "imagelib==8.2.0\n" not in [pull.read("requirements.txt") for pull in repo.open_pulls]


def test_a_persons_pull_that_brings_an_advisory_back_is_warned(bot, repo):
    repo.commit({"requirements.txt": "imagelib==8.2.0\n"})
    pull = repo.open_pull("bob", {"requirements.txt": "imagelib==8.1.0\n"}, "Go back")
    bot.settle()
    assert "This brings in `GHSA-aaaa-bbbb-cccc`" in bot.sticky(pull, "pins")


def test_a_repository_keeps_the_operators_source_and_cannot_name_one(bot, repo):
    with pytest.raises(Invalid, match="only the operator's"):
        read_repo_config(b"advisories: {source: /etc}")
    own = read_repo_config(b"advisories: {ignore: [{id: X-1, reason: Unused}]}")
    assert load_file(bot.config_path).overlaid_with(own).advisories.source.startswith("http://127.0.0.1")


def test_a_repository_that_turns_advisories_off_audits_with_the_operators_source(bot, repo, osv):
    repo.commit({REPO_CONFIG: "advisories: false\n", "requirements.txt": "imagelib==8.1.0\n"})
    bot.ask(repo.thread(1), "@bot audit")
    assert len(osv.batches) == 1
