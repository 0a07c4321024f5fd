"""`relbot check` on a clone, where a branch stands for a PR."""

import threading

import pytest

from bot.config import SourceConfig
from bot.sources.catalogue import Catalogue, SharedCatalogues
from tests.pinned_packages import packages


@pytest.fixture
def project(clone, terminal, index):
    """Pins packages at 1.0 that have a 1.1."""

    def build(*names, **keys):
        for name in names:
            index.add(name, "1.0", "1.1")
        clone.commit(dict.fromkeys(names, "1.0"))
        terminal.configure(**{"dependencies": packages(*names)} | keys)

    return build


def bumps(clone):
    return [name.removeprefix("relbot/bump-") for name in clone.branches() if "/bump-" in name]


def results(answer):
    return {finding["rule"]: finding["result"] for finding in answer["findings"]}


def test_a_branch_follows_the_newest_release_until_it_is_not_needed(project, clone, terminal, index):
    project("a")
    first = terminal("check")
    assert (first["status"], clone.read("a", "relbot/bump-a")) == ("done", "1.1")
    assert first["findings"] == [{"rule": "a", "result": "review", "reason": "1.0, newest 1.1"}]
    assert "Created `relbot/bump-a`: Bump a from 1.0 to 1.1" in first["message"]

    clone.commit({"unrelated": ""})
    assert terminal("check")["status"] == "unchanged"
    assert clone.sha("relbot/bump-a") == first["changes"][0]["commit"]

    index.add("a", "1.2")
    assert "Updated `relbot/bump-a`" in terminal("check")["message"]
    assert clone.read("a", "relbot/bump-a") == "1.2"

    clone.commit({"a": "1.2"})
    last = terminal("check")
    assert "Deleted `relbot/bump-a`: `a` is at `1.2`" in last["message"]
    assert (bumps(clone), results(last)) == ([], {"a": "pass"})


def test_what_is_broken_stops_nothing_else(project, clone, terminal):
    unpinned = {"b": {"source": {"pypi": "a"}, "pins": {"file": "absent"}}}
    unsourced, frozen = {"d": {"pins": {"file": "d"}}}, packages("e", frozen="its index is gone")
    project("a", "d", dependencies=packages("a", "c") | unpinned | unsourced | frozen)
    clone.commit({"c": "1.0", "e": "1.0"})

    answer = terminal("check")

    assert (answer["status"], bumps(clone)) == ("failed", ["a"])
    assert results(answer) == {"a": "review", "b": "fail", "c": "fail", "d": "unknown", "e": "pass"}
    assert "2 broken (`c` and `b`)" in answer["message"]
    assert "has no package `c`" in answer["message"]
    assert "matches nothing" in answer["message"]


def test_an_outage_leaves_the_branch_alone(project, clone, terminal, index):
    project("a")
    terminal("check")
    index.down = True

    answer = terminal("check")

    assert (answer["status"], results(answer), bumps(clone)) == ("failed", {"a": "fail"}, ["a"])


def test_a_group_shares_a_branch_and_leaves_out_a_member_that_cannot_move(project, clone, terminal, index):
    ambiguous = {"c": {"source": {"pypi": "c"}, "pins": {"requirement": "r.txt", "package": "c"}}}
    project("a", "b", "c", dependencies=packages("a", "b") | ambiguous, groups={"all": ["a", "b", "c"]})
    clone.commit({"r.txt": "c==0.9\nc==1.0\n"})

    answer = terminal("check")
    assert (answer["status"], bumps(clone)) == ("failed", ["all"])
    assert results(answer) == {"a": "review", "b": "review", "c": "fail"}

    index.add("a", "1.2")
    terminal("check", "a")
    assert [clone.read(name, "relbot/bump-all") for name in "ab"] == ["1.2", "1.1"]


def test_a_dependency_stays_in_the_branch_that_someone_put_it_in(project, clone, terminal, index):
    project("a", "b")
    terminal("bump", "a", "b")
    index.add("b", "1.2")

    terminal("check", "b")

    assert bumps(clone) == ["a-b"]
    assert [clone.read(name, "relbot/bump-a-b") for name in "ab"] == ["1.1", "1.2"]


