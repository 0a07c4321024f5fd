"""A check's event names a commit and, from a fork, no PR. This tells each PR whose head it is."""

from datetime import timedelta

from bot.context import HostedContext
from bot.core.events import CommitChecksChanged, PullChecksChanged
from bot.core.model import thread_lane
from bot.features.ci import ci_history
from bot.features.listener_registry import listening_to
from bot.forge.records import PullRequest

_LATELY = timedelta(days=1)


def listen(ctx: HostedContext, event: CommitChecksChanged) -> None:
    commit = event.sha
    ci_history.forget(ctx, commit)
    for number in _pulls_at(ctx, commit):
        told = PullChecksChanged(number, commit)
        if ctx.queue:
            ctx.later(told, job_id=f"{ctx.request.id}#{number}", lane=thread_lane(ctx.name, number))
        else:
            for listener in listening_to(told.as_event()):
                listener.tell(ctx, told.as_event())


def _pulls_at(ctx: HostedContext, commit: str) -> list[int]:
    """Finds the open PRs whose head is this commit.

    GitHub links no PR to a fork's commit. Listing them all is dear, so that comes last.
    """

    def among(pulls: list[PullRequest]) -> list[int]:
        return [pull.number for pull in pulls if pull.open and pull.head == commit]

    if linked := among(ctx.forge.pulls_with_commit(commit)):
        return linked
    trunk = ctx.tip(ctx.default_branch)
    if ctx.git.resolve(commit) and ctx.git.is_ancestor(commit, trunk):
        return []
    return among(ctx.forge.open_pulls(updated_since=ctx.now() - _LATELY)) or among(ctx.forge.open_pulls())
