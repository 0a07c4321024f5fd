"""What a check decides to do about each of the bot's PRs."""

import pytest

from bot.dependencies.rules.moves import Move
from bot.features.check.rules.dependency_status import DependencyStatus
from bot.features.check.rules.tasks import OpenChange, decide, with_group_members
from bot.forge.records import PullRequest
from bot.versions.values import Value

BRANCHES = {"a": "bump-a", "b": "bump-b", "a-b": "bump-a-b", "x": "bump-group", "y": "bump-group"}


def move(name, version, chosen=False):
    return Move(name, "", Value(version), chosen=chosen)


def statuses(**wanted):
    """Each dependency has the version that a check would propose, None if it is current, or "error"."""
    return {
        name: DependencyStatus(name, error="No answer.")
        if version == "error"
        else DependencyStatus(name, moves=(move(name, version),) if version else ())
        for name, version in wanted.items()
    }


def pull(branch, pins, *, chosen=False, fresh=True, **flags):
    """A revert has None for its versions."""
    moves = tuple(move(name, version, chosen) for name, version in pins.items() if version)
    record = PullRequest(7, "Bump", "", "url-of-7", "relbot", branch, "0" * 40, "main")
    return OpenChange(record, tuple(pins), moves, fresh=fresh, **flags)


def summary(task):
    moves = [f"{each.name}={each.target}" for each in task.moves]
    return " ".join([task.action, task.branch, *moves, *([f"({task.why})"] if task.why else [])])


@pytest.mark.parametrize(
    ("wanted", "state", "expected"),
    [
        ("2", {}, "leave bump-a a=2"),
        ("2", {"fresh": False}, "update bump-a a=2"),
        ("3", {}, "update bump-a a=3"),
        (None, {}, "close bump-a (unneeded)"),
        ("error", {"fresh": False}, "leave bump-a (unknown)"),
        ("3", {"touched": True}, "leave bump-a (touched)"),
        (None, {"touched": True, "retargeted": True}, "leave bump-a (touched)"),
        (None, {"retargeted": True}, "leave bump-a (retargeted)"),
        ("3", {"chosen": True}, "leave bump-a a=2 (chosen)"),
        (None, {"chosen": True}, "leave bump-a a=2 (chosen)"),
        ("3", {"chosen": True, "fresh": False}, "rebuild bump-a a=2 (chosen)"),
        ("3", {"chosen": True, "fresh": False, "touched": True}, "leave bump-a (touched)"),
    ],
)
def test_an_open_pull_of_one_dependency(wanted, state, expected):
    existing = pull("bump-a", {"a": "2"}, **state)
    (task,) = decide(statuses(a=wanted), [existing], BRANCHES)
    assert summary(task) == expected
    assert (task.names, task.seen, task.number, task.url) == (("a",), existing.moves, 7, "url-of-7")


SEVERAL = {
    "nothing is behind": ({"a": None, "b": "error"}, [], []),
    "each gets a PR": ({"a": "2", "b": "3"}, [], ["open bump-a a=2", "open bump-b b=3"]),
    "a group shares a PR": ({"x": "2", "y": "3"}, [], ["open bump-group x=2 y=3"]),
    "a member joins its group's PR": (
        {"x": "2", "y": "3"},
        [pull("bump-group", {"x": "2"})],
        ["update bump-group x=2 y=3"],
    ),
    "a current member leaves it": (
        {"x": "2", "y": None},
        [pull("bump-group", {"x": "2", "y": "3"})],
        ["update bump-group x=2"],
    ),
    "one member's error keeps all of it": (
        {"x": "5", "y": "error"},
        [pull("bump-group", {"x": "2", "y": "3"})],
        ["leave bump-group (unknown)"],
    ),
    "nobody joins versions that a person chose": (
        {"x": "5", "y": "3"},
        [pull("bump-group", {"x": "2"}, chosen=True)],
        ["leave bump-group (taken)", "leave bump-group x=2 (chosen)"],
    ),
    "the order of moves does not matter": (
        {"a": "2", "b": "3"},
        [pull("bump-a-b", {"b": "3", "a": "2"})],
        ["leave bump-a-b b=3 a=2"],
    ),
    "a dependency stays in the PR that it is in": (
        {"a": "4", "b": "3"},
        [pull("bump-a-b", {"a": "2", "b": "3"})],
        ["update bump-a-b a=4 b=3"],
    ),
    "two others have its branch": (
        {"a": "2", "b": "3", "a-b": "9"},
        [pull("bump-a-b", {"a": "2", "b": "3"})],
        ["leave bump-a-b (taken)", "leave bump-a-b a=2 b=3"],
    ),
    "a revert stops a new bump": (
        {"a": "2"},
        [pull("revert-5", {"a": None})],
        ["leave revert-5 (reverting)"],
    ),
    "a revert stops an update": (
        {"a": "3"},
        [pull("bump-a", {"a": "2"}), pull("revert-5", {"a": None})],
        ["leave bump-a (reverting)", "leave revert-5 (reverting)"],
    ),
    "no longer configured": ({}, [pull("bump-old", {"old": "2"})], ["close bump-old (unconfigured)"]),
    "no longer configured, but a person's work": (
        {},
        [pull("bump-old", {"old": "2"}, touched=True)],
        ["leave bump-old (touched)"],
    ),
    "not part of this check": ({"b": None}, [pull("bump-a", {"a": "2"}, fresh=False)], []),
    "closing comes first": (
        {"x": "2", "a": "3", "b": None},
        [pull("bump-a", {"a": "2"}), pull("bump-b", {"b": "2"})],
        ["close bump-b (unneeded)", "update bump-a a=3", "open bump-group x=2"],
    ),
}


@pytest.mark.parametrize(("wanted", "pulls", "expected"), SEVERAL.values(), ids=SEVERAL)
def test_several_dependencies_and_pulls(wanted, pulls, expected):
    assert list(map(summary, decide(statuses(**wanted), pulls, BRANCHES))) == expected


@pytest.mark.parametrize(
    ("names", "together", "expected"),
    [
        ([], [["a", "b"]], []),
        (["a"], [["b", "x"]], ["a"]),
        (["y"], [], ["x", "y"]),
        (["b"], [["a", "b", "old"]], ["a", "b"]),
        (["a"], [["b", "x"], ["a", "b"]], ["a", "b", "x", "y"]),
    ],
)
def test_a_check_takes_in_all_that_share_a_group_or_a_pull(names, together, expected):
    pulls = [pull("bump-any", dict.fromkeys(members, "2")) for members in together]
    assert with_group_members(names, pulls, BRANCHES) == expected
