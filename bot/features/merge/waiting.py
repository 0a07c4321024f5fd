"""Looks again at a waiting merge. Whatever woke it, only the PR's present state decides."""

from dataclasses import replace
from datetime import datetime, timedelta

from bot.context import HostedContext
from bot.core.errors import Moved, Outage, Refused, RelbotError
from bot.features.ci.rules.triage import Triage
from bot.features.ci.triage import earlier_triage
from bot.features.merge.gather import gather
from bot.features.merge.land import land, require_role
from bot.features.merge.merge_queue import enqueue
from bot.features.merge.messages import conditions
from bot.features.merge.messages import merge_queue as of_queue
from bot.features.merge.messages import progress as say
from bot.features.merge.record import MergeRecord, wake_later
from bot.features.merge.refusals import NotYet, QueueRequired
from bot.features.merge.rules.decision import Decision, decide
from bot.features.merge.rules.facts import BlockReason, Waivers
from bot.features.merge.rules.requests import AUTOMERGE, MergeRequest, WaitingMerge
from bot.forge.records import PullRequest
from bot.pulls.rules.timing import Interruption
from bot.pulls.sticky import Sticky

_MERGED = {"merge", "merged", "already_merged"}  # reasons for leaving a merge queue
_UNKNOWN_TO_QUEUES = {BlockReason.DEPENDENCY_OPEN, BlockReason.BLOCKING_ISSUE}
_PATIENCE = timedelta(minutes=10)


def advance(ctx: HostedContext, pull: PullRequest, record: MergeRecord) -> None:
    if (wait := record.waiting) is None:
        record.tidy()
        return
    try:
        ending = cut_short(ctx, pull, record, wait) or _conclude(ctx, pull, record, wait)
    except Outage:
        raise
    except Moved as race:
        ending = say.cancelled(str(race))
    except RelbotError as error:
        ending = say.failed(str(error))
    if ending:
        record.end(record.waiting or wait, ending)


def cut_short(ctx: HostedContext, pull: PullRequest, record: MergeRecord, wait: WaitingMerge) -> str | None:
    """The ending, if the PR is no longer the one that was asked for."""
    if pull.merged:
        return of_queue.merged(pull) if wait.is_enqueued else say.has_been_merged(pull)
    is_rebasing = wait.rebasing_onto is not None or pull.head == wait.rebased_from
    signs = {
        Interruption.CLOSED: not pull.open,
        Interruption.NEW_BASE: pull.base != wait.base,
        Interruption.PUSH: pull.head != wait.head and not is_rebasing,
    }
    found = [kind for kind, applies in signs.items() if applies] or record.interruptions[wait.interruptions :]
    return say.interrupted(found[0], wait, pull, ctx.command_prefix) if found else None


def judge(
    ctx: HostedContext, pull: PullRequest, wait: WaitingMerge, known_ci: Triage | None = None
) -> Decision:
    is_forced = bool(wait.request.force)
    facts = gather(ctx, pull, with_ci=not is_forced, after_rebase=bool(wait.rebased_from), known_ci=known_ci)
    return decide(
        facts,
        Waivers(is_forced, wait.ignored, 0 if wait.request.is_automerge else ctx.config.merge.max_excused),
    )


def _conclude(ctx: HostedContext, pull: PullRequest, record: MergeRecord, wait: WaitingMerge) -> str | None:
    is_late = ctx.now() >= datetime.fromisoformat(wait.deadline)
    if wait.rebasing_onto or pull.head != wait.head:  # GitHub shows a push a moment after it takes it
        return say.expired(wait, None, ctx.command_prefix) if is_late else None
    queue = ctx.forge.queue_state(pull.number) if wait.is_enqueued else None
    has_left = bool(queue and not queue.is_queued and queue.last_removal != wait.enqueued_after)
    if queue and (queue.is_merged or (has_left and queue.reason in _MERGED)):
        current = ctx.forge.pull(pull.number) or pull
        if current.merged or not is_late:  # GitHub shows the removal a moment before the merge
            return of_queue.merged(current) if current.merged else None
    known_ci = earlier_triage(ctx, pull)
    decision = judge(ctx, pull, wait, known_ci)
    if known_ci and (decision.is_ready or decision.is_refused):  # only waiting may rest on an earlier look
        decision = judge(ctx, pull, wait)
    if is_late:
        return say.expired(wait, decision, ctx.command_prefix)
    # A queue waits for checks, but knows nothing of the bot's other reasons to wait.
    is_held_up = bool(queue and queue.is_queued) and any(
        each.why in _UNKNOWN_TO_QUEUES for each in decision.unmet
    )
    if decision.is_refused or is_held_up:
        return say.failed(conditions.unmet(decision, ctx.command_prefix))
    if queue and has_left:
        return of_queue.removed(pull, queue.reason, ctx.command_prefix)
    if not decision.is_ready or (queue and queue.is_queued):
        return None
    require_role(ctx, wait.request)
    try:
        return land(ctx, decision, None if wait.request.is_automerge else wait.request)
    except (QueueRequired, NotYet) as put_off:
        wait_for_github(ctx, pull, record, wait, put_off)
    return None


def wait_for_github(
    ctx: HostedContext,
    pull: PullRequest,
    record: MergeRecord,
    wait: WaitingMerge,
    put_off: QueueRequired | NotYet,
) -> tuple[WaitingMerge, str | None]:
    """Enqueues a ready PR, or plans another try. Returns the wait, and GitHub's cause for any delay."""
    if isinstance(put_off, QueueRequired):
        state = ctx.forge.queue_state(pull.number)
        wait = replace(wait, enqueued_after=state.last_removal)
        record.save(wait)
        try:
            enqueue(ctx, pull, state, is_forced=bool(wait.request.force))
        except NotYet as refusal:
            put_off = refusal
        else:
            return wait, None
    now = ctx.now()
    wait = replace(wait, deferred_at=wait.deferred_at or now.isoformat(timespec="seconds"))
    is_recent = now - datetime.fromisoformat(str(wait.deferred_at)) < _PATIENCE
    if put_off.is_vague and not is_recent:
        raise Refused(str(put_off))
    record.save(wait)
    pause = 30 if is_recent else 600
    wake_later(ctx, pull.number, f"not-yet-{pause}-{now.timestamp() // pause:.0f}", pause)
    return wait, str(put_off)


def enqueue_unasked(ctx: HostedContext, pull: PullRequest) -> None:
    """Adds an automerge to the merge queue, and follows it as if someone had asked."""
    if ctx.queue is None:
        notice, news = Sticky(ctx, pull.number, "automerge"), of_queue.added_unfollowed(pull)
        if not (notice.comment and news in notice.comment.body):  # the queue has had this head once
            enqueue(ctx, pull, ctx.forge.queue_state(pull.number))
            notice.show(news)
        return
    record = MergeRecord(ctx, pull)
    if record.waiting:
        return
    wait = record.new_wait(MergeRequest(AUTOMERGE + pull.head[:12], None, ctx.now().isoformat()))
    try:
        wait_for_github(ctx, pull, record, wait, QueueRequired())
    except Refused as refusal:
        record.end(record.stored or wait, say.automerge_refused(str(refusal)))
