"""A check's event names a commit and, from a fork, no PR. This tells each PR whose head it is."""

from contextlib import suppress

from bot.context import HostedContext
from bot.core.errors import Invalid
from bot.core.events import CommitChecksChanged, PullChecksChanged
from bot.core.model import thread_lane
from bot.features.ci import ci_history
from bot.features.listener_registry import listening_to
from bot.pulls import watching


def listen(ctx: HostedContext, event: CommitChecksChanged) -> None:
    commit = event.sha
    ci_history.forget(ctx, commit)
    known = watching.pulls_at(ctx, commit)
    for number in _look_up(ctx, commit) if known is None else known:
        if not watching.may_matter(ctx, number) and not _comments_on_all(ctx):
            continue
        told = PullChecksChanged(number, commit)
        if ctx.queue:
            ctx.later(told, job_id=f"{ctx.request.id}#{number}", lane=thread_lane(ctx.name, number))
        else:
            for listener in listening_to(told.as_event()):
                listener.tell(ctx, told.as_event())


def _comments_on_all(ctx: HostedContext) -> bool:
    with ctx.mending() as mending, suppress(Invalid):
        return mending.config.ci.comment == "all"
    return False


def _look_up(ctx: HostedContext, commit: str) -> list[int]:
    """Finds the PRs whose head is a commit that the index does not know, and adds it there.

    GitHub links no PR to a fork's commit, so for those the list of PRs is read.
    """
    linked = ctx.forge.pulls_with_commit(commit)
    if numbers := [pull.number for pull in linked if pull.open and pull.head == commit]:
        watching.add_heads(ctx, ((commit, number) for number in numbers))
        return numbers
    trunk = ctx.tip(ctx.default_branch)
    if not (ctx.git.resolve(commit) and ctx.git.is_ancestor(commit, trunk)):
        watching.catch_up(ctx)
    watching.add_non_head(ctx, commit)
    return watching.pulls_at(ctx, commit) or []
