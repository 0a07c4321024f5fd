"""A mirror is only a cache: whatever happens to it, the next job gets a good one."""

import os
import shutil
import socket
from contextlib import suppress
from datetime import timedelta

import pytest

from bot.core.errors import Failed, Moved, Outage
from bot.core.model import Person
from bot.git import Clone, Mirror, prune_mirrors
from bot.git.objects import TreeEntry
from bot.git.remote import PushDenied, Remote, push_failure
from bot.git.runner import GitOutput, failure


@pytest.fixture
def open_mirror(clone, tmp_path):
    clone.commit({"a/b.txt": "one\n", "big.bin": "never needed\n"}, "Start")
    return lambda: Mirror(tmp_path / "data", Remote(f"file://{clone.path}"), first_branch="main")


def read(mirror):
    return mirror.read(mirror.branch("main"), "a/b.txt")


def test_only_the_blobs_that_are_read_are_fetched(open_mirror, clone):
    mirror = open_mirror()

    assert read(mirror) == b"one\n"
    assert mirror.present([clone.git("rev-parse", "main:big.bin").strip()]) == {}


def overwrite(pattern, content=lambda old: b"rubbish" * 20):
    def damage(folder):
        for path in folder.glob(pattern):
            path.chmod(0o644)
            path.write_bytes(content(path.read_bytes()))

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: shutil.rmtree(folder / "objects"),
        lambda folder: shutil.rmtree(folder / "objects/pack"),
        lambda folder: (folder / "refs/heads/main.lock").touch(),
        overwrite("HEAD"),
        overwrite("config"),
        overwrite("refs/heads/main"),
        overwrite("objects/pack/*.pack"),
        overwrite("objects/pack/*.idx"),
    ],
    ids=["deleted", "no objects", "no packs", "stale lock", "HEAD", "config", "ref", "packs", "indexes"],
)
def test_a_damaged_mirror_is_rebuilt(open_mirror, clone, damage):
    mirror = open_mirror()
    read(mirror)
    clone.commit({"a/b.txt": "two\n"}, "Next")
    damage(mirror.git_dir)

    assert read(open_mirror()) == b"two\n"


@pytest.mark.parametrize("has_moved", [False, True])
@pytest.mark.parametrize(
    "content",
    [lambda old: b"", lambda old: bytes(len(old)), lambda old: old[:-30]],
    ids=["emptied", "zeroed", "cut short"],
)
def test_a_lost_pack_is_fetched_again(open_mirror, clone, content, has_moved):
    read(mirror := open_mirror())
    if has_moved:
        clone.commit({"c": "c\n"}, "Next")
    overwrite("objects/pack/*.pack", content)(mirror.git_dir)

    assert read(open_mirror()) == b"one\n"


@pytest.mark.parametrize("pick", [min, max], ids=["blobs", "commits"])
def test_a_pack_that_is_zeroed_inside_costs_one_more_try_at_most(open_mirror, pick):
    read(mirror := open_mirror())
    pack = pick(mirror.git_dir.glob("objects/pack/*.pack"), key=lambda path: path.stat().st_size)
    overwrite(pack.name, lambda old: old[:12] + bytes(len(old) - 32) + old[-20:])(pack.parent)

    with suppress(Outage):
        read(open_mirror())
    assert read(open_mirror()) == b"one\n"


def test_an_error_does_not_say_where_the_mirror_is(open_mirror, tmp_path):
    read(mirror := open_mirror())

    with pytest.raises(Failed, match="absent") as caught:
        mirror.git("hash-object", str(mirror.git_dir / "absent"))
    assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize("odd", ["\u2028", "\u2029", "\x85", "\xa0", "\u3000"])
def test_a_ref_may_hold_any_space_that_git_allows(open_mirror, clone, odd):
    name, tip, mirror = f"v1{odd}x", clone.sha("main"), open_mirror()
    clone.git("update-ref", f"refs/tags/{name}", tip)
    clone.git("update-ref", f"refs/heads/{name}", tip)

    assert mirror.tags() == Clone(clone.path).tags() == {name: tip}
    assert mirror.remote.list_refs("--tags") == {f"refs/tags/{name}": tip}
    assert mirror.branch_names() == list(mirror.branches()) == ["main", name]


@pytest.mark.parametrize(
    "said",
    [
        "remote: GitHub is temporarily limiting some unauthenticated downloads.\nfatal: error: 403",
        "fatal: could not read Username for 'x': disabled\nfatal: expected flush after ref listing",
    ],
)
def test_a_throttle_is_an_outage(said):
    assert type(Remote("x").explained(failure("fetch", GitOutput(128, b"", said)))) is Outage


def test_a_branch_may_give_way_to_a_folder_of_its_name(open_mirror, clone):
    clone.create_branch("release", "main")
    assert open_mirror().branch("release")
    clone.delete_branch("release")
    clone.create_branch("release/2.1", "main")

    assert open_mirror().branch("release/2.1") == clone.sha("main")
    assert open_mirror().branch("release") is None