def test_max_open_prs_limits_new_branches_only(project, clone, terminal, index):
    project("a", "b", "c", max_open_prs=1)
    planned = terminal("check", "--dry-run")
    assert (planned["status"], len(planned["changes"]), bumps(clone)) == ("planned", 1, [])

    assert "`b` and `c`: no room under `max_open_prs`" in terminal("check")["message"]
    index.add("a", "1.2")
    terminal("check")
    assert (bumps(clone), clone.read("a", "relbot/bump-a")) == (["a"], "1.2")

    clone.commit({"a": "1.2"})
    terminal("check")
    assert bumps(clone) == ["b"]


def test_a_persons_version_and_a_persons_commits_are_left_alone(project, clone, terminal, index):
    project("a", "b")
    terminal("bump", "a", "1.1")
    terminal("check")
    clone.commit({"fix": ""}, branch="relbot/bump-b")
    before = [clone.sha(f"relbot/bump-{name}") for name in "ab"]
    index.add("a", "1.2")
    index.add("b", "1.2")
    clone.commit({"unrelated": ""})

    answer = terminal("check")

    assert answer["status"] == "unchanged"
    assert [clone.sha(f"relbot/bump-{name}") for name in "ab"] == before
    assert "someone chose its version" in answer["message"]
    assert "someone has pushed to it" in answer["message"]


def test_a_chosen_version_is_dropped_once_the_base_passes_it_but_a_downgrade_stays(
    project, clone, terminal, index
):
    project("a", "b")
    index.add("a", "1.2")
    index.add("b", "0.9")
    terminal("bump", "a", "1.1")
    terminal("bump", "b", "0.9")
    clone.commit({"a": "1.2"})

    terminal("check")

    assert (bumps(clone), clone.read("b", "relbot/bump-b")) == (["b"], "0.9")


def test_a_revert_keeps_bumps_out_until_it_lands_even_by_a_squash(project, clone, terminal, index):
    project("a")
    index.add("a", "1.2")
    clone.commit({"a": "1.1"}, "Bump a (#1)")
    terminal("revert", "1")
    assert "a revert is open" in terminal("check")["message"]

    clone.commit({"a": "1.0"}, "Go back (#2)")
    terminal("check")
    assert clone.read("a", "relbot/bump-a") == "1.2"
    clone.commit({"a": "1.1"}, "Try again (#3)")
    assert terminal("bump", "a", "1.2")["status"] == "done"


def test_a_shallow_clone_says_that_it_cannot_see_roll_backs(project, clone, terminal, tmp_path):
    project("a")
    clone.commit({"unrelated": ""})
    terminal.options[1] = tmp_path / "shallow"
    clone.git("clone", "--quiet", "--depth=1", clone.path.as_uri(), str(tmp_path / "shallow"))
    assert "git fetch --unshallow" in terminal("check", "--dry-run")["message"]


def test_sources_are_asked_side_by_side_and_once(project, terminal, index, monkeypatch):
    names = [f"p{number}" for number in range(8)]
    twin = {"twin": {"source": {"pypi": "P0"}, "pins": {"file": "p0"}}}
    project(*names, dependencies=packages(*names) | twin, max_open_prs=0)
    all_asking, answer = threading.Barrier(len(names), timeout=20), index.answer
    monkeypatch.setattr(index, "answer", lambda *asked: (all_asking.wait(), answer(*asked))[1])

    assert set(results(terminal("check")).values()) == {"review"}
    assert len(index.requests) == len(names)


def test_an_unknown_name_is_invalid(project, terminal):
    project("pillow")

    answer = terminal("check", "pilow")

    assert answer["status"] == "invalid"
    assert "Did you mean `pillow`?" in answer["message"]


def test_a_shared_catalogue_lasts_until_its_last_user_leaves(tmp_path):
    shared, source = SharedCatalogues(), SourceConfig(pypi="a")

    def join():
        return shared.join("run", Catalogue(tmp_path), ["one", "two"]).get(source)

    first = join()
    shared.leave("run", "one")
    assert join() is first
    shared.leave("run", "two")
    assert join() is not first
