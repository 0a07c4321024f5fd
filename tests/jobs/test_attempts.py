from dataclasses import replace
from datetime import timedelta

import pytest

from bot.core.errors import Outage
from bot.core.model import Finding, Outcome, Status
from bot.jobs import attempts
from bot.jobs.history import JobHistory
from bot.jobs.monitor import Monitor
from bot.jobs.stored import Attempt
from bot.jobs.timing import Timing
from tests.jobs.samples import command_job, event_job

JOB = command_job(1, "bump nccl")


def finish(queue, job, result):
    def handler(_job):
        if isinstance(result, Exception):
            raise result
        return result

    attempts.run(Attempt(job), handler, queue, Timing())


@pytest.mark.parametrize(
    ("number", "retry_after", "least", "most"),
    [(1, None, 15, 19), (3, None, 60, 75), (500, None, 960, 1200), (1, 3600, 3600, 3604), (3, 1, 60, 75)],
)
def test_the_wait_doubles_up_to_a_cap_and_obeys_retry_after(number, retry_after, least, most):
    following, wait = attempts.next_attempt(Attempt(JOB, number), Outage("502", retry_after), 1000, Timing())
    assert least <= wait <= most
    assert following == Attempt(JOB, number + 1, failing_since=1000, outage="502")


def test_the_last_try_comes_a_day_after_the_first_failure():
    attempt, now = Attempt(JOB), 1000
    while not attempt.job.last_try:
        attempt, wait = attempts.next_attempt(attempt, Outage("502"), now, Timing())
        now += wait
    assert now == pytest.approx(1000 + 86_400)


def test_an_outage_leaves_a_delayed_job_that_shows_its_cause(queue):
    finish(queue, JOB, Outage("GitHub answered 502."))
    [entry] = Monitor(queue).recent()
    assert (entry.id, entry.status, entry.summary) == (JOB.id, "delayed", "GitHub answered 502.")


@pytest.mark.parametrize(
    ("job", "error"), [(JOB, KeyError("bug")), (replace(JOB, last_try=True), Outage("still down"))]
)
def test_a_crash_or_a_failed_last_try_ends_the_job(queue, job, error):
    finish(queue, job, error)
    assert [entry.status for entry in Monitor(queue).recent()] == ["failed"]


def test_the_log_says_why_a_job_failed(queue, caplog):
    finish(queue, JOB, Outcome(Status.FAILED, "GitHub refused the reply."))
    assert [record.cause for record in caplog.records if record.levelname == "WARNING"] == [
        "GitHub refused the reply."
    ]


def test_events_that_changed_nothing_are_counted_but_not_listed(queue):
    for job in (event_job("a"), event_job("b"), JOB):
        finish(queue, job, Outcome(Status.UNCHANGED, "Nothing to do."))
    history = JobHistory(queue.database)
    assert [entry.id for entry in history.recent(10)] == [JOB.id]
    history.prune(timedelta(seconds=-1))
    assert history.recent(10) == []
    assert {total.kind: total.runs for total in history.totals()} == {"push": 2, "command": 1}


def test_dependencies_follow_the_newest_check(queue):
    def after(job, **results):
        findings = tuple(Finding(name, result, "") for name, result in results.items())
        finish(queue, job, Outcome(Status.DONE, "", findings=findings))
        return {found.name: found.result for found in JobHistory(queue.database).dependencies()}

    assert after(event_job("a", "schedule"), nccl="review", old="pass") == {"nccl": "review", "old": "pass"}
    assert after(command_job(1, "check nccl"), nccl="fail") == {"nccl": "fail", "old": "pass"}
    assert after(command_job(2, "eligible"), landed="pass") == {"nccl": "fail", "old": "pass"}
    assert after(command_job(3, "Check"), nccl="pass") == {"nccl": "pass"}
