"""What the bot remembers: holds, and versions that were rolled back."""

import pytest

from tests.standin import Gitlink, GitRepo

# As the first release wrote it. Never edit this: every later release must open it.
FIRST_FORMAT = """\
version: 1
holds:
- name: pillow
  specifier: '8.10'
  reason: 'crashes: see the tracker'
  by: alice
  since: '2025-10-01'
- name: pillow
  specifier: '>=9'
  reason: drops a codec
  by: bob
  since: '2025-10-01'
  until: '2999-01-01'
- name: pillow
  reason: release week
  by: bob
  since: '2025-10-01'
  until: '2025-10-08'
"""
PILLOW = {"source": {"pypi": "pillow"}, "pins": [{"requirement": "r.txt", "package": "pillow"}]}


@pytest.fixture(autouse=True)
def _pillow(clone, terminal, index):
    index.add("pillow", "8.1", "8.2", "8.10", "9.0")
    terminal.configure(dependencies={"pillow": PILLOW})
    pin(clone, "8.1")


def pin(clone, version, message="Pin"):
    return clone.commit({"r.txt": f"pillow=={version}\n"}, message)


def chosen(terminal):
    changes = terminal("bump", "pillow", "--dry-run")["changes"]
    return changes[0]["title"].split()[-1] if changes else None


@pytest.mark.parametrize(
    ("words", "version"),
    [
        (["pillow"], None),
        (["pillow", "9.0"], "8.10"),
        (["Pillow==9.0.0"], "8.10"),
        (["pillow", ">=", "8.3,", "<10"], "8.2"),
        (["pillow", "8.*"], "9.0"),
    ],
)
def test_a_hold_keeps_its_versions_out(terminal, words, version):
    assert terminal("hold", *words, "-m", "broken")["status"] == "done"
    assert chosen(terminal) == version


def test_a_held_version_is_refused_by_name_until_unhold(clone, terminal):
    last_day = "2999-01-31"
    clone.git("config", "user.name", "Ann")
    clone.git("config", "user.email", "ann@example.com")
    assert terminal("hold", "pillow", "9.0", "-m", "broken", "--until", last_day)["status"] == "done"
    assert terminal("hold", "pillow", "9.0", "-m", "broken", "--until", last_day)["status"] == "unchanged"
    terminal("hold", "pillow", "8.10", "-m", "slow")

    refusal = terminal("bump", "pillow", "9.0")
    assert refusal["status"] == "refused"
    assert f"held by `Ann` until {last_day}: broken" in refusal["message"]
    assert clone.git("rev-list", "--count", "relbot/state") == "2"

    assert terminal("unhold", "pillow", "8.2")["status"] == "unchanged"
    assert terminal("unhold", "pillow", "9.0")["status"] == "done"
    assert terminal("bump", "pillow", "9.0")["status"] == "done"
    assert terminal("bump", "pillow", "8.10")["status"] == "refused"
    assert [terminal("unhold", "pillow")["status"] for _ in range(2)] == ["done", "unchanged"]


def test_a_dry_run_stores_nothing_and_points_to_what_a_hold_leaves(clone, terminal):
    terminal("bump", "pillow", "9.0")
    answer = terminal("hold", "pillow", ">=8", "-m", "broken", "--dry-run")
    assert (answer["status"], "relbot/state" in clone.branches()) == ("planned", False)
    assert "`8.1` is pinned now" in answer["message"]
    assert "still proposed in the branch `relbot/bump-pillow`" in answer["message"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["pillow"], "-m"),
        (["pilow", "-m", "x"], "Did you mean `pillow`?"),
        (["pillow", "because", "-m", "x"], "names no versions"),
        (["pillow", ">=", "-m", "x"], "names no versions"),
        (["pillow", "8.2", "9.0", "-m", "x"], "names no versions"),
        (["pillow", "-m", "x", "--until", "soon"], "is not a date"),
        (["pillow", "-m", "x", "--until", "2020-01-01"], "has passed"),
    ],
)
def test_mistakes_are_named(terminal, words, cause):
    answer = terminal("hold", *words)
    assert answer["status"] == "invalid"
    assert cause in answer["message"]


