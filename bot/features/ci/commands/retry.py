"""The `retry` command."""

import click

from bot.context import HostedContext
from bot.core.errors import Refused
from bot.core.model import Outcome, Status
from bot.features.ci.ci_history import read_jobs, workflow_runs
from bot.features.ci.messages import retry as say
from bot.features.ci.rerun import by_run, rerun
from bot.features.ci.rules.attempts import CiJob
from bot.grammar import command
from bot.pulls.named_pull import named_pull


@command(examples=["retry"], writes=True)
@click.argument("typed", metavar="[PR]", required=False)
def retry(ctx: HostedContext, typed: str | None) -> Outcome:
    """Run the failed GitHub Actions jobs of this PR's head again.

    In a terminal, name the PR.
    """
    pull = named_pull(ctx, "retry", typed)
    if not pull.open:
        raise Refused(say.closed(pull.number))
    runs = workflow_runs(ctx, pull.head)
    jobs = [job for job in read_jobs(ctx, ctx.forge.checks(pull.head), runs) if not job.is_own]
    failed = [job for job in jobs if job.check.state == "failed"]
    if not failed:
        pending = sum(job.check.state == "pending" for job in jobs)
        return Outcome(Status.UNCHANGED, say.nothing_failed(pull.head, pending))
    started: list[CiJob] = []
    notes = []
    for run, of_run in by_run(failed).items():
        if run.state == "pending":
            notes.append(say.still_running(run, of_run))
        elif not ctx.dry_run and (refusal := rerun(ctx, run)):
            notes.append(say.refused(run, refusal))
        else:
            started += of_run
    if elsewhere := [job for job in failed if job.run is None]:
        notes.append(say.out_of_reach(elsewhere, sees_actions=runs is not None))
    status = Status.REFUSED if not started else Status.PLANNED if ctx.dry_run else Status.DONE
    return Outcome(status, say.retried(pull.head, started, notes, ctx.dry_run))
