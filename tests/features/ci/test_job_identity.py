"""Which checks are attempts of one job, and which are separate jobs."""

from dataclasses import replace
from datetime import timedelta

import pytest

from bot.features.ci.rules.attempts import jobs_of
from tests.features.ci.test_triage import NOW, check, run, states
from tests.features.merge.merging import approved


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ({"event": "pull_request"}, {"event": "push"}, ["pull_request", "push"]),
        ({"ref": "topic"}, {"ref": "ciflow/trunk/2"}, ["topic", "ciflow/trunk/2"]),
        ({"workflow_id": 1, "path": "w/a.yml"}, {"workflow_id": 2, "path": "w/b.yml"}, ["a.yml", "b.yml"]),
    ],
)
@pytest.mark.parametrize(("detail", "state"), [("failure", "failed"), ("in_progress", "pending")])
def test_a_green_run_hides_no_run_that_started_otherwise(older, newer, expected, detail, state):
    runs = [replace(run("CI", 1, detail), **older), replace(run("CI", 2), **newer)]
    found = states([check("test", detail, 1), check("test", "success", 2)], runs)
    assert found == {f"CI / test ({expected[0]})": state, f"CI / test ({expected[1]})": "passed"}


@pytest.mark.parametrize(("later", "state"), [("success", "passed"), ("skipped", "failed")])
def test_a_later_run_of_the_same_kind_decides_unless_it_skipped_the_job(later, state):
    checks = [check("test", "failure", 1), check("test", later, 2)]
    assert states(checks, [run("CI", 1, "failure"), run("CI", 2)]) == {"CI / test": state}


@pytest.mark.parametrize(
    ("details", "attempts", "outcome", "expected"),
    [
        ("failure success", 1, "failure", "failed passed"),
        ("failure success", 1, "in_progress", "failed passed pending"),
        ("in_progress success", 2, "in_progress", "passed pending"),
        ("failure success", 2, "success", "passed"),
        ("failure success", 2, "failure", "failed passed"),
        ("success failure success", 2, "in_progress", "passed passed pending"),
        ("failure success failure success", 2, "failure", "failed passed"),
        ("failure success failure success", 3, "in_progress", "passed passed pending"),
    ],
)
def test_twins_in_one_run_are_told_from_attempts(details, attempts, outcome, expected):
    checks = [check("test", detail, 1) for detail in details.split()]
    found = states(checks, [replace(run("CI", 1, outcome), attempt=attempts)])
    assert sorted(found.values()) == expected.split()


def test_checks_that_ran_side_by_side_are_twins():
    first = replace(check("test", "failure", 1), ended=NOW + timedelta(minutes=5))
    second = check("test", "success", 1, at=NOW + timedelta(minutes=1))
    assert [len(job.attempts) for job in jobs_of([first, second], [replace(run("CI", 1), attempt=2)])] == [
        1,
        1,
    ]


def test_suites_are_kept_apart_where_their_runs_cannot_be_read():
    jobs = jobs_of([check("test", "failure", 1), check("test", "success", 2)], [])
    assert [job.check.state for job in jobs] == ["failed", "passed"]


@pytest.mark.parametrize("other", [{"event": "pull_request"}, {"twin": 1}])
def test_a_red_and_a_green_job_on_the_base_excuse_nothing(bot, small, other):
    pull = approved(small)
    for commit in (small.sha("main"), pull.head):
        small.check(commit, "gpu", "failure", **other)
        small.check(commit, "gpu", event="push")

    assert "new failure; it passes on the merge base" in bot.ask(pull, "@bot merge")
    assert not pull.merged


def test_a_run_name_neither_breaks_the_match_with_the_base_nor_excuses_a_job(bot, small):
    small.check(small.sha("main"), "gpu", "failure", workflow="pull", run_name="Test main")
    small.check(small.sha("main"), "cpu", workflow="pull")
    pull = approved(small)
    for name in ("gpu", "cpu"):
        small.check(
            pull.head, name, "failure", workflow="pull", event="pull_request", run_name="Fix unstable"
        )

    bot.ask(pull, "@bot ci")
    new, broken = bot.sticky(pull, "ci").split("**Broken trunk**")
    assert ("pull / cpu" in new, "pull / gpu" in broken) == (True, True)


def test_an_optional_circleci_job_on_hold_blocks_nothing(bot, small):
    optional, required = approved(small), approved(small)
    for pull in (optional, required):
        small.status(pull.head, "ci/circleci: deploy/hold", "pending", "Your job is on hold on CircleCI!")
    bot.ask(optional, "@bot merge")
    small.protect("main", checks=["ci/circleci: deploy/hold"])
    bot.ask(required, "@bot merge")

    assert (optional.merged, required.merged) == (True, False)
