"""Runs failed GitHub Actions jobs again."""

from collections.abc import Iterable, Sequence

from bot.context import HostedContext
from bot.core.errors import Rejected
from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import FailureClass, Triage
from bot.forge.records import WorkflowRun


def by_run(jobs: Iterable[CiJob]) -> dict[WorkflowRun, list[CiJob]]:
    grouped: dict[WorkflowRun, list[CiJob]] = {}
    for job in jobs:
        if job.run:
            grouped.setdefault(job.run, []).append(job)
    return grouped


def rerun(ctx: HostedContext, run: WorkflowRun, only: CiJob | None = None) -> str | None:
    """Re-runs all of the run's failed jobs, or one. Returns GitHub's reason if it refuses."""
    try:
        if only:
            ctx.forge.rerun_job(only.check.id)
        else:
            ctx.forge.rerun_failed_jobs(run.id)
    except Rejected as refusal:
        return str(refusal)
    return None


def rerun_flaky_once(ctx: HostedContext, found: Triage) -> bool:
    """Re-runs the flaky jobs that have failed only once.

    A job's own attempts show whether it has had its turn, so nothing is stored. True if any started.
    """
    first_failures = (
        failure.job for failure in found.of_class(FailureClass.FLAKY) if len(failure.job.attempts) == 1
    )
    failed = by_run(failure.job for failure in found.failures)
    refusals = [
        rerun(ctx, run, _single(flaky, failed[run]))
        for run, flaky in by_run(first_failures).items()
        if run.state != "pending"
    ]
    return None in refusals


def _single(flaky: Sequence[CiJob], failed: Sequence[CiJob]) -> CiJob | None:
    """The one job to re-run, or None for all.

    GitHub re-runs all of a run's failures or one, and then refuses until the run is over.
    """
    return None if len(flaky) == len(failed) else flaky[0]
