"""Each case starts from a PR that may merge, and changes one fact."""

from dataclasses import replace

import pytest

from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import Evidence, Failure, Triage
from bot.features.merge.messages import conditions
from bot.features.merge.rules.decision import decide
from bot.features.merge.rules.facts import Facts, Reviewer, Rule, Unmet, Waivers, Why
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
    return decide(replace(Facts(PULL, files=("src/a.c",), reviewers=(BOB,), ci=ci()), **changes), waivers)


def unmet(waivers=USUAL, **changes):
    return [each.why for each in judged(waivers, **changes).unmet]


NEVER_WAIVED = [
    ({"pull": replace(PULL, draft=True)}, Why.DRAFT),
    ({"pull": replace(PULL, mergeable=False)}, Why.CONFLICT),
    ({"is_stacked": True}, Why.STACKED),
    ({"branch": BranchRules(merge_queue=True)}, Why.MERGE_QUEUE),
    ({"reviewers": ()}, Why.UNAPPROVED),
    ({"reviewers": (OUTSIDER,)}, Why.UNAPPROVED),
    ({"reviewers": (replace(BOB, commit="older"),)}, Why.UNAPPROVED),
    ({"reviewers": (replace(BOB, login="Alice"),)}, Why.UNAPPROVED),
    ({"requesters": ("BOB",)}, Why.UNAPPROVED),
    ({"requesters": None}, Why.UNKNOWN_REQUESTER),
    ({"reviewers": (BOB, Reviewer("maya", False, "older", True))}, Why.CHANGES_REQUESTED),
    ({"rules": (Rule(approvers=("maya",)),)}, Why.UNAPPROVED),
    ({"rules": (Rule(paths=("*",)),)}, Why.UNCOVERED),
    (
        {"rules": (Rule(paths=("src/**",)), Rule(paths=("*.md",))), "files": ("src/a.c", "b.md")},
        Why.UNCOVERED,
    ),
    ({"ineligible": "Too late."}, Why.INELIGIBLE),
    ({"dependencies": {"acme/x#1": "open"}}, Why.DEPENDENCY_OPEN),
    ({"dependencies": {"acme/x#1": "closed"}}, Why.DEPENDENCY_CLOSED),
    ({"dependencies": {"acme/x#1": "unknown"}}, Why.DEPENDENCY_UNKNOWN),
    ({"cycle": ("a/b#1", "a/b#1")}, Why.DEPENDENCY_CYCLE),
]
FORCEABLE = [
    ({"blocking_issues": (3,)}, Why.BLOCKING_ISSUE),
    ({"ci": ci(passed=())}, Why.NO_CHECKS),
    ({"ci": ci(passed=(), pending=(job("deploy", "pending", "waiting"),))}, Why.NO_CHECKS),
    ({"ci": ci(pending=(job("gpu", "pending"),))}, Why.CHECKS_PENDING),
    ({"ci": ci(pending=(job("CI", "pending", "action_required"),))}, Why.CHECKS_PENDING),
    (
        {"ci": ci(passed=(), pending=(job("test", "pending", "waiting"),)), "branch": NEEDS_TEST},
        Why.CHECKS_PENDING,
    ),
    ({"ci": ci(failures=(failure("gpu"),))}, Why.CHECKS_FAILED),
    ({"ci": ci(failures=(failure("gpu", Evidence.RUNNING_ON_MERGE_BASE),))}, Why.CHECKS_UNDECIDED),
    (
        {"ci": ci(failures=tuple(failure(name, Evidence.FLIPPED_ON_BASE) for name in "ab"))},
        Why.TOO_MANY_EXCUSED,
    ),
    ({"ci": ci(idle_tags=("ciflow/trunk/7",))}, Why.CIFLOW_SILENT),
    ({"branch": BranchRules(required_checks=("tes",))}, Why.CHECKS_MISSING),
    ({"rules": (Rule(checks=("lint",)),), "branch": NEEDS_TEST}, Why.CHECKS_MISSING),
    (
        {
            "ci": ci(failures=(failure("gpu"),), by_ciflow={"t": (job("gpu", "failed"),)}),
            "branch": NEEDS_TEST,
        },
        Why.CHECKS_FAILED,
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
        {"rules": (Rule(approvers=("Acme/Docs",)),), "reviewers": (replace(OUTSIDER, teams={"acme/docs"}),)},
        {"rules": (Rule(approvers=("maya",)), Rule(paths=("src/**",), approvers=("BOB",)))},
        {"rules": (Rule(checks=("te*",)),), "ci": ci(failures=(failure("gpu"),))},
        {"rules": (Rule(checks=("pull",)),), "ci": ci(passed=(job("pull / linux"),))},
        {"rules": (Rule(checks=()),), "ci": ci(passed=())},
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
    [{"branch": BranchRules(required_checks=("relbot/pins",))}, {"rules": (Rule(checks=("relbot/pins",)),)}],
)
def test_the_bots_own_status_counts_where_it_is_required(demand):
    states = ("passed", "pending", "failed")
    assert [unmet(ci=ci(own=(status("relbot/pins", state),)), **demand) for state in states] == [
        [],
        [Why.CHECKS_PENDING],
        [Why.OWN_STATUS_FAILED],
    ]
    assert unmet(**demand) == [Why.CHECKS_MISSING]


def test_the_bots_own_status_is_not_ci():
    alone = ci(passed=(), own=(status("relbot/pins"),))
    assert unmet(ci=alone, rules=(Rule(checks=("*",)),)) == [Why.CHECKS_MISSING]
    assert unmet(ci=alone, branch=BranchRules(required_checks=("relbot/pins",))) == [Why.NO_CHECKS]
    assert unmet(ci=ci(own=(status("relbot/pins", "failed"),))) == []


def test_ignored_failures_do_not_use_up_the_limit():
    failures = (
        failure("new"),
        failure("a", Evidence.FLIPPED_ON_BASE),
        failure("b", Evidence.FLIPPED_ON_BASE),
    )
    assert unmet(Waivers(ignored=("new", "a", "b")), ci=ci(failures=failures)) == []


def test_the_nearest_miss_is_a_rule_that_could_still_be_met():
    hopeless, pending = Rule("owners", approvers=("maya",)), Rule("anyone", checks=("lint", "docs"))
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


@pytest.mark.parametrize("why", Why)
def test_every_condition_has_words(why):
    (finding,) = conditions.findings(replace(judged(), unmet=(Unmet(why, ("7",)),)), "@bot")
    assert finding.rule == why
    assert "{" not in finding.reason
