"""Which version a bare `bump` takes. The scheduled check chooses with the same code."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.dependencies.support import release
from tests.standin import Gitlink

PILLOW = {"source": {"pypi": "pillow"}, "pins": [{"file": "pin.txt"}]}


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


@pytest.fixture
def bump_submodule(clone, terminal, upstream):
    """Pins a commit, and returns the one that a bump moves to (None: it stays) with the reply."""

    def bump(sha, source=None, **keys):
        clone.commit({"lib": Gitlink(sha)})
        source = {"git": str(upstream.path), **(source or {})}
        terminal.configure(dependencies={"lib": {"source": source, "pins": [{"submodule": "lib"}], **keys}})
        answer = terminal("bump", "lib")
        return clone.gitlink("lib", "relbot/bump-lib") if answer["changes"] else None, answer["message"]

    return bump


@pytest.mark.parametrize(
    ("history", "keys", "chosen", "said"),
    [
        (["1.0"], {}, "1.10", "`2.0` is yanked: broken"),
        (["2.1rc1"], {}, "2.1rc2", ""),
        (["1.0"], {"allowed": "<1.10"}, "1.9", "`1.10` is outside `allowed`"),
        (["1.0"], {"cooldown_days": 3}, "1.9", "`1.10` is in its 3-day cooldown"),
        (["1.10", "1.0"], {}, "1.9", "`1.10` is rolled back by"),
        (["1.9", "1.0"], {}, "1.10", ""),
        (["3.0"], {}, None, "already at `3.0`"),
    ],
)
def test_the_newest_acceptable_release(clone, terminal, index, history, keys, chosen, said):
    index.add("pillow", "1.0", "1.9", "2.1rc1", "2.1rc2")
    index.add("pillow", "1.10", uploaded=days_ago(2))
    index.add("pillow", "2.0", yanked="broken")
    for version in history:
        clone.commit({"pin.txt": version})
    terminal.configure(dependencies={"pillow": PILLOW | keys})

    answer = terminal("bump", "pillow")

    assert (clone.read("pin.txt", "relbot/bump-pillow") if answer["changes"] else None) == chosen
    assert said in answer["message"]


@pytest.mark.parametrize(
    ("pinned", "lockstep", "expected"),
    [
        (("1.0", "1.0"), True, ("1.1", "1.1")),
        (("1.0", "1.0"), False, ("1.2", "1.1")),
        (("1.2", "1.0"), True, None),  # 1.1 is the newest that both have, and would take cu12 backwards
        (("1.2", "1.0"), False, ("1.2", "1.1")),
        (("1.0", "1.3rc1"), True, None),  # one variant's pre-release does not draw the other in
    ],
)
def test_variants(clone, terminal, index, pinned, lockstep, expected):
    index.add("nccl", "1.0", "1.1", "1.2", "1.3rc1")
    index.add("nccl-cu13", "1.0", "1.1", "1.3rc1")
    clone.commit({"cu11": "0.9", "cu12": pinned[0], "cu13": pinned[1]})
    variants = {
        "cu11": {"frozen": "old", "requires": {"pypi": "absent"}, "pins": {"file": "cu11"}},
        "cu12": {"pins": {"file": "cu12"}},
        "cu13": {"requires": {"pypi": "nccl-cu13"}, "pins": {"file": "cu13"}},
    }
    nccl = {"source": {"pypi": "nccl"}, "lockstep": lockstep, "variants": variants}
    terminal.configure(dependencies={"nccl": nccl})

    answer = terminal("bump", "nccl")

    if expected is None:
        assert answer["status"] == "unchanged"
    else:
        assert tuple(clone.read(name, "relbot/bump-nccl") for name in variants) == ("0.9", *expected)
        assert "`1.2` is held back by `nccl (cu13)`" in answer["message"]


def test_cooldown_goes_by_a_tags_date(upstream, bump_submodule):
    pinned = release(upstream, "v1.0", date=days_ago(30))
    aged = release(upstream, "v1.1", date=days_ago(20))
    upstream.tag("v1.2", upstream.commit({"a": ""}, date=days_ago(10)), annotated=True, date=days_ago(1))
    release(upstream, "v1.3", date=days_ago(1))

    assert bump_submodule(pinned, cooldown_days=3)[0] == aged


def test_a_submodule_on_a_release_stays_on_releases(upstream, bump_submodule):
    pinned, newest = release(upstream, "v1.0"), release(upstream, "v1.1")
    upstream.commit({"later": ""})

    assert bump_submodule(pinned)[0] == newest


def test_a_submodule_past_its_tag_waits_for_the_next(upstream, bump_submodule):
    release(upstream, "v1.0")
    pinned = upstream.commit({"fix": ""})
    assert bump_submodule(pinned)[0] is None

    following = release(upstream, "v1.1")
    assert bump_submodule(pinned)[0] == following


def test_a_release_cut_before_the_pinned_commit_is_no_step_forward(upstream, bump_submodule):
    release(upstream, "v1.0")
    release(upstream, "v1.1", branch="release/1.1")

    target, said = bump_submodule(upstream.commit({"later": ""}))

    assert target is None
    assert "`1.1` is not a descendant of the pinned commit" in said


def test_a_patch_on_a_side_branch_gives_way_to_the_next_series_only(upstream, bump_submodule):
    release(upstream, "v1.0.0")
    patched = upstream.commit({"fix": ""}, branch="hotfix")
    release(upstream, "v1.0.1")
    assert bump_submodule(patched)[0] is None

    next_series = release(upstream, "v1.1.0")
    assert bump_submodule(patched)[0] == next_series


def test_a_commit_that_upstream_lacks_is_not_swapped_for_a_release_of_unknown_age(upstream, bump_submodule):
    release(upstream, "v1.0")

    target, said = bump_submodule("a" * 40)

    assert target is None
    assert "not known to be newer" in said


def test_a_vanished_revision_of_a_tag_does_not_go_back_to_an_earlier_one(clone, terminal, upstream):
    release(upstream, "v1.0-1")
    clone.commit({"pin.txt": "v1.0-2"})
    source = {"git": str(upstream.path), "tag": "v{version}-{*}"}
    terminal.configure(
        dependencies={"lib": {"source": source, "pins": {"file": "pin.txt", "value": "{tag}"}}}
    )

    assert terminal("bump", "lib")["status"] == "unchanged"


def test_a_branch_is_followed_by_ancestry_not_by_date(upstream, bump_submodule):
    pinned = upstream.commit({"a": ""}, date=days_ago(1))
    tip = upstream.commit({"b": ""}, date=days_ago(400))

    assert bump_submodule(pinned, {"branch": "main"})[0] == tip


@pytest.mark.parametrize("diverged", [False, True])
def test_a_tip_that_lacks_the_pinned_commit_is_not_taken(upstream, bump_submodule, diverged):
    upstream.commit({"a": ""})
    pinned = upstream.commit({"b": ""}, branch="next", date=days_ago(400))
    if diverged:
        upstream.commit({"c": ""})

    assert bump_submodule(pinned, {"branch": "main"})[0] is None


def test_a_source_with_no_release_tags_is_not_up_to_date(upstream, bump_submodule):
    assert "has no releases" in bump_submodule(release(upstream, "nightly"))[1]
