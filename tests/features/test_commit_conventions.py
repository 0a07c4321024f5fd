"""The `commit` section: every PR follows it, and the bot still knows its own work."""

import pytest

from bot.config import load_repo_config
from bot.core.errors import Invalid
from bot.history.rules import landings
from tests.features.release.releasing import release_2_1
from tests.harness import run_relbot
from tests.pinned_packages import packages

TOOL = {"tool": {"pins": [{"file": "VERSION"}]}}


def sign_offs(repo, commit):
    return repo.git("log", "-1", "--format=%(trailers:key=Signed-off-by)", commit).splitlines()


@pytest.mark.parametrize(
    ("template", "bump", "revert", "reland"),
    [
        ("chore(deps): {title}", "chore(deps): Bump", 'chore(deps): Revert "', "chore(deps): Reland: Bump"),
        ("⬆ OPS-1 {lower_title} [ci]", "⬆ OPS-1 bump", '⬆ OPS-1 revert "', "⬆ OPS-1 reland: Bump"),
    ],
)
def test_a_bump_its_revert_and_its_reland(clone, terminal, template, bump, revert, reland):
    def landed(*command):
        (change,) = terminal(*command)["changes"]
        assert terminal(*command)["status"] == "unchanged"
        assert clone.git("log", "-1", "--format=%s", change["commit"]) == change["title"]
        assert len(sign_offs(clone, change["commit"])) == 1
        clone.git("update-ref", "refs/heads/main", change["commit"])
        clone.git("branch", "-D", change["branch"])
        return change["title"]

    clone.commit({"VERSION": "1.0\n"})
    terminal.configure(dependencies=TOOL, commit={"title": template, "sign_off": True})
    assert landed("bump", "tool", "1.1").startswith(f"{bump} tool from 1.0 to 1.1")
    assert landed("revert", "tool").startswith(revert + bump)
    assert terminal("revert", "tool")["status"] == "unchanged"
    assert landed("bump", "tool", "1.1").startswith(reland)


def test_the_check_and_add_follow_it(clone, terminal, index):
    index.add("a", "1.0", "1.1")
    index.add("b", "2.0")
    clone.commit({"a": "1.0", "requirements.txt": "c==1.0\n"})
    terminal.configure(dependencies=packages("a"), commit={"title": "build: {title}", "sign_off": True})
    for command in (["check"], ["add", "b==2.0", "--to", "requirements.txt"]):
        (change,) = terminal(*command)["changes"]
        assert (change["title"][:7], len(sign_offs(clone, change["commit"]))) == ("build: ", 1)
    assert terminal("check")["status"] == "unchanged"


def test_a_squash_keeps_the_sign_off_and_a_pick_has_the_prefix_once(bot, small):
    repo = release_2_1(small)
    bot.configure(
        shipped=False, dependencies=TOOL, commit={"title": "chore(deps): {title}", "sign_off": True}
    )
    bot.ask(repo.issues[0], "@bot bump tool 1.0.1")
    (pull,) = repo.open_pulls
    pull.review("bob")
    repo.github.advance(seconds=5)
    bot.ask(pull, "@bot merge -f the CI is down", by="maya")
    message = repo.git("log", "-1", "--format=%B", "main")
    assert message.startswith(f"chore(deps): Bump tool from 1.0 to 1.0.1 (#{pull.number})")
    assert (len(sign_offs(repo, "main")), message.count("Signed-off-by")) == (1, 1)

    bot.ask(pull, "@bot cherry-pick --onto release/2.1 -c regression --fixes #1")
    (pick,) = repo.open_pulls
    assert pick.title == "chore(deps): [release/2.1] Bump tool from 1.0 to 1.0.1"
    assert len(sign_offs(repo, pick.head)) == 1
    pick.land()
    assert "already" in bot.ask(pull, "@bot cherry-pick --onto release/2.1 -c regression --fixes #1")


@pytest.mark.parametrize(
    ("message", "takes_back"),
    [
        ('chore(deps): Revert "chore(deps): Bump a (#1)" (#2)', True),
        ('chore(deps): Revert "chore(deps): Revert "chore(deps): Bump a""', False),
        ('OPS-1 Revert the a part of "Bump a and b"\n\nRelbot-Revert: a', True),
        ('Explain the Revert "button"', False),
        ("fix: revert to the slow path", False),
    ],
)
def test_which_titles_take_a_change_back(message, takes_back):
    assert landings.takes_back(message) is takes_back


@pytest.mark.parametrize("title", ["chore", "{title} {title}", "{name}: {title}", "a\\n{title}"])
def test_a_template_needs_the_title_once(title):
    with pytest.raises(Invalid, match=r"commit\.title.*`\{title\}`"):
        load_repo_config(f'commit: {{title: "{title}"}}'.encode())


def test_check_prints_diffs_on_request_and_a_dry_run_its_notes_once(clone, terminal, index):
    index.add("a", "1.0", "1.1")
    index.add("a", "1.2", yanked="broken")
    clone.commit({"a": "1.0\n"})
    terminal.configure(dependencies=packages("a"))
    summary = run_relbot("check", "--dry-run", *terminal.options).out
    assert ("Bump a from 1.0 to 1.1" in summary, "+1.1" in summary, "--diff" in summary) == (
        True,
        False,
        True,
    )
    assert "+1.1" in run_relbot("check", "--dry-run", "--diff", *terminal.options).out
    assert run_relbot("bump", "a", "--dry-run", *terminal.options).out.count("yanked: broken") == 1
