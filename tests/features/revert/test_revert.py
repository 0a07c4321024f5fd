"""Reverts and holds asked for in comments."""

from datetime import timedelta

import pytest

from tests.sample import matrix, nightly
from tests.standin import faults

TOOL = {"tool": {"pins": [{"file": "VERSION"}]}}


@pytest.fixture
def repo(bot, small):
    bot.configure(shipped=False, labels={"revert": ["ci-no-td"], "reverted": ["Reverted"]}, dependencies=TOOL)
    return small


def landed(repo, how="squash", **options):
    pull = repo.open_pull("bob", {"a": "1\n"}, "Add a and b", **options)
    pull.push({"b": "1\n"}, "Add b")
    repo.commit({"other": f"{pull.number}\n"}, "Other work", branch=pull.base)
    pull.land(how)
    repo.github.outbox.clear()
    return pull


@pytest.mark.parametrize("how", ["squash", "merge", "rebase", "push"])
def test_however_it_landed_all_of_it_is_reverted(bot, repo, how):
    original = landed(repo, how, labels=["ciflow/trunk", "bug"])

    reply = bot.ask(original, "/revert")

    (revert,) = repo.open_pulls
    assert f'Opened [#3]({revert.url}): **Revert "Add a and b' in reply
    assert (revert.branch, revert.title) == ("relbot/revert-2", 'Revert "Add a and b (#2)"')
    assert revert.changed_files() == ["a", "b"]
    assert (revert.labels, revert.reviewers) == (["ci-no-td", "ciflow/trunk"], ["bob"])
    assert "Reverts acme/torchlet#2\n" in revert.body
    assert "Reverted" not in original.labels

    revert.land(how)
    assert "#2 is already reverted, by" in bot.ask(repo.thread(1), "@bot revert #2")
    assert original.labels[-1] == "Reverted"


def test_a_bump_is_reverted_around_a_neighbour_and_stays_out(bot, sample):
    repo = sample.repo
    bot.ask(sample.issue, "@bot bump nccl 2.17.1", by="bob")
    (bump,) = repo.open_pulls
    bump.land()
    generated = ".github/workflows/generated-nightly.yml"
    repo.commit({"scripts/matrix.py": matrix("2.14.3", "2.17.1", "9.0"), generated: nightly("2.17.1", "9.0")})
    repo.github.outbox.clear()

    bot.ask(sample.issue, "@bot revert nccl -m breaks H100 -c nosignal")

    (revert,) = repo.open_pulls
    assert revert.read("scripts/matrix.py") == matrix("2.14.3", "2.14.3", "9.0")
    assert revert.read(generated) == nightly("2.14.3", "9.0")
    assert repo.gitlink("third_party/nccl/nccl", revert.head) == sample.nccl.sha("v2.14.3-1")
    assert revert.reviewers == ["bob"]
    assert "Reason: breaks H100\n\nClassification: `nosignal`" in revert.body
    assert ("ciflow/periodic/3", revert.head) in repo.ci_tags
    assert bot.sticky(bump, "revert-3") == "I opened #3 to revert this. Reason: breaks H100"
    assert repo.latest_status(revert.head, "relbot/pins").state == "success"

    revert.land(title="Mend H100", message="")
    assert "`2.17.1` is rolled back by" in bot.ask(sample.issue, "@bot bump nccl")
    assert "Reverted" in bump.labels


def test_a_revert_pushed_by_hand_labels_the_original(bot, repo):
    original = landed(repo)
    repo.commit({"c": "1\n"}, 'Revert "Nothing (#99)"')
    repo.commit({"a": None, "b": None}, f"Back out\n\nThis reverts commit {original.merge_commit}.")
    bot.settle()
    assert original.labels == ["Reverted"]


def test_a_release_branchs_pull_is_reverted_there(bot, repo):
    repo.create_branch("release/2.1")
    bot.ask(landed(repo, base="release/2.1"), "/revert")
    (revert,) = repo.open_pulls
    assert (revert.branch, revert.base) == ("relbot/revert-2--release/2.1", "release/2.1")


def test_what_has_not_landed_is_refused(bot, repo):
    assert "has not landed" in bot.ask(repo.open_pull("bob", {"a": "1\n"}), "/revert")
    assert "no pull request #1" in bot.ask(repo.thread(1), "/revert 1")
    assert "Name a change" in bot.ask(repo.thread(1), "/revert")


def test_a_job_that_runs_twice_opens_and_links_once(bot, repo, github):
    original = landed(repo)
    github.after("POST .*/issues/2/comments$", faults.DROPPED)
    repo.thread(1).comment("alice", "/revert 2")
    bot.settle()
    bot.wait(minutes=5)
    assert (len(repo.open_pulls), bot.status) == (1, "done")
    assert bot.sticky(original, "revert-3") == "I opened #3 to revert this."


def test_two_holds_at_the_same_moment_both_survive(bot, repo, github):
    theirs = (
        "version: 1\nholds:\n- {name: tool, specifier: '3.0', reason: slow, by: bob, since: 2025-01-01}\n"
    )
    github.before(
        "git-receive-pack", lambda _: repo.commit({"holds.yaml": theirs}, branch="relbot/state", parents=[])
    )
    tomorrow = github.now().date() + timedelta(days=1)

    bot.ask(repo.thread(1), f'/hold tool 2.0 -m "broken" --until {tomorrow}')

    assert "held by `alice`" in bot.ask(repo.thread(1), "/bump tool 2.0")
    assert "held by `bob`" in bot.ask(repo.thread(1), "/bump tool 3.0")
    github.advance(days=2)
    assert "Opened" in bot.ask(repo.thread(1), "/bump tool 2.0")
