"""The service as the database sees it, which is the same from every process and machine."""

import time

from bot.core.model import Budget
from bot.jobs import heartbeat
from bot.jobs.budgets import Budgets
from bot.jobs.history import DependencyRow, JobHistory, JobRow, JobTotal
from bot.jobs.queue import Backlog, JobQueue

_MOST_UNFINISHED = 20
_MOST_FINISHED = 50


class Monitor:
    """Reads the service's state. Every method raises Outage when the database is down."""

    def __init__(self, queue: JobQueue) -> None:
        self._queue = queue
        self._history = JobHistory(queue.database)

    def workers(self) -> int:
        return len(heartbeat.living(self._queue.database))

    def backlog(self) -> Backlog:
        return self._queue.backlog()

    def budgets(self) -> list[Budget]:
        return Budgets(self._queue.database).current(time.time())

    def totals(self) -> list[JobTotal]:
        return self._history.totals()

    def dependencies(self) -> list[DependencyRow]:
        return self._history.dependencies()

    def recent(self) -> list[JobRow]:
        """Unfinished jobs, then finished ones, each newest first."""
        unfinished = self._queue.unfinished(_MOST_UNFINISHED)
        finished = self._history.recent(_MOST_FINISHED)
        ended = {entry.id for entry in finished}
        return [
            JobRow.of(row.attempt.job, row.at, row.state, row.attempt.outage)
            for row in unfinished
            if row.attempt.job.id not in ended
        ] + finished