def test_a_push_holds_a_lease(open_mirror, clone):
    mirror = open_mirror()
    tip = mirror.branch("main")
    theirs = clone.commit({"c": "c\n"}, "Theirs", branch="relbot/x", parents=[tip])

    with pytest.raises(Moved):
        mirror.move("refs/heads/relbot/x", tip, expected=None)
    assert clone.sha("relbot/x") == theirs


def new_commit(mirror):
    tip = mirror.branch("main")
    tree = mirror.edit_tree(tip, {"new.txt": TreeEntry("100644", mirror.write_blob(b"new\n"))})
    return mirror.write_commit(tree, [tip], "New", Person("Ada", "ada@example.com"))


def test_a_push_sends_no_history_though_the_remote_has_moved_on(open_mirror, clone):
    mirror = open_mirror()
    commit = new_commit(mirror)
    clone.commit({"c": "c\n"}, "Meanwhile")

    mirror.move("refs/heads/relbot/x", commit, expected=None)

    assert clone.sha("relbot/x") == commit
    assert mirror.present([clone.git("rev-parse", "main:big.bin").strip()]) == {}


@pytest.mark.parametrize("look", [Mirror.commit, Mirror.resolve])
def test_a_job_starts_again_if_another_rebuilds_the_mirror_under_it(open_mirror, look):
    mirror = open_mirror()
    commit = new_commit(mirror)
    shutil.rmtree(mirror.git_dir)
    read(open_mirror())

    with pytest.raises(Outage, match="rebuilt"):
        look(mirror, commit)


def test_a_commit_is_not_fetched_by_its_name_in_either_case(open_mirror, clone):
    mirror = open_mirror()
    unseen = clone.commit({"c": "c\n"}, "A fork's", branch="other", parents=[mirror.branch("main")])

    assert (mirror.resolve(unseen), mirror.resolve(unseen.upper())) == (None, None)


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("! [remote rejected] (Internal Server Error)", Outage),
        ("remote: fatal error in commit_refs\n! [remote rejected] (failure)", Outage),
        ("! [remote rejected] (pre-receive hook declined)", PushDenied),
        ("error: RPC failed; HTTP 502\nfatal: the remote end hung up unexpectedly", Outage),
        ("error: RPC failed; HTTP 413\nfatal: the remote end hung up unexpectedly", Failed),
    ],
)
def test_a_push_is_tried_again_only_if_that_may_help(said, kind):
    assert type(push_failure("refs/heads/x", GitOutput(1, b"", said))) is kind


def test_a_remote_that_hangs_is_timed_out(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        remote = Remote(f"http://127.0.0.1:{silent.getsockname()[1]}/x.git", time_limit=0.3)
        with pytest.raises(Outage, match="no answer"):
            Mirror(tmp_path, remote).branch("main")


def test_a_repository_that_is_not_there_is_no_outage(tmp_path):
    with pytest.raises(Failed, match="does not exist") as caught:
        Remote(str(tmp_path / "absent")).list_refs("--tags")
    assert not isinstance(caught.value, Outage)


@pytest.mark.parametrize(
    "said",
    [
        "fatal: write error: No space left on device\nfatal: fetch-pack: invalid index-pack output",
        "fatal: sha1 file 'objects/pack/tmp_idx_MuxkO5' write error. Out of diskspace",
        "error: cannot update ref 'refs/heads/main': couldn't write 'refs/heads/main.lock'",
        "error: failed to write new configuration file config.lock",
    ],
)
def test_a_full_disk_is_named(said):
    assert str(failure("fetch", GitOutput(128, b"", said))).startswith("The disk is full")


def test_mirrors_that_lie_unused_are_pruned(open_mirror, tmp_path):
    mirror = open_mirror()
    read(mirror)
    assert prune_mirrors(tmp_path / "data", timedelta(days=1)) == 0

    os.utime(mirror.git_dir.with_suffix(".lock"), (0, 0))
    assert prune_mirrors(tmp_path / "data", timedelta(days=1)) == 1
    assert not mirror.git_dir.exists()


def test_many_fetches_do_not_pile_up_packs(open_mirror, clone, monkeypatch):
    monkeypatch.setattr("bot.git.mirror._MOST_PACKS", 3)
    for number in range(4):
        clone.commit({"a/b.txt": f"{number}\n"}, "Next")
        assert read(mirror := open_mirror()) == f"{number}\n".encode()

    assert len(list(mirror.git_dir.glob("objects/pack/*.pack"))) <= 4


def test_branches_are_named_without_fetching_them(open_mirror, clone):
    clone.create_branch("topic/one")
    mirror = open_mirror()

    assert mirror.branch_names() == ["main", "topic/one"]
    assert mirror.present([clone.sha("main")]) == {}
