"""A check's event names a commit and, from a fork, no PR. This tells each PR whose head it is."""

from bot.context import Context
from bot.forge.records import PullRequest
from bot.model import Event, thread_lane
from bot.workflows import ci_history

EVENTS = {"checks.changed"}


def listen(ctx: Context, event: Event) -> None:
    commit = str(event.sha)
    ci_history.forget(ctx, commit)
    for pull in _candidates(ctx, commit):
        if pull.open and pull.head == commit:
            ctx.later(
                Event("pull.checks", pull.number, sha=commit),
                job_id=f"{ctx.request.id}#{pull.number}",
                lane=thread_lane(ctx.name, pull.number),
            )


def _candidates(ctx: Context, commit: str) -> list[PullRequest]:
    """GitHub may know no PR for a fork's commit. Listing them all is dear, so it is the last resort."""
    known = ctx.hub.pulls_with_commit(commit)
    if any(pull.open and pull.head == commit for pull in known):
        return known
    trunk = ctx.tip(ctx.default_branch)
    is_on_trunk = ctx.git.resolve(commit) and ctx.git.is_ancestor(commit, trunk)
    return [] if is_on_trunk else ctx.hub.open_pulls()
