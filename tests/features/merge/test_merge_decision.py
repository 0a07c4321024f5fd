"""Each case starts from a PR that may merge, and changes one fact."""

from dataclasses import replace

import pytest

from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import Evidence, Failure, Triage
from bot.features.merge.messages import conditions
from bot.features.merge.rules.decision import decide
from bot.features.merge.rules.facts import (
    ApprovalRule,
    BlockReason,
    MergeFacts,
    Reviewer,
    UnmetCondition,
    Waivers,
)
from bot.forge.records import BranchRules, Check, PullRequest, Review
from bot.pulls.rules.reviews import standing_reviews

PULL = PullRequest(7, "Add a", "", None, "alice", "topic", "head", "main")
BOB = Reviewer("bob", approves=True, commit="head", is_writer=True)
OUTSIDER = replace(BOB, login="rita", is_writer=False)
NEEDS_TEST = BranchRules(required_checks=("test",))
USUAL = Waivers(most_excused=1)


def job(name, state="passed", detail=""):
    return CiJob((Check("run", 1, name, state, detail, None, "", None),))


def status(name, state="passed"):
    return CiJob((Check("status", 1, name, state, "", None, "", None),))


def failure(name, evidence=Evidence.PASSES_ON_MERGE_BASE):
    return Failure(job(name, "failed"), evidence)


def ci(**changes):
    return Triage("head", "base", **{"passed": (job("test"),)} | changes)


def judged(waivers=USUAL, **changes):
    return decide(
        replace(MergeFacts(PULL, files=("src/a.c",), reviewers=(BOB,), ci=ci()), **changes), waivers
    )


def unmet(waivers=USUAL, **changes):
    return [each.why for each in judged(waivers, **changes).unmet]


NEVER_WAIVED = [
    ({"pull": replace(PULL, draft=True)}, BlockReason.DRAFT),
    ({"pull": replace(PULL, mergeable=False)}, BlockReason.CONFLICT),
    ({"is_stacked": True}, BlockReason.STACKED),
    ({"branch": BranchRules(merge_queue=True)}, BlockReason.MERGE_QUEUE),
    ({"reviewers": ()}, BlockReason.UNAPPROVED),
    ({"reviewers": (OUTSIDER,)}, BlockReason.UNAPPROVED),
    ({"reviewers": (replace(BOB, commit="older"),)}, BlockReason.UNAPPROVED),
    ({"reviewers": (replace(BOB, login="Alice"),)}, BlockReason.UNAPPROVED),
    ({"requesters": ("BOB",)}, BlockReason.UNAPPROVED),
    ({"requesters": None}, BlockReason.UNKNOWN_REQUESTER),
    ({"reviewers": (BOB, Reviewer("maya", False, "older", True))}, BlockReason.CHANGES_REQUESTED),
    ({"rules": (ApprovalRule(approvers=("maya",)),)}, BlockReason.UNAPPROVED),
    ({"rules": (ApprovalRule(paths=("*",)),)}, BlockReason.UNCOVERED),
    (
        {
            "rules": (ApprovalRule(paths=("src/**",)), ApprovalRule(paths=("*.md",))),
            "files": ("src/a.c", "b.md"),
        },
        BlockReason.UNCOVERED,
    ),
    ({"ineligible": "Too late."}, BlockReason.INELIGIBLE),
    ({"dependencies": {"acme/x#1": "open"}}, BlockReason.DEPENDENCY_OPEN),
    ({"dependencies": {"acme/x#1": "closed"}}, BlockReason.DEPENDENCY_CLOSED),
    ({"dependencies": {"acme/x#1": "unknown"}}, BlockReason.DEPENDENCY_UNKNOWN),
    ({"cycle": ("a/b#1", "a/b#1")}, BlockReason.DEPENDENCY_CYCLE),
]
FORCEABLE = [
    ({"blocking_issues": (3,)}, BlockReason.BLOCKING_ISSUE),
    ({"ci": ci(passed=())}, BlockReason.NO_CHECKS),
    ({"ci": ci(passed=(), pending=(job("deploy", "pending", "waiting"),))}, BlockReason.NO_CHECKS),
    ({"ci": ci(pending=(job("gpu", "pending"),))}, BlockReason.CHECKS_PENDING),
    ({"ci": ci(pending=(job("CI", "pending", "action_required"),))}, BlockReason.CHECKS_PENDING),
    (
        {"ci": ci(passed=(), pending=(job("test", "pending", "waiting"),)), "branch": NEEDS_TEST},
        BlockReason.CHECKS_PENDING,
    ),
    ({"ci": ci(failures=(failure("gpu"),))}, BlockReason.CHECKS_FAILED),
    ({"ci": ci(failures=(failure("gpu", Evidence.RUNNING_ON_MERGE_BASE),))}, BlockReason.CHECKS_UNDECIDED),
    (
        {"ci": ci(failures=tuple(failure(name, Evidence.FLIPPED_ON_BASE) for name in "ab"))},
        BlockReason.TOO_MANY_EXCUSED,
    ),
    ({"ci": ci(idle_tags=("ciflow/trunk/7",))}, BlockReason.CIFLOW_SILENT),
    ({"branch": BranchRules(required_checks=("tes",))}, BlockReason.CHECKS_MISSING),
    ({"rules": (ApprovalRule(checks=("lint",)),), "branch": NEEDS_TEST}, BlockReason.CHECKS_MISSING),
    (
        {
            "ci": ci(failures=(failure("gpu"),), by_ciflow={"t": (job("gpu", "failed"),)}),
            "branch": NEEDS_TEST,
        },
        BlockReason.CHECKS_FAILED,
    ),
]


