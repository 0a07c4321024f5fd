"""Wakes DBOS when a job is queued. DBOS's own look at the queue costs far more than this one."""

import threading
import time
from contextlib import suppress

from dbos import DBOS

from bot.core.errors import Outage
from bot.jobs.database import Database
from bot.jobs.queue import QUEUE

_BUSY_SECONDS = 5  # one job often causes the next
_IDLE_FACTOR = 3  # how much longer an idle worker waits between looks


def watch(database: Database, poll: float, stop: threading.Event) -> None:
    """Looks for queued jobs until `stop` is set."""
    table = "workflow_status" if database.is_sqlite else "dbos.workflow_status"
    # SQLite uses DBOS's index of unfinished jobs only if the query repeats that index's condition.
    query = (
        f"SELECT 1 FROM {table} WHERE queue_name = '{QUEUE}' AND status = 'ENQUEUED' "
        "AND status IN ('ENQUEUED', 'PENDING') LIMIT 1"
    )
    busy_until = 0.0
    while not stop.wait(poll if time.monotonic() < busy_until else _IDLE_FACTOR * poll):
        with suppress(Outage), database.reaching():  # the heartbeat reports an outage
            if database.has_row(query):
                DBOS.wake_queue(QUEUE)
                busy_until = time.monotonic() + _BUSY_SECONDS
