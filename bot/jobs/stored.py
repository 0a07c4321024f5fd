"""A job as JSON. What one release stores, every later one must open: add fields with defaults only."""

import json
from dataclasses import asdict
from typing import Any

from bot.core.errors import Failed
from bot.core.frozen import frozen
from bot.core.model import CommandComment, Event, Job
from bot.core.stored import read

VERSION = 1


@frozen
class Attempt:
    """One go at a job. An outage ends it and queues the next."""

    job: Job
    number: int = 1
    failing_since: float | None = None
    outage: str = ""

    @property
    def id(self) -> str:
        return self.job.id if self.number == 1 else f"{self.job.id}~{self.number}"


def dump(attempt: Attempt) -> dict[str, Any]:
    job = attempt.job
    stored = {
        "version": VERSION,
        "id": job.id,
        "repo": job.repo,
        "lane": job.lane,
        "last_try": job.last_try,
        "event" if isinstance(job.work, Event) else "comment": asdict(job.work),
        "attempt": attempt.number,
        "failing_since": attempt.failing_since,
        "outage": attempt.outage,
    }
    # A payload's JSON can spell a lone surrogate, which no database will take.
    return dict(json.loads(json.dumps(stored, ensure_ascii=False).encode(errors="replace")))


@frozen
class _Header:
    """What every format has."""

    version: int
    id: str


@frozen
class _StoredJob:
    id: str
    repo: str
    lane: str
    last_try: bool
    attempt: int
    failing_since: float | None
    outage: str
    event: Event | None = None
    comment: CommandComment | None = None


def load(content: dict[str, Any]) -> Attempt:
    header = read(_Header, content)
    if header.version > VERSION:
        raise Failed(f"Job {header.id} was stored by a newer relbot. Upgrade the workers first.")
    stored = read(_StoredJob, content)
    if (work := stored.event or stored.comment) is None:
        raise Failed(f"Job {header.id} holds neither an event nor a comment.")
    job = Job(stored.id, stored.repo, stored.lane, work, last_try=stored.last_try)
    return Attempt(job, stored.attempt, stored.failing_since, stored.outage)