@pytest.mark.parametrize(("changes", "why"), NEVER_WAIVED)
def test_what_not_even_force_gets_past(changes, why):
    assert unmet(**changes) == unmet(Waivers(force=True), **changes) == [why]


@pytest.mark.parametrize(("changes", "why"), FORCEABLE)
def test_what_force_skips(changes, why):
    assert (unmet(**changes), unmet(Waivers(force=True), **changes)) == ([why], [])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"reviewers": (replace(BOB, commit="older"),), "earlier_heads": ("older",)},
        {"reviewers": (BOB, replace(OUTSIDER, approves=False))},
        {
            "rules": (ApprovalRule(approvers=("Acme/Docs",)),),
            "reviewers": (replace(OUTSIDER, teams={"acme/docs"}),),
        },
        {"rules": (ApprovalRule(approvers=("maya",)), ApprovalRule(paths=("src/**",), approvers=("BOB",)))},
        {"rules": (ApprovalRule(checks=("te*",)),), "ci": ci(failures=(failure("gpu"),))},
        {"rules": (ApprovalRule(checks=("pull",)),), "ci": ci(passed=(job("pull / linux"),))},
        {"rules": (ApprovalRule(checks=()),), "ci": ci(passed=())},
        {"branch": NEEDS_TEST, "ci": ci(pending=(job("gpu", "pending"),))},
        {"branch": BranchRules(required_checks=("test", "relbot/release"))},
        {"ci": ci(pending=(job("deploy", "pending", "waiting"), job("gpu (unstable)", "pending")))},
        {"ci": ci(failures=(failure("gpu", Evidence.FAILS_ON_MERGE_BASE),))},
        {"is_revert": True, "blocking_issues": (3,), "ineligible": "Too late."},
        {"dependencies": {"acme/x#1": "landed"}},
    ],
)
def test_what_may_merge(changes):
    assert unmet(**changes) == []


@pytest.mark.parametrize(
    "demand",
    [
        {"branch": BranchRules(required_checks=("relbot/pins",))},
        {"rules": (ApprovalRule(checks=("relbot/pins",)),)},
    ],
)
def test_the_bots_own_status_counts_where_it_is_required(demand):
    states = ("passed", "pending", "failed")
    assert [unmet(ci=ci(own=(status("relbot/pins", state),)), **demand) for state in states] == [
        [],
        [BlockReason.CHECKS_PENDING],
        [BlockReason.OWN_STATUS_FAILED],
    ]
    assert unmet(**demand) == [BlockReason.CHECKS_MISSING]


def test_the_bots_own_status_is_not_ci():
    alone = ci(passed=(), own=(status("relbot/pins"),))
    assert unmet(ci=alone, rules=(ApprovalRule(checks=("*",)),)) == [BlockReason.CHECKS_MISSING]
    assert unmet(ci=alone, branch=BranchRules(required_checks=("relbot/pins",))) == [BlockReason.NO_CHECKS]
    assert unmet(ci=ci(own=(status("relbot/pins", "failed"),))) == []


def test_ignored_failures_do_not_use_up_the_limit():
    failures = (
        failure("new"),
        failure("a", Evidence.FLIPPED_ON_BASE),
        failure("b", Evidence.FLIPPED_ON_BASE),
    )
    assert unmet(Waivers(ignored=("new", "a", "b")), ci=ci(failures=failures)) == []


def test_the_nearest_miss_is_a_rule_that_could_still_be_met():
    hopeless, pending = (
        ApprovalRule("owners", approvers=("maya",)),
        ApprovalRule("anyone", checks=("lint", "docs")),
    )
    decision = judged(rules=(hopeless, pending))
    assert decision.rule == pending
    assert not decision.is_refused


@pytest.mark.parametrize(
    ("states", "standing"),
    [
        (["CHANGES_REQUESTED", "APPROVED"], ["APPROVED"]),
        (["APPROVED", "CHANGES_REQUESTED", "COMMENTED", "PENDING"], ["CHANGES_REQUESTED"]),
        (["APPROVED", "DISMISSED"], []),
    ],
)
def test_a_persons_last_verdict_stands_and_an_apps_never_does(states, standing):
    reviews = [Review(1, "bob", False, state, "head", "", "", None) for state in states]
    by_app = Review(2, "helper[bot]", True, "APPROVED", "head", "", "", None)
    assert [review.state for review in standing_reviews([*reviews, by_app])] == standing


@pytest.mark.parametrize("why", BlockReason)
def test_every_condition_has_words(why):
    (finding,) = conditions.findings(replace(judged(), unmet=(UnmetCondition(why, ("7",)),)), "@bot")
    assert finding.rule == why
    assert "{" not in finding.reason
