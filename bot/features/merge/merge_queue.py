"""Adds a PR to its base's merge queue, and takes it out again."""

from bot.context import HostedContext
from bot.core.errors import Refused, Rejected
from bot.features.merge.land import confirm_unchanged
from bot.features.merge.messages import merge_queue as say
from bot.features.merge.refusals import sort_refusal
from bot.forge.records import PullRequest, QueueState
from bot.pulls.messages.actions import DEFAULT_LOGIN


def enqueue(ctx: HostedContext, pull: PullRequest, state: QueueState, *, is_forced: bool = False) -> None:
    """Adds exactly the head that was judged, unless the PR is in the queue already."""
    if state.is_queued or state.is_merged:
        return
    if ctx.is_bot(DEFAULT_LOGIN):
        raise Refused(say.ACTIONS_TOKEN.format(base="The base"))
    confirm_unchanged(ctx, pull)
    try:
        ctx.forge.enqueue(state, pull.head)
    except Rejected as error:
        current = confirm_unchanged(ctx, pull)
        if not current.merged and not ctx.forge.queue_state(pull.number).is_queued:
            raise sort_refusal(error, current, is_forced=is_forced) from None


def dequeue(ctx: HostedContext, state: QueueState) -> None:
    """Takes a PR out of the queue, if it is there."""
    if state.is_queued:
        try:
            ctx.forge.dequeue(state)
        except Rejected:
            if ctx.forge.queue_state(state.number).is_queued:
                raise
