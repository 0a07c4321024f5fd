from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from bot.features.ci.rules.attempts import CiJob, jobs_of
from bot.features.ci.rules.triage import Evidence, JobOnBase, TriagePolicy, classify
from bot.features.labels.rules import read_labels
from bot.forge.records import Check, WorkflowRun

NOW = datetime(2026, 1, 20, tzinfo=UTC)
LATELY = NOW - timedelta(days=14)
_ids = count(1)


def state_of(detail):
    if detail in ("queued", "in_progress"):
        return "pending"
    return "passed" if detail in ("success", "skipped") else "failed"


def check(name, detail, suite=None, *, kind="run", at=NOW, summary=""):
    return Check(kind, next(_ids), name, state_of(detail), detail, None, summary, at, suite, "github-actions")


def run(name, suite, detail="success"):
    return WorkflowRun(suite, name, None, suite, 1, state_of(detail), detail, "", NOW)


def job(name, *details, **options):
    return CiJob(tuple(check(name, detail, **options) for detail in details))


def verdict(name, merge_base, recent=(), *, head="failure", **policy):
    on_merge_base = JobOnBase("base", job(name, *merge_base.split())) if merge_base else None
    sightings = [JobOnBase("recent", job(name, *attempts.split())) for attempts in recent]
    failed = job(name, head, summary="Connection reset by peer")
    return classify(failed, on_merge_base, sightings, TriagePolicy(LATELY, **policy))


@pytest.mark.parametrize(
    ("name", "merge_base", "recent", "kind", "evidence"),
    [
        ("test", "failure", [], "broken trunk", Evidence.FAILS_ON_MERGE_BASE),
        ("test", "timed_out", [], "broken trunk", Evidence.FAILS_ON_MERGE_BASE),
        ("lint", "failure", [], "broken trunk", Evidence.FAILS_ON_MERGE_BASE),
        ("test", "success failure", [], "broken trunk", Evidence.FAILS_ON_MERGE_BASE),
        ("test", "failure success", [], "flaky", Evidence.FLIPPED_ON_BASE),
        ("test", "success", ["success", "failure success"], "flaky", Evidence.FLIPPED_ON_BASE),
        ("test", None, ["success failure"], "flaky", Evidence.FLIPPED_ON_BASE),
        ("linux-build / test (1, 2)", "failure success", [], "flaky", Evidence.FLIPPED_ON_BASE),
        ("test (unstable)", "success", [], "unstable", Evidence.NAMED_UNSTABLE),
        ("test (unstable)", "failure", [], "unstable", Evidence.NAMED_UNSTABLE),
        ("build_unstable", None, ["success"], "unstable", Evidence.NAMED_UNSTABLE),
        ("test", "success", [], "new failure", Evidence.PASSES_ON_MERGE_BASE),
        ("test", "success", ["failure", "success"], "new failure", Evidence.PASSES_ON_MERGE_BASE),
        ("test", "cancelled success", [], "new failure", Evidence.PASSES_ON_MERGE_BASE),
        ("test", "success", ["failure skipped"], "new failure", Evidence.PASSES_ON_MERGE_BASE),
        ("test", "cancelled", ["failure"], "new failure", Evidence.NO_RESULT_ON_MERGE_BASE),
        ("test", "in_progress", [], "new failure", Evidence.RUNNING_ON_MERGE_BASE),
        ("test", None, [], "new failure", Evidence.NEVER_RAN_ON_BASE),
        ("test (unstable)", None, [], "new failure", Evidence.NEVER_RAN_ON_BASE),
        ("test (unstable)", "skipped", [], "new failure", Evidence.NEVER_RAN_ON_BASE),
        ("lintrunner", "failure success", [], "new failure", Evidence.NEVER_FLAKY),
        ("linux / build (cuda)", None, ["failure success"], "new failure", Evidence.NEVER_FLAKY),
    ],
)
def test_classes(name, merge_base, recent, kind, evidence):
    failure = verdict(name, merge_base, recent)
    assert (failure.kind, failure.evidence, failure.excused) == (kind, evidence, kind != "new failure")


@pytest.mark.parametrize(
    ("name", "merge_base", "policy", "kind"),
    [
        ("test [gpu]", "success", {"flaky": [("TEST [*]", None)]}, "flaky"),
        ("test", "success", {"flaky": [("*", "Connection (reset|refused)")]}, "flaky"),
        ("test", "success", {"flaky": [("test", "No space left")]}, "new failure"),
        ("test", "success", {"flaky": [("tes", None)]}, "new failure"),
        ("test", None, {"flaky": [("test", None)]}, "new failure"),
        ("build", "success", {"flaky": [("build", None)]}, "new failure"),
        ("docs", "failure success", {"never_flaky": ["docs"]}, "new failure"),
        ("rocm / build", "success", {"unstable": ["rocm*"]}, "unstable"),
        ("rocm / test", None, {"unstable": ["rocm*"]}, "new failure"),
    ],
)
def test_configured_rules(name, merge_base, policy, kind):
    assert verdict(name, merge_base, **policy).kind == kind


