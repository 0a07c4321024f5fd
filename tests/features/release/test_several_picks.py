"""Picks of several changes and onto several branches, and `where` for a release."""

import pytest

from tests.features.release.releasing import release_2_1
from tests.pinned_packages import ask

WHY = ("-c", "release")


@pytest.fixture
def landed(clone):
    """Two release branches, and then #9 and #4, which builds on it."""
    start = clone.commit({"a.py": "a\n", "old/x.py": "x\n" * 9, "old/y.py": "y\n" * 9}, "Start")
    clone.tag("v2.0.0")
    for branch in ("release/2.0", "release/2.1"):
        clone.create_branch(branch, start)
    return [clone.commit({"a.py": "b\n"}, "First (#9)"), clone.commit({"a.py": "c\n"}, "Second (#4)")]


def test_changes_go_into_one_pull_in_the_order_of_their_landing(clone, terminal, landed):
    answer = terminal("cherry-pick", "4", "#9,", landed[0], "--onto", "release/2.0", *WHY)
    (change,) = answer["changes"]
    assert (answer["status"], change["title"]) == ("done", "[release/2.0] Cherry-pick #9 and #4")
    subjects = clone.git("log", "--reverse", "--format=%s", f"release/2.0..{change['branch']}")
    assert subjects.splitlines() == ["First (#9)", "Second (#4)"]
    assert terminal("cherry-pick", "9", "4", "--onto", "release/2.0", *WHY)["status"] == "unchanged"


def test_a_branch_that_refuses_does_not_stop_the_others(clone, terminal, landed):
    clone.commit({"a.py": "other\n"}, "Diverge", branch="release/2.0")
    clone.commit({"a.py": "b\n"}, "The first, by hand", branch="release/2.1")
    answer = terminal("cherry-pick", "9", "4", "--onto", "release/2.0", "--onto", "release/2.1", *WHY)
    assert (answer["status"], [each["base"] for each in answer["changes"]]) == ("refused", ["release/2.1"])
    assert "#9 is already on `release/2.1`" in answer["message"]


def test_a_file_added_to_a_renamed_folder_goes_into_the_old_one(clone, terminal, landed):
    clone.commit({"old/x.py": None, "old/y.py": None, "new/x.py": "x\n" * 9, "new/y.py": "y\n" * 9}, "Move")
    clone.commit({"new/z.py": "z\n"}, "Add z (#5)")
    (change,) = terminal("cherry-pick", "5", "--onto", "release/2.0", *WHY)["changes"]
    assert clone.git("diff", "--name-only", "release/2.0", change["branch"]).split() == ["old/z.py"]


def test_already_there_says_that_it_was_since_reverted(clone, terminal, landed):
    clone.create_branch("release/2.2", landed[1])
    revert = clone.commit({"a.py": "b\n"}, "Unbreak the build")
    said = terminal("cherry-pick", "4", "--onto", "release/2.2", *WHY)["message"]
    assert f"**reverted** on `main`, by {revert[:12]}" in said
    assert "revert 4 --base release/2.2" in said


def test_where_says_what_a_release_holds(clone, terminal, landed):
    picked = f"First (#9)\n\n(cherry picked from commit {landed[0]})"
    copy = clone.commit({"a.py": "b\n"}, picked, branch="release/2.0")
    assert "2.0.1 is not tagged yet" in terminal("where", "2.0.1")["message"]
    for tag in ("v2.0.1-rc1", "v2.0.1"):
        clone.tag(tag, copy)
        said = terminal("where", tag)["message"]
        assert "1 commit that `v2.0.0` lacks" in said
        assert f"picked from {landed[0][:12]}" in said
    assert [terminal("where", tag)["status"] for tag in ("v2.0.7", "v2.0.1-rc2")] == ["invalid"] * 2


def test_on_github_each_branch_gets_a_pull_that_is_eligible_as_a_whole(bot, small):
    release_2_1(small).create_branch("release/2.2", small.sha("release/2.1"))
    small.webhooks = False
    fixes = [small.open_pull("bob", {name: "new\n"}, f"Fix {name}") for name in ("b.py", "c.py")]
    command = (
        f"/cherry-pick {fixes[0].number} {fixes[1].number} --onto release/2.1 --onto release/2.2 -c release"
    )
    fixes[0].land()
    assert "cannot wait" in ask(bot, fixes[0], command)
    fixes[1].land()
    ask(bot, fixes[0], command)
    picks = small.open_pulls
    assert [(each.base, each.read("b.py"), each.read("c.py")) for each in picks] == [
        (branch, "new\n", "new\n") for branch in ("release/2.1", "release/2.2")
    ]
    assert "can go into 2.1.1" in ask(bot, picks[0], "/eligible")
