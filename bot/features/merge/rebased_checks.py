"""The checks that a PR had before the bot rebased it, and that its new head has yet to get."""

from collections.abc import Sequence
from datetime import timedelta

from bot.context import HostedContext
from bot.features.ci.ci_history import BaseHistory
from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import Triage
from bot.forge.records import PullRequest


def awaited_jobs(
    ctx: HostedContext, pull: PullRequest, ci: Triage, earlier_heads: Sequence[str], *, was_asked: bool
) -> tuple[CiJob, ...]:
    """Lists the old head's jobs that the new head lacks. `was_asked` is for the rebase of `merge -r`.

    A job may be gone for good, so most are awaited only for as long as CI may take to start. After `-r`,
    a push's workflow, or another service's check, is awaited until the deadline.
    """
    start_up = timedelta(minutes=ctx.config.ci.ciflow_wait_minutes)
    is_recent = ctx.now() - ctx.git.commit(pull.head).committed < start_up
    if not (is_recent or was_asked):
        return ()
    history = BaseHistory(ctx, always_fresh=None)
    each_head = ([job for job in history.jobs_on(head) if _recurs(job, pull)] for head in earlier_heads)
    present = {_key(job) for job in ci.jobs} | {_workflow(job) for job in ci.jobs}
    absent = [job for job in next(filter(None, each_head), []) if _key(job) not in present]
    finished = {_workflow(job) for job in ci.jobs if job.run and job.run.state != "pending"}

    def may_be_gone(job: CiJob) -> bool:
        return _workflow(job) in finished or (job.run is not None and job.run.event == "pull_request_target")

    return tuple(job for job in absent if is_recent or not may_be_gone(job))


def _workflow(job: CiJob) -> object:
    return (job.run.workflow_id, job.run.event) if job.run else None


def _key(job: CiJob) -> object:
    """What stands for the job on another head. Any job of its workflow does, for a run that had none."""
    return _workflow(job) if job.is_whole_run else (job.identity, _workflow(job))


def _recurs(job: CiJob, pull: PullRequest) -> bool:
    """Whether a push to the PR starts the job. A ciflow tag's runs are waited for by their label."""
    if job.is_own or job.is_on_hold or job.check.detail == "skipped":
        return False
    if job.run is None or job.run.event in ("pull_request", "pull_request_target"):
        return True
    return job.run.event == "push" and job.run.ref in (None, pull.branch)