def test_the_first_format_still_opens(clone, terminal):
    clone.commit({"holds.yaml": FIRST_FORMAT}, branch="relbot/state", parents=[])
    assert chosen(terminal) == "8.2"
    assert "held by `alice`: crashes: see the tracker" in terminal("bump", "pillow", "8.10")["message"]


@pytest.mark.parametrize(
    "text", ["[", "", "version: 2\nholds: []\n", FIRST_FORMAT.replace("by: alice", "by: [alice]")]
)
def test_holds_that_cannot_be_read_are_not_taken_for_none(clone, terminal, text):
    clone.commit({"holds.yaml": text}, branch="relbot/state", parents=[])
    answer = terminal("bump", "pillow", "9.0")
    assert answer["status"] == "failed"
    assert "`holds.yaml` on `relbot/state`" in answer["message"]


def test_a_rolled_back_version_waits_for_the_next_or_for_a_reland(clone, terminal, index):
    pin(clone, "9.0")
    pin(clone, "8.10", "Mend CI (#12)")
    assert chosen(terminal) is None

    (reland,) = terminal("bump", "pillow", "9.0")["changes"]
    assert reland["title"].startswith("Reland: ")
    assert "rolled back by #12" in reland["body"]
    index.add("pillow", "9.1")
    assert chosen(terminal) == "9.1"


def test_a_roll_back_is_seen_when_history_was_read_before(clone, terminal):
    assert chosen(terminal) == "9.0"
    pin(clone, "9.0")
    pin(clone, "8.1")
    assert chosen(terminal) == "8.10"


def test_going_back_past_a_version_that_was_pinned_rolls_it_back_too(clone, terminal):
    for version in ("8.10", "9.0", "8.1"):
        pin(clone, version)
    assert chosen(terminal) == "8.2"


def test_a_roll_back_outlives_renames_of_the_pins_file(clone, terminal):
    clone.commit({"r.txt": None, "old/first.txt": "pillow==8.1\n"})
    clone.commit({"old/first.txt": "pillow==9.0\n"})
    clone.commit({"old/first.txt": None, "first.txt": "pillow==8.1\n"})
    clone.commit({"first.txt": None, "r.txt": "pillow==8.1\n"})
    assert chosen(terminal) == "8.10"


def test_dropping_a_line_is_no_roll_back(clone, terminal):
    clone.commit({"r.txt": "pillow==8.1\npillow==9.0; extra == 'trial'\n"})
    pin(clone, "8.1")
    assert chosen(terminal) == "9.0"


def test_a_rolled_back_tip_is_skipped_and_a_tag_can_be_held(clone, terminal, tmp_path):
    upstream = GitRepo(tmp_path / "upstream")
    old, new = (upstream.commit({"f": text}) for text in "12")
    upstream.tag("v2.0-1", new)
    tips = {"source": {"git": str(upstream.path), "branch": "main"}, "pins": [{"submodule": "sub"}]}
    tags = {"source": {"git": str(upstream.path), "tag": "v{version}-{*}"}, "pins": [{"file": "version"}]}
    terminal.configure(dependencies={"tips": tips, "tags": tags})
    for sha in (old, new, old):
        clone.commit({"sub": Gitlink(sha), "version": "1.0"})

    assert "rolled back by" in terminal("bump", "tips")["message"]
    upstream.commit({"f": "3"})
    assert terminal("bump", "tips")["status"] == "unchanged"
    upstream.commit({"f": "1"}, f"Revert\n\nThis reverts commit {new}.")
    assert terminal("bump", "tips")["status"] == "done"
    terminal("hold", "tags", "v2.0-1", "-m", "broken")
    assert terminal("bump", "tags", "2.0")["status"] == "refused"
