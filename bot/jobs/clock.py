"""Fires the events that come from the clock. Every worker does: a tick's job id lets it run only once."""

import time
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from croniter import CroniterError, croniter  # type: ignore[import-untyped]

from bot.errors import Invalid
from bot.jobs.database import FIRST_START
from bot.jobs.queue import JobQueue
from bot.model import Event, Job, branch_lane


def _ticks_around(cron: str, now: float) -> tuple[float, float]:
    """The newest tick up to `now`, and the one after it."""
    try:
        ticks = croniter(cron, datetime.fromtimestamp(now, UTC), second_at_beginning=True)
        following = ticks.get_next(float)
        return ticks.get_prev(float), following
    except CroniterError:
        raise Invalid(f"The `schedule` `{cron}` names no date that exists.") from None


class Clock:
    def __init__(
        self,
        queue: JobQueue,
        repositories: Sequence[str],
        wanted: Collection[str],
        cron: str | None,
        sweep_seconds: float,
    ) -> None:
        if cron:
            _ticks_around(cron, time.time())  # refuse a bad one at start-up
        self._queue = queue
        self._repositories = repositories
        self._cron = cron if "schedule" in wanted else None
        self._sweep_seconds = sweep_seconds if "sweep" in wanted else None
        self._next_schedule = 0.0
        self._next_sweep = 0.0

    def tick(self, now: float) -> None:
        """Queues whatever is due. After an Outage, the next call makes up for it."""
        if self._cron and now >= self._next_schedule:
            self._schedule(self._cron, now)
        if self._sweep_seconds and now >= self._next_sweep:
            self._sweep(self._sweep_seconds, now)

    def _schedule(self, cron: str, now: float) -> None:
        """Only the newest tick counts, so any number missed run once, and none from before `cron` was set."""
        due, following = _ticks_around(cron, now)
        mark = f"schedule {cron}"
        if due > self._queue.database.mark(mark):
            for repo in self._repositories:
                lane = f"{branch_lane(repo)}:check"
                self._queue.put(Job(f"schedule-{repo.lower()}-{due:.0f}", repo, lane, Event("schedule")))
            self._queue.database.advance(mark, due)
        self._next_schedule = following

    def _sweep(self, period: float, now: float) -> None:
        window = now // period
        first_start = datetime.fromtimestamp(self._queue.database.mark(FIRST_START), UTC)
        event = Event("sweep", data={"first_start": first_start.isoformat(timespec="seconds")})
        for repo in self._repositories:
            # Not retried: the next sweep covers the same ground, and retries would pile up in an outage.
            lane = f"{branch_lane(repo)}:sweep"
            self._queue.put(Job(f"sweep-{repo.lower()}-{window:.0f}", repo, lane, event, last_try=True))
        self._next_sweep = (window + 1) * period
