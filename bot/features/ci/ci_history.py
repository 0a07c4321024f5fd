"""What CI did on the commits of a base branch, for as few requests as can be."""

import threading
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from bot.context import HostedContext
from bot.core.errors import Rejected
from bot.features.ci.rules.attempts import CiJob, jobs_of
from bot.features.ci.rules.triage import JobOnBase
from bot.forge.records import Check, WorkflowRun

_KEPT_FOR = timedelta(minutes=10)


class _RecentJobs:
    """The jobs of the commits that this process has read lately.

    A failing PR is looked at on every burst of check events, and all PRs share the same few base commits.
    """

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], tuple[datetime, list[CiJob]]] = {}
        self._lock = threading.Lock()

    def get(self, repo: str, commit: str, now: datetime) -> list[CiJob] | None:
        entry = self._entries.get((repo.lower(), commit))
        return entry[1] if entry and now - entry[0] < _KEPT_FOR else None

    def put(self, repo: str, commit: str, now: datetime, jobs: list[CiJob]) -> None:
        with self._lock:
            self._entries = {key: entry for key, entry in self._entries.items() if now - entry[0] < _KEPT_FOR}
            self._entries[repo.lower(), commit] = now, jobs

    def forget(self, repo: str, commit: str) -> None:
        with self._lock:
            self._entries.pop((repo.lower(), commit), None)


def workflow_runs(ctx: HostedContext, commit: str) -> list[WorkflowRun] | None:
    """Lists a commit's workflow runs. None where Actions is off, or closed to the bot."""
    try:
        return ctx.forge.workflow_runs(commit)
    except Rejected as refusal:
        if refusal.status not in (403, 404):
            raise
        return None


def read_jobs(ctx: HostedContext, checks: Sequence[Check], runs: Sequence[WorkflowRun] | None) -> list[CiJob]:
    """Groups a commit's checks into jobs, less those of the workflow that relbot itself runs in."""
    own = ctx.services.own_workflow
    return [job for job in jobs_of(checks, runs or []) if not (job.run and job.run.path == own)]


def forget(ctx: HostedContext, commit: str) -> None:
    _recent(ctx).forget(ctx.name, commit)


def _recent(ctx: HostedContext) -> _RecentJobs:
    return ctx.shared(_RecentJobs, _RecentJobs)


class BaseHistory:
    """The jobs that ran on earlier commits, such as a base branch's.

    It asks about a commit only when a decision needs it. A person's command always gets a new look.
    """

    def __init__(self, ctx: HostedContext, always_fresh: str | None) -> None:
        self._ctx = ctx
        self._always_fresh = always_fresh
        self._seen: dict[str, list[CiJob]] = {}

    def jobs_on(self, commit: str) -> list[CiJob]:
        if commit not in self._seen:
            recalled = self._recall(commit)
            self._seen[commit] = self._read(commit) if recalled is None else recalled
        return self._seen[commit]

    def base_jobs(self, job: CiJob, commits: Sequence[str]) -> Iterator[JobOnBase]:
        for commit in commits:
            yield from (
                JobOnBase(commit, same) for same in self.jobs_on(commit) if same.identity == job.identity
            )

    def _recall(self, commit: str) -> list[CiJob] | None:
        if self._ctx.request.origin != "event" or commit == self._always_fresh:
            return None
        return _recent(self._ctx).get(self._ctx.name, commit, self._ctx.now())

    def _read(self, commit: str) -> list[CiJob]:
        ctx, now = self._ctx, self._ctx.now()
        checks = ctx.forge.checks(commit)
        runs = workflow_runs(ctx, commit) if any(check.kind == "run" for check in checks) else None
        jobs = read_jobs(ctx, checks, runs)
        _recent(ctx).put(ctx.name, commit, now, jobs)
        return jobs
