"""A job as JSON. What one release stores, every later one must open: add fields with defaults only."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

from bot.core.errors import Failed
from bot.core.model import CommandComment, CommandLine, Event, Job

VERSION = 1


@dataclass(frozen=True)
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


def load(stored: dict[str, Any]) -> Attempt:
    if stored["version"] > VERSION:
        raise Failed(f"Job {stored['id']} was stored by a newer relbot. Upgrade the workers first.")
    work: CommandComment | Event
    if "event" in stored:
        work = Event(**_known(Event, stored["event"]))
    else:
        lines = tuple(CommandLine(**_known(CommandLine, line)) for line in stored["comment"]["lines"])
        work = CommandComment(**_known(CommandComment, stored["comment"] | {"lines": lines}))
    job = Job(stored["id"], stored["repo"], stored["lane"], work, last_try=stored["last_try"])
    return Attempt(job, stored["attempt"], stored["failing_since"], stored["outage"])


def _known(shape: type[CommandComment | CommandLine | Event], values: dict[str, Any]) -> dict[str, Any]:
    """Drops fields that a newer release added, so that old and new can run side by side in an upgrade."""
    return {field.name: values[field.name] for field in fields(shape) if field.name in values}
