"""Where a branch requires signatures, an App's commits are made through the API."""

import pytest

from tests.features.merge.merging import approved, passes
from tests.standin.gitrepo import Executable, Gitlink, Symlink

TOOL = {"tool": {"pins": [{"file": "VERSION"}]}}


@pytest.fixture
def repo(bot, github, small):
    github.install_app()
    bot.configure(shipped=False, dependencies=TOOL)
    small.add_rule("main", "required_signatures")
    return small


def test_a_signed_bump_is_updated_rebased_and_merged_as_the_bots_own(bot, repo):
    bot.ask(repo.thread(1), "@bot bump tool 1.1")
    assert "Updated" in bot.ask(repo.thread(1), "@bot bump tool 1.2")
    assert "already does that" in bot.ask(repo.thread(1), "@bot bump tool 1.2")
    (pull,) = repo.pulls
    trunk = repo.commit({"trunk.txt": "1\n"})
    pull.review("bob")
    bot.ask(pull, "@bot merge -r")
    assert (repo.is_signed(pull.head), repo.sha(f"{pull.head}^")) == (True, trunk)

    passes(bot, pull)
    assert pull.merged
    assert "\nRelbot-Bump: tool" in repo.message("main")
    assert "Co-authored-by" not in repo.message("main")


def test_a_persons_web_edit_is_not_the_bots(bot, repo):
    bot.ask(repo.thread(1), "@bot bump tool 1.1")
    (pull,) = repo.pulls
    web = {"GIT_COMMITTER_NAME": "GitHub", "GIT_COMMITTER_EMAIL": "noreply@github.com"}
    edit = repo.git("commit-tree", "main^{tree}", "-p", pull.head, "-m", "Edit", env=web)
    repo.set_ref(f"refs/heads/{pull.branch}", edit)
    assert "Someone has pushed" in bot.ask(repo.thread(1), "@bot bump tool 1.2")


def test_every_kind_of_entry_is_signed_and_its_author_credited(bot, repo):
    repo.commit({"folder/a": "a\n", "gone": "x\n"})
    files = {
        "sub": Gitlink("1" * 40),
        "run": Executable("#!/bin/sh\r\n"),
        "link": Symlink("run"),
        "empty": "",
    }
    files |= {"binary": b"\xff\0", "gone": None, "folder/a": None, "folder": "a file\n"}
    pull = approved(repo, files=files | {f"many/{n}": f"{n}\n" for n in range(110)})
    before = pull.head
    repo.commit({"trunk.txt": "1\n"})

    bot.ask(pull, "@bot rebase")

    assert repo.is_signed(pull.head)
    assert repo.changed_files(pull.head, before) == ["trunk.txt"]
    assert "Co-authored-by: alice <alice@example.com>" in repo.message(pull.head)


def test_asking_again_signs_an_open_pull_once_the_configuration_asks(bot, github, small, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):  # within one second, both requests make the very same commit
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-01-01T00:00:00Z")
    github.install_app()
    for sign in (False, True):
        bot.configure(shipped=False, dependencies=TOOL, commit={"sign": sign})
        bot.ask(small.thread(1), "@bot bump tool 1.1")
        assert small.is_signed(small.pulls[0].head) == sign


@pytest.mark.parametrize("is_classic", [False, True])
def test_with_a_personal_token_each_reply_says_why_it_cannot_merge(bot, small, is_classic):
    if is_classic:
        small.protect("main", signatures=True)
        signed = small.git("cat-file", "commit", "main").replace("\n\n", "\ngpgsig a signature\n\n", 1)
        tip = small.git("hash-object", "-tcommit", "-w", "--stdin", stdin=signed.encode())
        small.create_branch("main", tip)
    else:
        small.add_rule("main", "required_signatures")
    assert "`main` requires signed commits" in bot.ask(small.thread(1), "@bot bump tool 1.1")
    pull = approved(small)
    assert "Sign every commit" in bot.ask(pull, "@bot merge")
    small.commit({"trunk.txt": "1\n"})
    assert "Rebase it yourself" in bot.ask(pull, "@bot rebase")


def test_holds_are_signed_where_every_branch_requires_it(bot, repo):
    repo.add_rule("*", "required_signatures")
    for version in ("2.0", "3.0"):
        bot.ask(repo.thread(1), f'@bot hold tool {version} -m "it hangs"')
        assert repo.is_signed(repo.sha("relbot/state"))
    assert repo.read("holds.yaml", "relbot/state").count("it hangs") == 2


def test_a_pick_and_a_revert_are_signed(bot, repo):
    repo.add_rule("release/*", "required_signatures")
    repo.tag("v2.1.0", "main")
    repo.create_branch("release/2.1", "main")
    pull = approved(repo)
    landed = pull.land()

    assert "Opened" in bot.ask(pull, "@bot cherry-pick --onto release/2.1 -c release")
    assert "Opened" in bot.ask(pull, '@bot revert -m "it hangs" -c nosignal')

    _, pick, revert = repo.pulls
    assert repo.is_signed(pick.head)
    assert repo.is_signed(revert.head)
    assert f"(cherry picked from commit {landed})\nCo-authored-by: alice" in repo.message(pick.head)
