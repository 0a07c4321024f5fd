"""What the commands do with locks, shown with the quickest tools."""

import os

import pytest
import yaml

from tests.dependencies.test_together import DescribingIndex
from tests.services.locks.conftest import TOOLS

pytestmark = pytest.mark.services


def pick(terminal, commit):
    return terminal("cherry-pick", commit, "--onto", "release/1.0", "--override", "needed")


@pytest.mark.parametrize("tool", ["uv", "cargo", "go"])
def test_a_pick_makes_the_branchs_lock_anew(tool, locked, terminal):
    made = locked(tool)
    prefix, new = made.project.prefix, f"{made.project.top}.0"
    made.repo.git("branch", "release/1.0", "main")
    made.merge(terminal("bump", f"{prefix}leaf", "1.1.0"))
    answer = pick(terminal, made.merge(terminal("bump", f"{prefix}top", new)))
    assert answer["changes"], answer["message"]
    commit = answer["changes"][0]["commit"]
    assert made.versions(commit) == {"top": new, "extra": "1.0.0", "leaf": "1.0.0", "other": "1.0.0"}
    made.require_settled(commit)


def test_a_bump_of_the_lock_alone_is_shown_picked_and_reverted(locked, terminal):
    made = locked("uv")
    made.repo.git("branch", "release/1.0", "main")
    made.merge(terminal("bump", "top", "2.0.0"))
    files = made.by_hand(made.files("main"), "uv lock -P leaf==1.1.0 -P other==1.1.0")
    bump = made.repo.commit(files, "Bump leaf from 1.0.0 to 1.1.0 (#7)")
    assert "`1.1.0`" in terminal("status", "leaf")["message"]
    assert "`>=1.0.0`, locked at `1.1.0`" in terminal("status")["message"]
    rows = terminal("where", "other")["message"].splitlines()
    assert "1.1.0" in next(row for row in rows if "main" in row)
    assert "1.1.0" not in next(row for row in rows if "release/1.0" in row)

    answer = pick(terminal, bump)
    assert answer["changes"], answer["message"]
    assert made.versions(answer["changes"][0]["commit"]) == {
        "top": "1.0.0",
        "leaf": "1.1.0",
        "other": "1.0.0",
    }

    made.merge(terminal("bump", "top", "2.0.1"))
    assert made.versions(made.merge(terminal("revert", "leaf")))["leaf"] == "1.0.0"


def test_from_moves_the_lock_within_a_range(locked, terminal):
    made = locked("uv")
    made.repo.commit(made.by_hand(made.files("main"), "uv lock -P top==2.0.0"), "Refresh")
    commit = made.merge(terminal("bump", "top", "2.0.1", "--from", "2.0.0"))
    assert made.repo.changed_files(commit, f"{commit}~") == ["uv.lock"]
    assert made.versions(commit)["top"] == "2.0.1"


def test_a_version_that_nothing_allows_is_refused_with_the_tools_words(locked, terminal):
    made = locked("uv")
    made.publish("leaf", "3.0.0")
    answer = terminal("bump", "leaf", "3.0.0")
    assert answer["status"] == "refused"
    assert "No solution found" in answer["message"]
    assert "uv lock --upgrade-package leaf==3.0.0" in answer["message"]


def test_lists_made_from_a_lock_follow_it_and_keep_their_line_ends(locked, terminal):
    made = locked("uv")
    files = made.files("main") | {
        "requirements.txt": "",
        "dev.in": "-c requirements.txt\ntop\n",
        "dev.txt": "",
    }
    commands = "uv export --no-hashes -o requirements.txt && uv pip compile dev.in -o dev.txt"
    files = made.by_hand(files, commands)
    made.repo.commit(files | {"dev.txt": files["dev.txt"].replace("\n", "\r\n")}, "Export")
    commit = made.merge(terminal("bump", "top", "2.0.0"))
    assert b"\r\ntop==2.0.0\r\n" in made.repo.read_bytes("dev.txt", commit)
    files = made.files(commit)
    assert made.by_hand(files, commands)["requirements.txt"] == files["requirements.txt"]
    assert "top==2.0.0" in files["requirements.txt"]


def test_the_service_uses_the_sandbox_and_lists_what_moved(bot, small, locked):
    made = locked("uv pip compile")
    small.commit(made.files("main") | {".github/relbot.yaml": "discover: true\n"}, "Lock")
    assert "`run.sandbox`, which is not set" in bot.ask(small.thread(1), "@bot bump top 2.0.0")

    manual = (TOOLS.parents[1] / "docs/guides/regenerate.md").read_text()
    sandbox = yaml.safe_load(manual.split("```")[1].removeprefix("yaml"))["run"]["sandbox"]
    tools = os.path.realpath(TOOLS)
    more = ["--share-net", "--proc", "/proc", "--ro-bind", tools, str(TOOLS), "--setenv", "PATH", "/usr/bin"]
    bot.configure(shipped=False, run={"sandbox": [*sandbox[:-1], *more, "--"]})
    assert "Opened" in (reply := bot.ask(small.thread(1), "@bot bump top 2.0.0")), reply
    assert "Opened" in (reply := bot.ask(small.thread(1), "@bot bump leaf 1.1.0")), reply
    bot.ask(small.thread(1), "@bot check")
    pulls = {pull.title: pull for pull in small.open_pulls}
    assert "| `extra` | (added) | `1.0.0` |" in pulls["Bump top from 1.0.0 to 2.0.0"].body
    assert "other==1.1.0" in next(pulls[each] for each in pulls if "other" in each).read("requirements.txt")
    assert "leaf==1.1.0" in pulls["Bump leaf from 1.0.0 to 1.1.0"].read("requirements.txt")


@pytest.mark.parametrize("tool", ["uv", "cargo", "npm"])
def test_a_check_follows_a_lock_that_lags_within_its_ranges(tool, locked, terminal):
    made = locked(tool)
    answer = terminal("check", "other")
    commit = made.merge(answer)
    assert "from 1.0.0 to 1.1.0" in answer["changes"][0]["title"]
    assert made.repo.changed_files(commit, f"{commit}~") == [made.project.lock]
    assert made.versions(commit) == {"top": "1.0.0", "leaf": "1.0.0", "other": "1.1.0"}
    made.require_settled(commit)
    assert terminal("check", "other")["changes"] == []

    assert made.versions(made.merge(terminal("revert", "other")))["other"] == "1.0.0"
    assert terminal("check", "other")["changes"] == []


def test_a_follower_moves_in_the_manifest_and_in_the_lock(locked, terminal):
    made = locked("uv")
    made.registry.__class__ = DescribingIndex
    for version in ("3.0.0", "4.0.0"):
        made.registry.publish("top", version)
        made.registry.publish("other", version, [f"top=={version}"])
    files = made.files("main")
    files["pyproject.toml"] = files["pyproject.toml"].replace(">=1.0.0", "==3.0.0")
    made.repo.commit(made.by_hand(files))
    commit = made.merge(terminal("bump", "top", "4.0.0"))
    assert made.versions(commit) == {"top": "4.0.0", "other": "4.0.0"}
    assert "other==4.0.0" in made.repo.read("pyproject.toml", commit)
    made.require_settled(commit)


def test_a_lock_that_goes_down_while_its_range_goes_up_is_announced(locked, terminal):
    made = locked("uv")
    made.repo.commit(made.by_hand(made.files("main"), "uv lock -P top==2.0.1"), "Refresh")
    answer = terminal("bump", "top", "2.0.0")
    assert "`top` goes down in `uv.lock`, from `2.0.1` to `2.0.0`" in answer["message"]
