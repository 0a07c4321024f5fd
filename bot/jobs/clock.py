"""Fires the events that come from the clock. Every worker does: a tick's job id lets it run only once."""

import time
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from bot.config.cron import ticks_around
from bot.core.errors import Invalid
from bot.core.events import ScheduleDue, SweepDue
from bot.core.model import Job, branch_lane
from bot.jobs import tables
from bot.jobs.database import FIRST_START
from bot.jobs.queue import JobQueue

_SWEEPS_AT_ONCE = 20
_READS_PER_SWEEP = 10  # sweeps find repositories' own schedules, on whichever worker runs them


def _ticks_around(cron: str, now: float) -> tuple[float, float]:
    try:
        return ticks_around(cron, now)
    except ValueError as mistake:
        raise Invalid(f"The `schedule` `{cron}` cannot be used: {mistake}.") from None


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
        self._wanted = wanted
        self._cron = cron
        self._sweep_seconds = sweep_seconds
        self._own_crons: dict[str, str | None] = {}
        self._next_ticks: dict[tuple[str, str], float] = {}
        self._next_read = 0.0
        self._next_sweep = 0.0

    def tick(self, now: float) -> None:
        """Queues whatever is due. After an Outage, the next call makes up for it."""
        if ScheduleDue.NAME in self._wanted:
            if now >= self._next_read:
                self._read_own_crons(now)
            for repo in self._repositories:
                cron = self._own_crons.get(repo, self._cron)
                if cron and now >= self._next_ticks.get((repo, cron), 0):
                    self._schedule(repo, cron, now)
        if SweepDue.NAME in self._wanted and now >= self._next_sweep:
            self._sweep(now)

    def follow(self, repo: str, cron: str | None) -> None:
        """Tells every worker which schedule holds for a repository."""
        if cron:
            _ticks_around(cron, time.time())
        database, table = self._queue.database, tables.schedules
        with database.transaction() as connection:
            if cron == self._cron:
                connection.execute(table.delete().where(table.c.repo == repo))
            else:
                insert = database.insert(table).values(repo=repo, cron=cron)
                connection.execute(insert.on_conflict_do_update(index_elements=["repo"], set_={"cron": cron}))

    def _read_own_crons(self, now: float) -> None:
        with self._queue.database.transaction() as connection:
            self._own_crons = {row.repo: row.cron for row in connection.execute(tables.schedules.select())}
        self._next_read = now + self._sweep_seconds / _READS_PER_SWEEP

    def _schedule(self, repo: str, cron: str, now: float) -> None:
        """Queues a repository's scheduled check, if one is due.

        Only the newest tick counts, so any number missed run once, and none from before `cron` was set.
        """
        due, following = _ticks_around(cron, now)
        mark = f"schedule {repo.lower()} {cron}"
        if due > self._queue.database.mark(mark):
            lane = f"{branch_lane(repo)}:check"
            event = ScheduleDue(f"{due:.0f}").as_event()
            self._queue.put(Job(f"schedule-{repo.lower()}-{due:.0f}", repo, lane, event))
            self._queue.database.advance(mark, due)
        self._next_ticks[repo, cron] = following

    def _sweep(self, now: float) -> None:
        window = now // self._sweep_seconds
        first_start = datetime.fromtimestamp(self._queue.database.mark(FIRST_START), UTC)
        event = SweepDue(first_start.isoformat(timespec="seconds")).as_event()
        for place, repo in enumerate(self._repositories):
            # Batches are spread over the period, so that a thousand sweeps do not come at once.
            delay = self._sweep_seconds * (place - place % _SWEEPS_AT_ONCE) / len(self._repositories)
            # Not retried: the next sweep covers the same ground, and retries would pile up in an outage.
            lane = f"{branch_lane(repo)}:sweep"
            self._queue.put(
                Job(f"sweep-{repo.lower()}-{window:.0f}", repo, lane, event, delay, last_try=True)
            )
        self._next_sweep = (window + 1) * self._sweep_seconds
