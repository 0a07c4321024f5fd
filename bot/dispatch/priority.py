"""Decides which jobs wait when GitHub's hourly budget runs low, and merges those that wait for one thing."""

from datetime import datetime, timedelta
from enum import Enum

from bot.context import HostedContext
from bot.core.errors import Outage
from bot.core.events import CommitChecksChanged, PullChecksChanged
from bot.core.model import Budget, CommandComment, Event, Job
from bot.features.ci.ci_report import CiLookDue
from bot.features.merge.record import MergeWake
from bot.pulls import watching

_ORDERED = {"merge.ordered"}  # events that carry out a person's command
# These carry no news of their own: whichever runs last sees all that the others would have.
_LOOKS = {CommitChecksChanged.NAME, PullChecksChanged.NAME, MergeWake.NAME, CiLookDue.NAME}
_LONGEST_DELAY = timedelta(hours=2)


class Priority(Enum):
    """Each value is the share of the budget that such a job leaves to those before it."""

    REVERT = 0
    COMMAND = 0.02
    BACKGROUND = Budget.LOW


def yield_if_low(ctx: HostedContext, job: Job) -> None:
    """Raises Outage if what is left of the budget is kept for more urgent jobs."""
    budget = ctx.services.budget(job.repo)
    if budget is None or not budget.is_low:
        return
    wait = budget.resets_at - ctx.now().timestamp()
    if wait > 0 and budget.remaining < budget.limit * _priority(ctx, job.work).value:
        raise Outage(
            f"Only {budget.remaining} of the {budget.limit} requests in GitHub's hourly rate limit are left, "
            "and they are kept for more urgent work.",
            wait + 1,
        )


def _priority(ctx: HostedContext, work: CommandComment | Event) -> Priority:
    if work.number and watching.is_revert(ctx, work.number):
        return Priority.REVERT
    if isinstance(work, CommandComment):
        return Priority.REVERT if any(line.word == "revert" for line in work.lines) else Priority.COMMAND
    if work.name == CommitChecksChanged.NAME and watching.pulls_at(ctx, work.sha or "") is not None:
        return Priority.REVERT  # it costs nothing, and the PR that it tells may be a revert
    return Priority.COMMAND if work.name in _ORDERED else Priority.BACKGROUND


def begin(ctx: HostedContext, job: Job) -> None:
    """Notes that a job no longer waits, so that later ones cannot leave their look to it."""
    if (topic := _topic(job)) and job.id in _delayed(ctx, topic):
        ctx.index.clear(ctx.name, topic)


def merge_with_delayed(ctx: HostedContext, job: Job) -> bool:
    """Whether a job that must wait can be dropped, because another waits already to take the same look.

    If not, it becomes that other job. Jobs with one topic share a lane, so no two of them run at once.
    """
    if not (topic := _topic(job)):
        return False
    others = (since for job_id, since in _delayed(ctx, topic).items() if job_id != job.id)
    if any(ctx.now() - since < _LONGEST_DELAY for since in others):
        return True
    ctx.index.clear(ctx.name, topic)
    ctx.index.add(ctx.name, [(topic, f"{ctx.now().isoformat()} {job.id}")])
    return False


def _topic(job: Job) -> str | None:
    work = job.work
    if isinstance(work, Event) and work.name in _LOOKS:
        return f"delayed {work.name} {work.number} {work.sha}"
    return None


def _delayed(ctx: HostedContext, topic: str) -> dict[str, datetime]:
    """Since when each job has waited, by its id."""
    entries = (member.partition(" ") for member in ctx.index.members(ctx.name, topic))
    return {job_id: datetime.fromisoformat(since) for since, _, job_id in entries}
