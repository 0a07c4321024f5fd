"""A worker's right to write, which runs out before other workers may take its jobs."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.core.errors import Outage


class Lease:
    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._term = (math.inf, -math.inf)  # since when it has been held without a break, and until when
        self._job = threading.local()

    @contextmanager
    def renewing(self, seconds: float) -> Iterator[None]:
        """Extends the lease if the block succeeds, counting from its start: the answer may come late."""
        asked = self._now()
        yield
        since, until = self._term
        self._term = (since if self._now() < until else self._now(), asked + seconds)

    def start_job(self) -> None:
        """Notes that this thread starts a job."""
        self._job.started = self._now()

    def require(self) -> None:
        """Raises Outage unless the lease has held since this thread's job started.

        After a break the job may be another worker's, even if the database is back.
        """
        (since, until), now = self._term, self._now()
        if not since <= getattr(self._job, "started", now) <= now < until:
            raise Outage("This worker lost touch with the job database, so it stopped writing.")
