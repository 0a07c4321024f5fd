"""How many of a worker's slots one repository can hold."""

import pytest

from bot.jobs.queue import partition

TODAY = ["", ":check", ":sweep", ":push", ":merge", *(f"{mark}{n}" for mark in "#@" for n in range(20))]
OTHERS = [
    f"{mark}{name}" for mark in ":#@/+ " for name in ("", "audit", "check:2", "release/2.1", "a#1", "é")
]


@pytest.mark.parametrize("repo", ["a/b", "some-org/my_project.js"])
@pytest.mark.parametrize("suffixes", [TODAY, TODAY + OTHERS], ids=["today's lanes", "any lanes"])
def test_a_repository_has_eight_partitions(repo, suffixes):
    assert len({partition(name + suffix) for name in (repo, repo.upper()) for suffix in suffixes}) == 8


def test_repositories_share_no_partition():
    first, second = ({partition(repo + suffix) for suffix in TODAY + OTHERS} for repo in ("a/b", "a/b-2"))
    assert first.isdisjoint(second)


@pytest.mark.parametrize(
    ("lane", "stored"),
    [
        ("a/b", "a/b"),
        ("a/b:check", "a/b:check"),
        ("a/b#7", "a/b#3"),
        ("a/b@" + "c0ffee" * 6 + "beef", "a/b#0"),
    ],
)
def test_new_jobs_queue_behind_those_that_the_last_release_stored(lane, stored):
    assert partition(lane) == stored
