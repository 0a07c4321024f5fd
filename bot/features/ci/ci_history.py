"""What CI did on the commits of a base branch, for as few requests as can be."""

import threading
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from bot.context import Context
from bot.core.errors import Rejected
from bot.features.ci.rules.attempts import CiJob, jobs_of
from bot.features.ci.rules.triage import JobOnBase
from bot.forge.records import WorkflowRun

_KEPT_FOR = timedelta(minutes=10)
_Key = tuple[Path, str, str]

# A failing PR is looked at on every burst of check events, and all PRs share the same few base commits.
_remembered: dict[_Key, tuple[datetime, list[CiJob]]] = {}
_lock = threading.Lock()


def workflow_runs(ctx: Context, commit: str) -> list[WorkflowRun] | None:
    """None where Actions is off, or closed to the bot."""
    try:
        return ctx.hub.workflow_runs(commit)
    except Rejected as refusal:
        if refusal.status not in (403, 404):
            raise
        return None


def forget(ctx: Context, commit: str) -> None:
    with _lock:
        _remembered.pop(_key(ctx, commit), None)


def _key(ctx: Context, commit: str) -> _Key:
    return ctx.data_dir, ctx.name.lower(), commit


class BaseHistory:
    """Asks about a commit only when a decision needs it. A person's command always gets a new look."""

    def __init__(self, ctx: Context, always_fresh: str | None) -> None:
        self._ctx = ctx
        self._always_fresh = always_fresh
        self._seen: dict[str, list[CiJob]] = {}

    def base_jobs(self, job: CiJob, commits: Sequence[str]) -> Iterator[JobOnBase]:
        for commit in commits:
            if commit not in self._seen:
                recalled = self._recall(commit)
                self._seen[commit] = self._read(commit) if recalled is None else recalled
            yield from (
                JobOnBase(commit, same) for same in self._seen[commit] if same.identity == job.identity
            )

    def _recall(self, commit: str) -> list[CiJob] | None:
        if self._ctx.request.origin != "event" or commit == self._always_fresh:
            return None
        entry = _remembered.get(_key(self._ctx, commit))
        return entry[1] if entry and self._ctx.now() - entry[0] < _KEPT_FOR else None

    def _read(self, commit: str) -> list[CiJob]:
        ctx, now = self._ctx, self._ctx.now()
        checks = ctx.hub.checks(commit)
        runs = workflow_runs(ctx, commit) if any(check.kind == "run" for check in checks) else None
        jobs = jobs_of(checks, runs or [])
        with _lock:
            for key in [key for key, (read_at, _) in _remembered.items() if now - read_at >= _KEPT_FOR]:
                del _remembered[key]
            _remembered[_key(ctx, commit)] = now, jobs
        return jobs
