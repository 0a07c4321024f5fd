"""A check's event names a commit and, from a fork, no PR. This tells each PR whose head it is."""

from contextlib import suppress

from bot.context import HostedContext
from bot.core.errors import Invalid
from bot.core.events import BranchPushed, CommitChecksChanged, PullChecksChanged, PullOpened, SweepDue
from bot.core.model import OWN_PREFIX, thread_lane
from bot.features.ci import ci_history
from bot.features.listener_registry import listening_to
from bot.pulls import watching

_SETTING = "ci.comment"


def listen(ctx: HostedContext, event: CommitChecksChanged | PullOpened | BranchPushed | SweepDue) -> None:
    if isinstance(event, CommitChecksChanged):
        _tell_pulls(ctx, event.sha)
    elif isinstance(event, PullOpened):
        if not event.is_from(OWN_PREFIX):  # a new PR has no comment of the bot's, and no waiting merge
            watching.mark_examined(ctx, event.number)
    elif isinstance(event, SweepDue) or event.branch == ctx.default_branch:
        ctx.index.clear(ctx.name, _SETTING)  # the configuration may have changed


def _tell_pulls(ctx: HostedContext, commit: str) -> None:
    ci_history.forget(ctx, commit)
    known = watching.pulls_at(ctx, commit)
    for number in _look_up(ctx, commit) if known is None else known:
        if not (_comments_on_all(ctx) or watching.may_matter(ctx, number)):
            continue
        told = PullChecksChanged(number, commit)
        if ctx.queue:
            ctx.later(told, job_id=f"{ctx.request.id}#{number}", lane=thread_lane(ctx.name, number))
        else:
            for listener in listening_to(told.as_event()):
                listener.tell(ctx, told.as_event())


def _comments_on_all(ctx: HostedContext) -> bool:
    """Whether every PR gets a CI comment. The index keeps the answer, which spares each check a fetch."""
    only_some = f"not all, where the operator says {ctx.operator.ci.comment}"
    if only_some in ctx.index.members(ctx.name, _SETTING):
        return False
    with ctx.mending() as mending, suppress(Invalid):
        if mending.config.ci.comment == "all":
            return True
    ctx.index.add(ctx.name, [(_SETTING, only_some)])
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
