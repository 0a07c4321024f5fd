"""One branch for each release, branches that are named otherwise, and the ways out of a refusal."""

import pytest

from bot.config.release import ReleaseConfig
from bot.versions.releases import ReleaseVersion, branch_template


@pytest.mark.parametrize(
    ("names", "template"),
    [
        (["rel-1.21.0", "rel-1.20.1", "rel-1.17.0-cp-6303"], "rel-{version}"),
        (["release_1_2_1"], "release_{major}_{minor}_{patch}"),
        (["release/2.1.0", "release/2.0.0"], "release/{major}.{minor}.0"),
        (["release/2.2", "release/2.1", "release/2.0.1"], "release/{major}.{minor}"),
        (["main", "numpy-1.2.3"], None),
    ],
)
def test_the_template_that_names_fit(names, template):
    assert branch_template(names) == template
    assert template is None or ReleaseConfig(branch=template).series_of(names[0])


@pytest.mark.parametrize("tag", ["v1.2.0-rc3", "v1.2.0rc3", "v1.2.0-RC.3"])
def test_a_candidates_tag(tag):
    assert ReleaseConfig().candidate_of(tag) == (ReleaseVersion(1, 2, 0), 3)
    assert ReleaseConfig().candidate_of(f"{tag}-test") is None


@pytest.fixture
def fix(clone):
    """1.0.0 is out, and 1.0.1 is open. Then #3 lands, and goes into 1.1.0."""
    start = clone.commit({"a.py": "a\n"}, "Start")
    clone.tag("v1.0.0")
    for branch in ("rel-1.0.0", "rel-1.0.1"):
        clone.create_branch(branch, start)
    fix = clone.commit({"a.py": "fixed\n"}, "Fix a hang (#3)")
    clone.create_branch("rel-1.1.0", fix)
    clone.tag("v1.1.0-rc1", start)
    for tag in ("v1.1.0-rc10", "v1.1.0-rc2", "v1.1.0"):
        clone.tag(tag, fix)
    return fix


def test_each_release_has_its_own_branch(terminal, fix):
    terminal.configure(release={"branch": "rel-{version}"})
    picked = terminal("cherry-pick", "3", "--onto", "rel-1.0.1", "-c", "release")
    assert (picked["status"], picked["changes"][0]["base"]) == ("done", "rel-1.0.1")
    closed = terminal("cherry-pick", "3", "--onto", "rel-1.0.0", "-c", "release")["message"]
    for said in ("v1.0.0 is already tagged", "a later patch release, 1.0.1", "Use `v1.1.0`, which has it"):
        assert said in closed
    assert "Wait for" not in closed
    assert terminal("eligible", "3", "--release", "1.0.1", "-c", "release")["verdict"] == "eligible"
    assert terminal("status", "--release", "1.0.1")["status"] == "done"
    where = terminal("where", "3")["message"]
    assert "| `rel-1.1.0` | directly | `v1.1.0` |" in where
    assert "The first candidate with it is `v1.1.0-rc2`" in where


def test_branches_that_do_not_fit_get_a_hint(terminal, fix):
    where = terminal("where", "3")["message"]
    assert ("| `rel-1.1.0` | directly" in where, "deleted" in where) == (True, False)
    for said in (where, terminal("cherry-pick", "3", "--onto", "rel-1.0.1")["message"]):
        assert 'release.branch: "rel-{version}"' in said


def test_the_release_to_wait_for_is_one_that_is_not_cut_yet(clone, terminal, fix):
    terminal.configure(release={"branch": "rel-{version}"})
    clone.commit({"b.py": "b\n"}, "Add a feature (#4)")
    assert "Wait for 1.2.0" in terminal("eligible", "4", "--release", "1.0.1", "-c", "feature")["message"]


def test_a_package_from_an_index_has_no_commit_to_pin(clone, terminal, index):
    index.add("tool", "1.0", "2.0")
    terminal.configure(dependencies={"tool": {"source": {"pypi": "tool"}, "pins": [{"file": "VERSION"}]}})
    clone.create_branch("release/1.0", clone.commit({"VERSION": "1.0\n"}, "Start"))
    clone.tag("v1.1.0", clone.commit({"VERSION": "2.0\n"}, "Bump (#3)"))
    said = terminal("bump", "tool", "2.0", "--base", "release/1.0", "-c", "release")["message"]
    assert ("--ref" in said, "Use `v1.1.0`, which has it" in said) == (False, True)


def test_a_bump_that_was_bumped_again_is_still_in_a_tag(clone, terminal):
    for number in (1, 2, 3):
        clone.commit({"requirements.txt": f"tool=={number}.0\n"}, f"Use tool {number} (#{number})")
    clone.tag("v1.0.0")
    assert "directly | `v1.0.0` |" in terminal("where", "2")["message"]
