"""Wakes waiting merges for what happens outside their PRs, and on every sweep in case an event was lost."""

from dataclasses import field

from bot.context import HostedContext
from bot.core.events import IssueClosed, IssueEvent, IssueUnlabeled, PullClosed, SweepDue, TypedEvent
from bot.core.frozen import frozen
from bot.core.model import branch_lane
from bot.core.stored import stored_as
from bot.features.merge import automerge
from bot.features.merge.dependencies import dependent_repositories
from bot.features.merge.record import wake_later
from bot.features.merge.rules import depends_on
from bot.pulls.rules.timing import LABEL


@frozen
class DependencyClosed(TypedEvent):
    """A PR that others may name in `Depends-On` was closed, in any of the repositories."""

    NAME = "merge.dependency_closed"
    pull: depends_on.PullName = field(metadata=stored_as("data"))


def listen(
    ctx: HostedContext, event: SweepDue | IssueClosed | IssueUnlabeled | PullClosed | DependencyClosed
) -> None:
    if ctx.queue is None:
        return
    if isinstance(event, PullClosed):
        _tell_dependents(ctx, depends_on.PullName(ctx.name.lower(), event.number))
    elif isinstance(event, DependencyClosed):
        _wake_dependents(ctx, event.pull)
    elif isinstance(event, SweepDue) or _lifts_the_block(ctx, event):
        _wake_all(ctx)


def _tell_dependents(ctx: HostedContext, closed: depends_on.PullName) -> None:
    event = DependencyClosed(closed)
    for repo in filter(None, map(ctx.operator.repository, sorted(dependent_repositories(ctx, closed)))):
        lane = f"{branch_lane(repo)}:merge"
        ctx.later(event, job_id=f"{lane}-{ctx.request.id}", lane=lane, repo=repo)


def _wake_dependents(ctx: HostedContext, closed: depends_on.PullName) -> None:
    bodies = {issue.number: issue.body for issue in ctx.forge.issues(label=LABEL) if issue.is_pull}
    bodies |= {pull.number: pull.body for pull in automerge.candidates(ctx)}
    for number, body in bodies.items():
        if closed in depends_on.dependencies(body, ctx.name):
            wake_later(ctx, number, ctx.request.id)


def _lifts_the_block(ctx: HostedContext, event: IssueEvent) -> bool:
    labels = [event.label] if isinstance(event, IssueUnlabeled) else event.labels
    return any(label and label.lower() == (ctx.config.merge.blocking_label or "").lower() for label in labels)


def _wake_all(ctx: HostedContext) -> None:
    for issue in ctx.forge.issues(state="all", label=LABEL):
        if issue.is_pull:  # a closed PR needs one look, to end its wait
            wake_later(ctx, issue.number, ctx.request.id if issue.open else "closed")
    for pull in automerge.candidates(ctx):
        wake_later(ctx, pull.number, ctx.request.id)
