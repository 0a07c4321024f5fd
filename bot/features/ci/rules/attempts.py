"""Groups what CI reported on one commit into jobs, each with its attempts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.model import OWN_PREFIX
from bot.forge.records import Check, WorkflowRun

_CUT_SHORT = ("cancelled", "stale", "action_required")


@dataclass(frozen=True)
class CiJob:
    """A check's attempts on one commit, oldest first. Two workflows may each have a job of one name."""

    attempts: tuple[Check, ...]
    run: WorkflowRun | None = None  # of the newest attempt; None outside GitHub Actions
    is_whole_run: bool = False  # it stands for a workflow run that its jobs do not account for

    @property
    def check(self) -> Check:
        """The newest attempt, which alone decides the job's state."""
        return self.attempts[-1]

    @property
    def name(self) -> str:
        """The job's name, as branch protection knows it."""
        return self.check.name

    @property
    def full_name(self) -> str:
        return f"{self.run.name} / {self.name}" if self.run and not self.is_whole_run else self.name

    @property
    def identity(self) -> tuple[str, str | None, str]:
        """A key that is equal for the same job on another commit."""
        return _identity(self.check, self.run)

    @property
    def is_own(self) -> bool:
        """Whether it is one of the bot's verdicts, rather than CI."""
        return self.check.kind == "status" and self.name.startswith(OWN_PREFIX)

    def matches(self, glob: str) -> bool:
        """Whether the job's name fits a glob. Only `*` is special: job names are full of brackets."""
        pattern = ".*".join(map(re.escape, glob.split("*")))
        return any(re.fullmatch(pattern, name, re.IGNORECASE) for name in (self.name, self.full_name))


def truly_failed(check: Check) -> bool:
    """Whether it ran and failed, as opposed to being stopped."""
    return check.state == "failed" and check.detail not in _CUT_SHORT


def truly_passed(check: Check) -> bool:
    return check.state == "passed" and check.detail != "skipped"


def jobs_of(checks: Sequence[Check], runs: Sequence[WorkflowRun]) -> list[CiJob]:
    newest_runs = {run.name: run for run in sorted(runs, key=lambda run: run.id)}
    superseded = {run.suite for run in runs if newest_runs[run.name] is not run}
    by_suite = {run.suite: run for run in runs if run.suite is not None}
    grouped: dict[object, list[Check]] = defaultdict(list)
    for check in sorted(checks, key=lambda check: check.id):
        run = by_suite.get(check.suite) if check.suite is not None else None
        if not (run and check.detail == "cancelled" and run.suite in superseded):
            grouped[_identity(check, run)].append(check)
    jobs = [CiJob(tuple(group), by_suite.get(group[-1].suite or -1)) for group in grouped.values()]
    whole = (_whole_run(run, jobs) for run in newest_runs.values())
    return sorted([*jobs, *filter(None, whole)], key=lambda job: job.full_name.lower())


def _identity(check: Check, run: WorkflowRun | None) -> tuple[str, str | None, str]:
    owner = run.name if run else check.author if check.kind == "run" else None
    return check.kind, owner, check.name


def _whole_run(run: WorkflowRun, jobs: Sequence[CiJob]) -> CiJob | None:
    """A job that stands for a workflow run, where its own jobs do not show its state.

    A run has no checks while it awaits approval or if it cannot start, and none pending between stages.
    """
    states = {job.check.state for job in jobs if job.run is run}
    state = "pending" if run.detail == "action_required" else run.state
    if state == "passed" or state in states or (state == "failed" and states):
        return None
    check = Check("run", run.id, run.name, state, run.detail, run.url, "", run.created_at, run.suite)
    return CiJob((check,), run, is_whole_run=True)
