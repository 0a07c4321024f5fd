"""What jobs came to, kept for the status page and the metrics."""

import re
from dataclasses import asdict, replace
from datetime import timedelta

import sqlalchemy as sa

from bot.core.frozen import frozen
from bot.core.model import CommandComment, Event, Job, Outcome, Status
from bot.core.redact import redact
from bot.jobs import tables
from bot.jobs.database import Database

_LONGEST_TEXT = 400


@frozen
class JobRow:
    """A row of the status page. `summary` is Markdown."""

    id: str
    at: float
    repo: str
    number: int | None
    requester: str | None
    command: str
    status: str
    summary: str
    seconds: float | None = None
    asked_url: str | None = None
    result_url: str | None = None

    @classmethod
    def of(cls, job: Job, at: float, status: str, message: str) -> "JobRow":
        work = job.work
        summary = _storable(message.strip().partition("\n")[0])
        if isinstance(work, Event):
            return cls(job.id, at, job.repo, work.number, work.sender, work.name, status, summary)
        command = "\n".join(_storable(line.text) for line in work.lines)
        return cls(job.id, at, job.repo, work.number, work.author, command, status, summary, None, work.url)


@frozen
class JobTotal:
    kind: str
    status: str
    runs: int
    seconds: float


@frozen
class DependencyRow:
    """What the newest check found. `result` is a Finding's."""

    repo: str
    name: str
    result: str
    reason: str
    at: float


class JobHistory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, job: Job, outcome: Outcome, seconds: float) -> None:
        with self._database.transaction() as connection:
            self._count(connection, job, outcome.status, seconds)
            # Most events find nothing to do, and would bury what people asked for.
            if isinstance(job.work, CommandComment) or outcome.status != Status.UNCHANGED:
                self._add_entry(connection, job, outcome, seconds)
            if outcome.findings and (checked := _checked(job)) is not None:
                self._keep_findings(connection, job.repo, outcome, everything=not checked)

    def record_outage(self, job: Job, seconds: float) -> None:
        with self._database.transaction() as connection:
            self._count(connection, job, "outage", seconds)

    def recent(self, most: int) -> list[JobRow]:
        newest = tables.history.select().order_by(tables.history.c.at.desc()).limit(most)
        with self._database.transaction() as connection:
            return [JobRow(**row) for row in connection.execute(newest).mappings()]

    def totals(self) -> list[JobTotal]:
        with self._database.transaction() as connection:
            return [JobTotal(**row) for row in connection.execute(tables.totals.select()).mappings()]

    def dependencies(self) -> list[DependencyRow]:
        by_name = tables.dependencies.select().order_by(tables.dependencies.c.name)
        with self._database.transaction() as connection:
            return [DependencyRow(**row) for row in connection.execute(by_name).mappings()]

    def prune(self, older_than: timedelta) -> None:
        before = self._database.now - older_than.total_seconds()
        with self._database.transaction() as connection:
            connection.execute(tables.history.delete().where(tables.history.c.at < before))

    def _count(self, connection: sa.Connection, job: Job, status: str, seconds: float) -> None:
        totals = tables.totals
        kind = job.work.name if isinstance(job.work, Event) else "command"
        first = self._database.insert(totals).values(kind=kind, status=str(status), runs=1, seconds=seconds)
        more = {"runs": totals.c.runs + 1, "seconds": totals.c.seconds + seconds}
        connection.execute(first.on_conflict_do_update(index_elements=["kind", "status"], set_=more))

    def _add_entry(self, connection: sa.Connection, job: Job, outcome: Outcome, seconds: float) -> None:
        url = next((change.url for change in outcome.changes if change.url), None)
        entry = replace(
            JobRow.of(job, 0, str(outcome.status), outcome.message), seconds=seconds, result_url=url
        )
        insert = self._database.insert(tables.history).values(asdict(entry) | {"at": self._database.now})
        connection.execute(insert.on_conflict_do_nothing())

    def _keep_findings(
        self, connection: sa.Connection, repo: str, outcome: Outcome, everything: bool
    ) -> None:
        table = tables.dependencies
        if everything:
            connection.execute(table.delete().where(table.c.repo == repo))
        for finding in outcome.findings:
            found = {"result": finding.result, "reason": _storable(finding.reason), "at": self._database.now}
            insert = self._database.insert(table).values(repo=repo, name=finding.rule, **found)
            connection.execute(insert.on_conflict_do_update(index_elements=["repo", "name"], set_=found))


def _checked(job: Job) -> list[str] | None:
    """The arguments of a check, none meaning every dependency; None if the job is anything else."""
    if isinstance(job.work, Event):
        return [] if job.work.name == "schedule" else None
    commands = [line.text.lower().split() for line in job.work.lines]
    if all(words[:1] == ["check"] for words in commands):
        return [word for words in commands for word in words[1:]]
    return None


def _storable(text: str) -> str:
    """Redacts and clips text for the database. PostgreSQL refuses NUL, and UTF-8 has no lone surrogates."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", redact(text))[:_LONGEST_TEXT]
