"""Stores jobs, and says which are still to finish."""

import re
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any

from dbos import DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus

from bot.core.frozen import frozen
from bot.core.model import Job
from bot.core.regexes import lazy_regex
from bot.jobs import stored
from bot.jobs.database import Database
from bot.jobs.stored import Attempt

# Stored jobs carry these names, so they never change.
APPLICATION = "relbot"
QUEUE = "jobs"
WORKFLOW = "job"

STATES = {"ENQUEUED": "queued", "PENDING": "running", "DELAYED": "delayed"}
_ABANDONED = ["ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_LANE = lazy_regex(r"([\w.-]*/?[\w.-]*)(.*)", re.DOTALL)  # OWNER/NAME, and what follows it
_OWN_LANES = ("", ":check", ":sweep", ":push")  # the first is the lane of jobs that make branches
_SHARED_KEYS = 4
_PRUNE_BATCH = 500
_OWN_POLL_SECONDS = 5  # DBOS looks this often unasked; `lookout` wakes it when there is a job


@frozen
class Backlog:
    counts: dict[str, int]  # by state
    longest_wait: float  # seconds, among the jobs that are due and not started


@frozen
class Unfinished:
    attempt: Attempt
    state: str
    at: float


def partition(lane: str) -> str:
    """Gives the key under which DBOS runs a lane's jobs one at a time.

    A repository has eight keys, so it holds eight of a worker's slots at most. Four lanes have a key of
    their own. All others, of whatever kind, share four more, and each of them stays in order.
    """
    repo, suffix = _LANE.findall(lane.lower())[0]
    if suffix in _OWN_LANES:
        return f"{repo}{suffix}"
    name = suffix[1:]
    number = int(name) if name.isdecimal() else zlib.crc32(name.encode())
    return f"{repo}#{number % _SHARED_KEYS}"


class JobQueue:
    """The durable queue of jobs. Safe to share between threads, but not across a fork."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._client = DBOSClient(
            system_database_url=database.url,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            system_database_pool_size=3,  # the smallest hosted databases allow 20 connections in all
            lazy=True,
            retry_connection_errors=False,
        )

    def put(self, job: Job) -> None:
        self.put_attempt(Attempt(job), job.delay)

    def put_attempt(self, attempt: Attempt, delay: float) -> None:
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "queue_name": QUEUE,
            "workflow_id": attempt.id,
            "queue_partition_key": partition(attempt.job.lane),
        }
        if delay > 0:
            options["delay_seconds"] = delay
        with self.database.reaching():
            self._client.enqueue(options, stored.dump(attempt))

    def register(self, slots: int) -> None:
        """Says how workers take from the queue. Done before they launch, it spares them a second's wait."""
        with self.database.reaching():
            self._client.register_queue(
                QUEUE,
                partition_concurrency=1,
                worker_concurrency=slots,
                polling_interval_sec=_OWN_POLL_SECONDS,
            )

    def unfinished(self, most: int) -> list[Unfinished]:
        """Lists the unfinished jobs, newest first."""
        return [
            Unfinished(stored.load(row.input["args"][0]), STATES[row.status], (row.created_at or 0) / 1000)
            for row in self._list(status=list(STATES), limit=most, sort_desc=True, load_input=True)
            if row.input and row.input["args"][0]["version"] <= stored.VERSION
        ]

    def backlog(self) -> Backlog:
        rows = self._list(status=[*STATES, *_ABANDONED])
        counts = Counter(STATES.get(row.status, "abandoned") for row in rows)
        now = datetime.now(UTC).timestamp()
        due = [(row.delay_until_epoch_ms or row.created_at or 0) for row in rows if row.status == "ENQUEUED"]
        return Backlog(
            {state: counts[state] for state in (*STATES.values(), "abandoned")},
            max(0, now - min(due) / 1000) if due else 0,
        )

    def busy_workers(self) -> set[str]:
        return {row.executor_id for row in self._list(status="PENDING") if row.executor_id}

    def running_on(self, worker: str) -> set[str]:
        return {row.workflow_id for row in self._list(status="PENDING", executor_id=worker)}

    def requeue(self, attempt_ids: list[str]) -> None:
        """Queues these attempts again.

        Each keeps its lane. One that has finished meanwhile stays finished.
        """
        with self.database.reaching():
            self._client.resume_workflows(attempt_ids)

    def prune(self, older_than: timedelta) -> None:
        """Forgets finished jobs, which frees their ids."""
        before = (datetime.now(UTC) - older_than).isoformat()
        finished = ["SUCCESS", "CANCELLED", *_ABANDONED]
        while rows := self._list(status=finished, end_time=before, limit=_PRUNE_BATCH):
            with self.database.reaching():
                self._client.delete_workflows([row.workflow_id for row in rows])

    def close(self) -> None:
        self._client.destroy()

    def _list(self, load_input: bool = False, **filters: Any) -> list[WorkflowStatus]:
        with self.database.reaching():
            return self._client.list_workflows(load_input=load_input, load_output=False, **filters)
