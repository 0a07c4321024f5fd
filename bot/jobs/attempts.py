"""Runs one attempt at a job, and decides what follows an outage."""

import logging
import random
import time
from collections.abc import Callable
from dataclasses import replace

from bot.core import logs, patterns
from bot.core.errors import Outage
from bot.core.markdown import clip
from bot.core.model import Job, Outcome, Status
from bot.core.redact import redact
from bot.jobs.history import JobHistory
from bot.jobs.queue import JobQueue
from bot.jobs.stored import Attempt
from bot.jobs.timing import Timing

Handler = Callable[[Job], Outcome]

_log = logging.getLogger("relbot.jobs")
_LONGEST_CAUSE = 1000
_PATTERN_SECONDS = 120  # for all the users' patterns that one job runs
_MOST_DOUBLINGS = 6  # 15 s grows to 16 minutes


def next_attempt(attempt: Attempt, outage: Outage, now: float, timing: Timing) -> tuple[Attempt, float]:
    """The attempt that follows an outage, and how many seconds it waits."""
    failing_since = attempt.failing_since or now
    backoff = timing.backoff * 2 ** min(attempt.number - 1, _MOST_DOUBLINGS)
    # The spread keeps jobs that one outage stopped from all returning in the same second.
    wait = max(backoff, outage.retry_after or 0) + random.uniform(0, backoff / 4)
    time_left = max(0, failing_since + timing.outage - now)
    job = replace(attempt.job, last_try=wait >= time_left)
    return Attempt(job, attempt.number + 1, failing_since, redact(str(outage))), min(wait, time_left)


def run(attempt: Attempt, handler: Handler, queue: JobQueue, timing: Timing) -> None:
    job = attempt.job
    history = JobHistory(queue.database)
    with logs.about_job(job.id):
        _log.info("Job started", extra={"repo": job.repo, "attempt": attempt.number})
        started = time.monotonic()
        result = _result(job, handler)
        seconds = round(time.monotonic() - started, 3)
        if isinstance(result, Outage):
            following, wait = next_attempt(attempt, result, time.time(), timing)
            _persist(lambda: queue.put_attempt(following, wait))
            _persist(lambda: history.record_outage(job, seconds))
            _log.warning("Job delayed", extra={"repo": job.repo, "cause": result, "wait": round(wait, 3)})
        else:
            _persist(lambda: history.record(job, result, seconds))
            _log_end(job, result, seconds)


def _log_end(job: Job, outcome: Outcome, seconds: float) -> None:
    fields = {"repo": job.repo, "status": outcome.status, "seconds": seconds}
    if outcome.status.exit_code:  # there may be no reply that says why
        fields["cause"] = clip(outcome.message, _LONGEST_CAUSE)
    _log.log(
        logging.WARNING if outcome.status is Status.FAILED else logging.INFO, "Job finished", extra=fields
    )


def _result(job: Job, handler: Handler) -> Outcome | Outage:
    try:
        with patterns.budget(_PATTERN_SECONDS):
            return handler(job)
    except Outage as outage:
        return Outcome(Status.FAILED, str(outage)) if job.last_try else outage
    except Exception:
        _log.exception("Job crashed")
        return Outcome(Status.FAILED, "A fault in relbot. The worker's log has the traceback.")


def _persist(write: Callable[[], None]) -> None:
    """Makes a write, waiting out a database outage, during which this slot could start nothing anyway."""
    while True:
        try:
            return write()
        except Outage as outage:
            _log.warning("Waiting for the database", extra={"cause": outage})
            time.sleep(2)
