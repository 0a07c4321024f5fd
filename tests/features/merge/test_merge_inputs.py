"""What `merge` reads from descriptions, timelines and the configuration, and what it writes to a commit."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.config import load_repo_config
from bot.core.errors import Invalid
from bot.core.model import Person
from bot.features.merge.messages import commit
from bot.features.merge.rules import depends_on
from bot.features.merge.rules.decision import decide
from bot.features.merge.rules.facts import MergeFacts, Waivers
from bot.features.merge.rules.requests import MergeRequest
from bot.forge.records import PullRequest, Review, TimelineEvent
from bot.pulls.rules import timing

ASKED = datetime(2026, 1, 1, tzinfo=UTC)
PULL = PullRequest(
    7, "Add a", "", None, "alice", "topic", "head", "main", updated_at=ASKED + timedelta(hours=1)
)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("Text\r\nDepends-On: Acme/Builder#12\r\n", ["acme/builder#12"]),
        ("- depends-on: #3, a/b#4 and #3", ["me/own#3", "a/b#4"]),
        ("Depends-On: https://example.com/a/b/pull/5/files", ["a/b#5"]),
        ("> Depends-On: #1\n```\nDepends-On: #2\n```\n<!--\nDepends-On: #3\n-->\nIt Depends-On: #4", []),
        ("Depends-On:", []),
    ],
)
def test_depends_on_lines(body, named):
    assert list(map(str, depends_on.dependencies(body, "me/own"))) == named
    assert depends_on.unreadable(body) == []


@pytest.mark.parametrize("typo", ["builder#12", "acme/builder 12", "a/..#1", "#12x"])
def test_a_typo_is_not_taken_for_no_dependency(typo):
    assert depends_on.unreadable(f"Depends-On: {typo}") == [typo]


@pytest.mark.parametrize(
    ("graph", "cycle"),
    [
        ({1: [1]}, [1, 1]),
        ({1: [2], 2: [3], 3: [1]}, [1, 2, 3, 1]),
        ({1: [2], 2: [3], 3: [2]}, [2, 3, 2]),
        ({1: [2, 3], 2: [4], 3: [4]}, []),
    ],
)
def test_cycles(graph, cycle):
    def waits_for(name):
        return [depends_on.PullName("a/b", number) for number in graph.get(name.number, [])]

    assert [name.number for name in depends_on.find_cycle(depends_on.PullName("a/b", 1), waits_for)] == cycle


def _at(seconds):
    return ASKED + timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("reviewed", "forced", "is_rebased", "is_proven"),
    [
        ([-9], [], False, True),
        ([0], [], False, True),
        ([1], [], False, False),
        ([-5], [-9], False, True),
        ([-9], [-5], False, False),  # taken away, and perhaps brought back after the command
        ([], [-5], True, True),
        ([], [5], True, False),
    ],
)
def test_what_proves_that_a_head_came_before_the_command(reviewed, forced, is_rebased, is_proven):
    reviews = [Review(1, "bob", False, "APPROVED", "head", "", "", _at(seconds)) for seconds in reviewed]
    timeline = [TimelineEvent("head_ref_force_pushed", "alice", _at(seconds)) for seconds in forced]
    assert timing.head_predates(ASKED, PULL, timeline, reviews, is_rebased=is_rebased) is is_proven
    assert timing.head_predates(ASKED, replace(PULL, updated_at=ASKED), [], [], is_rebased=False)


@pytest.mark.parametrize(
    ("event", "actor", "label", "found"),
    [
        ("head_ref_force_pushed", "alice", None, ["push"]),
        ("head_ref_force_pushed", "RelBot", None, []),
        ("base_ref_changed", "alice", None, ["new-base"]),
        ("closed", "alice", None, ["closed"]),
        ("unlabeled", "relbot", "Merging", ["unlabeled"]),
        ("unlabeled", "alice", "bug", []),
    ],
)
def test_what_interrupts_a_wait(event, actor, label, found):
    assert timing.interruptions([TimelineEvent(event, actor, ASKED, label)], "relbot") == found


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Add a (#7)", "Add a (#7)"),
        ("Pick (#5)", "Pick (#5) (#7)"),
        ("[CI Skip] a", "[\u2060CI Skip] a (#7)"),
    ],
)
def test_the_subject_ends_in_the_number(title, subject):
    assert commit.subject(replace(PULL, title=title)) == subject


@pytest.mark.parametrize(
    "text", ["[no ci]", "skip-checks: true", "Forced-by: maya", "Relbot-Bump: x", "Pull Request resolved: x"]
)
def test_neither_a_description_nor_a_reason_is_acted_on(text):
    order = MergeRequest("1", "maya", ASKED.isoformat(), force=f"why\n{text}")
    description = commit.from_description(f"Fixes #1\nReverts a/b#2\n{text}", [])
    message = commit.message(
        description, [], decide(MergeFacts(PULL), Waivers(force=True)), replace(order, by="bob")
    )
    assert message.startswith("Fixes #1\nReverts a/b#2\n")
    assert f"\n{text}" not in message
    assert "[no ci]" not in message
    assert "skip-checks" not in message


def test_a_squash_keeps_what_the_commits_close_revert_and_credit():
    work = "Undo\n\nThis reverts commit abc1234.\nFixes #1\nA remark.\n\nSigned-off-by: Alice <a@example.com>"
    assert (
        commit.from_description("Fixes #12", [work]) == "Fixes #12\n\nFixes #1\nThis reverts commit abc1234."
    )
    assert commit.from_description("", [work, work]) == "Fixes #1"

    credited = commit.credit([work, work], [Person("Carol", "c@example.com")])
    assert commit.message("", credited, decide(MergeFacts(PULL), Waivers()), None).splitlines() == [
        "Signed-off-by: Alice <a@example.com>",
        "Co-authored-by: Carol <c@example.com>",
        "Merge-requested-by: automerge",
    ]


@pytest.mark.parametrize(
    ("section", "named"),
    [
        ("{method: octopus}", "method"),
        ("{timeout_hours: 0}", "timeout_hours"),
        ("{rules: [{paths: []}]}", "paths"),
        ("{rules: [{approvers: ['renovate[bot]']}]}", "login"),
        ("{rules: [{approver: bob}]}", "approvers"),
    ],
)
def test_mistakes_in_the_configuration(section, named):
    with pytest.raises(Invalid, match=named):
        load_repo_config(f"merge: {section}".encode())
