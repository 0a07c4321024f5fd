"""Bare digits may be a PR's number or the start of a commit's SHA."""

import hashlib
from itertools import count

import pytest


def commit_with_digits(repo, tmp_path):
    """Rewords the tip of main until its SHA starts with seven digits, and returns those."""
    text = repo.git("cat-file", "commit", repo.commit({"a.py": "b\n"}, "Change")).strip()
    attempts = count()
    while True:
        body = f"{text} {next(attempts)}\n".encode()
        sha = hashlib.sha1(b"commit %d\0" % len(body) + body).hexdigest()
        if sha[:7].isdecimal() and sha[0] != "0":
            (tmp_path / "commit").write_bytes(body)
            repo.git("hash-object", "-w", "-t", "commit", str(tmp_path / "commit"))
            repo.git("update-ref", "refs/heads/main", sha)
            return sha[:7]


@pytest.fixture
def digits(clone, tmp_path):
    clone.create_branch("release/2.0", clone.commit({"a.py": "a\n"}))
    clone.tag("v2.0.0")
    return commit_with_digits(clone, tmp_path)


@pytest.mark.parametrize(
    "command",
    [["revert"], ["where"], ["eligible"], ["cherry-pick", "--onto", "release/2.0", "--override", "x"]],
)
def test_digits_that_are_only_a_commit_name_it(terminal, digits, command):
    answer = terminal(*command, digits)

    assert answer["status"] == "done"
    assert f"#{digits}" not in answer["message"]


def test_a_hash_sign_always_names_a_pull(terminal, digits):
    assert terminal("revert", f"#{digits}")["status"] == "refused"


def test_digits_that_are_only_a_pull_name_it(clone, terminal, digits):
    clone.commit({"b.py": "b\n"}, "Add (#7654321)")

    assert terminal("revert", "7654321")["status"] == "done"
    assert "relbot/revert-7654321" in clone.branches()


def test_digits_that_are_both_are_refused(clone, terminal, digits):
    clone.commit({"b.py": "b\n"}, f"Add (#{digits})")

    assert "both a pull request and a commit" in terminal("revert", digits)["message"]
    assert terminal("revert", f"#{digits}")["status"] == "done"


def test_a_commit_on_github_is_found_by_its_digits(bot, small, tmp_path):
    bot.ask(small.thread(1), f"@bot revert {commit_with_digits(small, tmp_path)} -m broken")

    assert len(small.open_pulls) == 1
