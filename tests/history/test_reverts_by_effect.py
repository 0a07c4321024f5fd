"""Reverts that are known by what they do to the files."""

import pytest

from bot.git.clone import Clone
from bot.git.reverts import find_undone, read_patches, standing


def text(*lines):
    return "".join(f"{line}\n" for line in lines)


START = {"a.py": text(*"abcdefgh"), "b.py": text("b")}
CHANGE = {"a.py": text("a", "lock", "log", *"bcdefgh")}
NEXT_TO_IT = {"a.py": text("A", "lock", "log", *"bcdefgh")}
WITHOUT_IT = {"a.py": text(*"Abcdefgh")}
BACK = {"a.py": START["a.py"]}
# The commits after the change, and which of them, from 1, undoes it.
HISTORIES = {
    "exactly": ([(BACK, "Fix the build")], 1),
    "after an edit next to it": ([(NEXT_TO_IT, "Edit"), (WITHOUT_IT, "Fix the build")], 2),
    "after an edit of its own line": (
        [({"a.py": text("a", "lock", "LOG", *"bcdefgh")}, "Edit"), (BACK, "Fix")],
        2,
    ),
    "with others": ([({"b.py": text("B")}, "Edit"), (START, "Roll back last night")], 2),
    "after a move": (
        [({"a.py": None, "src/a.py": NEXT_TO_IT["a.py"]}, "Move"), ({"src/a.py": WITHOUT_IT["a.py"]}, "Fix")],
        2,
    ),
    "and landed again": ([(BACK, "Fix the build"), (CHANGE, "Second try")], None),
    "and landed again, mended": (
        [(BACK, "Fix"), ({"a.py": text("a", "lock", "log", "x", *"bcdefgh")}, "Again")],
        1,
    ),
    "only in part": ([({"a.py": text("a", "lock", *"bcdefgh")}, "Revert the logging")], None),
    "replaced": ([({"a.py": text("a", "mutex", "trace", *"bcdefgh")}, "Rework")], None),
}


def reverts(clone):
    git = Clone(clone.path)
    patches = read_patches(git, clone.sha("main"))
    return standing((patch.sha for patch in patches), find_undone(git, patches))


@pytest.mark.parametrize(("later", "undoing"), HISTORIES.values(), ids=HISTORIES)
def test_one_change_and_a_whole_range_get_the_same_answer(clone, terminal, later, undoing):
    clone.commit(START, "Start")
    change = clone.commit(CHANGE, "Lock it (#3)")
    shas = [clone.commit(files, message) for files, message in later]
    revert = shas[undoing - 1] if undoing else None
    assert reverts(clone).get(change) == revert
    said = terminal("where", "3")["message"]
    assert f"**reverted** there by {revert[:12]}" in said if revert else "reverted" not in said


def test_equal_lines_in_another_place_are_not_the_change(clone):
    clone.commit({"t.py": text("one", *"abcdef", "@skip", "two")}, "Start")
    clone.commit({"t.py": text("@skip", "one", *"abcdef", "@skip", "two")}, "Skip one")
    clone.commit({"t.py": text("@skip", "one", *"abcdef", "two")}, "Revert skipping two")
    assert reverts(clone) == {}


def test_code_that_moves_to_another_file_is_not_reverted(clone):
    clone.commit(START, "Start")
    clone.commit(CHANGE, "Lock it")
    clone.commit({**BACK, "b.py": text("b", "lock", "log")}, "Move the lock")
    assert reverts(clone) == {}


def test_only_the_files_of_likely_pairs_are_read(clone, monkeypatch):
    clone.commit({**START, "c.py": "c\n"}, "Start")
    for number in range(3):
        clone.commit({"b.py": f"{number}\n", f"new{number}.py": f"new {number}\n"}, "Other work")
    for files in (CHANGE, NEXT_TO_IT, WITHOUT_IT):
        clone.commit(files, "Edit")
    read, blobs = [], Clone.blobs
    monkeypatch.setattr(Clone, "blobs", lambda git, oids, most: read.append(oids) or blobs(git, oids, most))
    assert len(reverts(clone)) == 1
    assert list(map(len, read)) == [4]


def test_a_change_that_was_backed_out_is_not_eligible_and_is_audited(clone, terminal):
    clone.create_branch("release/2.0", clone.commit(START, "Start"))
    clone.create_branch("release/2.1", clone.commit(CHANGE, "Lock it (#3)"))
    clone.commit(NEXT_TO_IT, "Edit (#4)")
    revert = clone.commit(WITHOUT_IT, "Revert D123 (#5)")
    clone.commit({"a.py": text("A", "new", *"bcdefgh")}, "Edit the same place (#6)")
    answer = terminal("cherry-pick", "3", "--onto", "release/2.0", "-c", "release")
    assert (answer["verdict"], f"reverted on main by {revert[:7]}" in answer["message"]) == (
        "not-eligible",
        True,
    )
    assert terminal("revert", "3")["status"] == "unchanged"
    assert [each["rule"] for each in terminal("status", "--release", "2.1.0")["findings"]] == ["reverted"]


def test_a_branch_that_only_lacks_a_second_landing_passes_the_audit(clone, terminal):
    clone.commit(START, "Start")
    clone.commit(CHANGE, "Lock it (#3)")
    clone.create_branch("release/2.1", clone.commit(BACK, "Revert D123 (#4)"))
    clone.commit(CHANGE, "Second try (#5)")
    assert terminal("status", "--release", "2.1.0")["findings"] == []
