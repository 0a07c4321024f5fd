"""Wakes waiting merges for what happens outside their PRs, and on every sweep in case an event was lost."""

from bot.context import Context
from bot.core.model import Event, branch_lane
from bot.features.merge import automerge
from bot.features.merge.record import wake_later
from bot.features.merge.rules import depends_on
from bot.pulls.rules.timing import LABEL

_DEPENDENCY_CLOSED = "merge.dependency_closed"
EVENTS = {"sweep", "issues.closed", "issues.unlabeled", "pull_request.closed", _DEPENDENCY_CLOSED}


def listen(ctx: Context, event: Event) -> None:
    if ctx.queue is None:
        return
    if event.name == "pull_request.closed":
        _tell_every_repository(ctx, depends_on.PullName(ctx.name.lower(), event.number or 0))
    elif event.name == _DEPENDENCY_CLOSED:
        _wake_dependents(ctx, depends_on.PullName(**event.data))
    elif event.name == "sweep" or _lifts_the_block(ctx, event):
        _wake_all(ctx)


def _tell_every_repository(ctx: Context, closed: depends_on.PullName) -> None:
    event = Event(_DEPENDENCY_CLOSED, data={"repo": closed.repo, "number": closed.number})
    for repo in ctx.operator.repositories:
        lane = f"{branch_lane(repo)}:merge"
        ctx.later(event, job_id=f"{lane}-{ctx.request.id}", lane=lane, repo=repo)


def _wake_dependents(ctx: Context, closed: depends_on.PullName) -> None:
    bodies = {issue.number: issue.body for issue in ctx.hub.issues(label=LABEL) if issue.is_pull}
    bodies |= {pull.number: pull.body for pull in automerge.candidates(ctx)}
    for number, body in bodies.items():
        if closed in depends_on.dependencies(body, ctx.name):
            wake_later(ctx, number, ctx.request.id)


def _lifts_the_block(ctx: Context, event: Event) -> bool:
    labels = [event.data["label"]] if event.name == "issues.unlabeled" else event.data["labels"]
    return any(label and label.lower() == (ctx.config.merge.blocking_label or "").lower() for label in labels)


def _wake_all(ctx: Context) -> None:
    for issue in ctx.hub.issues(state="all", label=LABEL):
        if issue.is_pull:  # a closed PR needs one look, to end its wait
            wake_later(ctx, issue.number, ctx.request.id if issue.open else "closed")
    for pull in automerge.candidates(ctx):
        wake_later(ctx, pull.number, ctx.request.id)