def test_a_cancelled_job_tested_nothing_and_is_not_excused():
    assert verdict("test", "failure", head="cancelled").evidence is Evidence.CUT_SHORT


def test_flakiness_long_ago_is_no_excuse():
    old = JobOnBase("old", job("test", "failure", "success", at=LATELY - timedelta(hours=1)))
    assert not classify(job("test", "failure"), None, [old], TriagePolicy(LATELY)).excused


def test_history_is_read_no_further_than_needed():
    recent = iter(JobOnBase(commit, job("test", "failure", "success")) for commit in "abc")
    assert classify(job("test", "failure"), None, recent, TriagePolicy(LATELY)).seen.commit == "a"
    assert next(recent).commit == "b"


def states(checks, runs=()):
    return {each.full_name: each.check.state for each in jobs_of(checks, runs)}


def test_only_the_newest_attempt_counts():
    checks = [check("a", "failure"), check("a", "success"), check("b", "success"), check("b", "queued")]
    assert states(checks[::-1]) == {"a": "passed", "b": "pending"}


def test_a_pass_hides_no_namesake_in_another_workflow_and_a_status_hides_no_run():
    checks = [
        check("test", "failure", 1),
        check("test", "success", 2),
        check("test", "success", kind="status"),
    ]
    found = states(checks, [run("Linux", 1, "failure"), run("Mac", 2)])
    assert found == {"Linux / test": "failed", "Mac / test": "passed", "test": "passed"}


def test_jobs_cancelled_in_favour_of_a_newer_run_are_left_out():
    checks = [check("test", "success", 2), check("test", "cancelled", 1), check("docs", "cancelled", 1)]
    assert states(checks, [run("CI", 1, "cancelled"), run("CI", 2)]) == {"CI / test": "passed"}


@pytest.mark.parametrize(
    ("events", "older", "newer", "expected"),
    [
        ("push pull_request", "cancelled", "success", {"passed"}),
        ("push pull_request", "cancelled", "in_progress", {"pending"}),
        ("push pull_request", "cancelled", "skipped", {"failed", "passed"}),
        ("push pull_request", "failure", "success", {"failed", "passed"}),
        ("pull_request push", "cancelled", "success", {"failed", "passed"}),
    ],
)
def test_only_a_push_run_gives_way_to_a_run_of_another_event(events, older, newer, expected):
    runs = [run("CI", 1, "cancelled"), run("CI", 2, newer.replace("skipped", "success"))]
    runs = [replace(each, event=event) for each, event in zip(runs, events.split(), strict=True)]
    assert set(states([check("test", older, 1), check("test", newer, 2)], runs).values()) == expected


@pytest.mark.parametrize(
    ("detail", "checks", "expected"),
    [
        ("action_required", [], {"CI": "pending"}),
        ("startup_failure", [], {"CI": "failed"}),
        ("in_progress", [check("build", "success", 1)], {"CI": "pending", "CI / build": "passed"}),
        ("in_progress", [check("build", "queued", 1)], {"CI / build": "pending"}),
    ],
)
def test_a_workflow_run_counts_where_its_jobs_do_not_show_its_state(detail, checks, expected):
    assert states(checks, [run("CI", 1, detail)]) == expected


@pytest.mark.parametrize(
    ("words", "known", "unknown"),
    [
        (["BUG", "bug"], ["bug"], []),
        (["bug,docs"], ["bug", "docs"], []),
        (["bug,", "docs", ","], ["bug", "docs"], []),
        (["topic:", "not", "user", "facing", "bug"], ["topic: not user facing", "bug"], []),
        (["bug", "fix"], ["bug fix"], []),
        (["bug,", "fix"], ["bug"], ["fix"]),
        (["red, green"], ["red, green"], []),
        (["topic:", "not", "usr", "facing,", "dcos", "bgu"], [], ["topic: not usr facing", "dcos", "bgu"]),
        ([",", ""], [], []),
    ],
)
def test_labels_are_found_however_they_are_typed(words, known, unknown):
    assert read_labels(words, ["bug", "bug fix", "docs", "topic: not user facing", "red, green"]) == (
        known,
        unknown,
    )
