"""Notes which jobs are waiting on a source, so that a worker can give their slots to others."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.core.errors import Outage
from bot.core.markdown import code

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

PATIENCE_SECONDS = 1.0  # a shorter wait is part of ordinary work
MOST_PER_SOURCE = 32


@dataclass(frozen=True, eq=False)
class _Wait:
    job: str
    source: str | None
    since: float


class Waits:
    """The waits of one worker's jobs. Safe to share between threads."""

    def __init__(self) -> None:
        self._open: set[_Wait] = set()

    @contextmanager
    def watching(self, job: str) -> Iterator[None]:
        token = _current.set((self, job))
        try:
            yield
        finally:
            _current.reset(token)

    def jobs(self, source: str | None = None) -> int:
        """Counts the jobs that have waited long on this source, or on any."""
        before = time.monotonic() - PATIENCE_SECONDS
        return len({w.job for w in self._open.copy() if w.since < before and source in (None, w.source)})


_current: ContextVar[tuple[Waits, str] | None] = ContextVar("waits", default=None)


@contextmanager
def waiting_on(source: str | None) -> Iterator[None]:
    """Marks a wait for a source, or with None for another thread's answer. Outside a worker it does nothing.

    Raises Outage at once if the source already keeps too many jobs waiting.
    """
    if (current := _current.get()) is None:
        yield
        return
    waits, job = current
    if source and waits.jobs(source) >= MOST_PER_SOURCE:
        raise Outage(f"{code(source)} has not answered {MOST_PER_SOURCE} other jobs, the most that may wait.")
    waits._open.add(wait := _Wait(job, source, time.monotonic()))
    try:
        yield
    finally:
        waits._open.remove(wait)


def job_threads(most: int, name: str) -> "ThreadPoolExecutor":
    """A pool whose threads count as the current job's, in its waits, its budgets and its log."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(most, name, _inherit, (copy_context(),))


def _inherit(context: Context) -> None:
    for variable, value in context.items():
        variable.set(value)
