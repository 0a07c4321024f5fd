"""Carries out a `merge` command: merges, starts to wait, or says why not."""

from dataclasses import field, replace
from datetime import datetime

from bot.context import HostedContext
from bot.core.errors import Invalid, Outage, Refused, RelbotError
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.markdown import paragraphs
from bot.core.model import Outcome, Status, thread_lane
from bot.core.stored import stored_as
from bot.features.merge.ci_labels import add_labels, as_labelled
from bot.features.merge.gather import gather
from bot.features.merge.land import land
from bot.features.merge.landed import landed_in
from bot.features.merge.merge_queue import dequeue, enqueue
from bot.features.merge.messages import conditions
from bot.features.merge.messages import merge_queue as of_queue
from bot.features.merge.messages import progress as say
from bot.features.merge.record import MergeRecord, wake_later
from bot.features.merge.refusals import NotYet, QueueRequired
from bot.features.merge.rules.decision import Decision, decide
from bot.features.merge.rules.facts import Waivers
from bot.features.merge.rules.requests import MergeRequest, WaitingMerge
from bot.features.merge.waiting import advance, cut_short, judge, wait_for_github
from bot.features.rebase.rebase import default_target, rebase, rebased_by_this_job, rebased_from
from bot.forge.records import PullRequest
from bot.pulls.pull_heads import fetch_head
from bot.pulls.rules import timing
from bot.pulls.rules.timing import LABEL, Interruption


@frozen
class MergeHandedOver(TypedEvent):
    """A `merge` command was read outside its PR's lane."""

    NAME = "merge.ordered"
    number: int
    merge_request: MergeRequest = field(metadata=stored_as("data"))


def hand_over(ctx: HostedContext, pull: PullRequest, merge_request: MergeRequest) -> Outcome:
    """Queues a request in its PR's lane, where no other job can be deciding the same merge."""
    event = MergeHandedOver(pull.number, merge_request)
    ctx.later(event, job_id=f"{event.NAME}-{merge_request.id}", lane=thread_lane(ctx.name, pull.number))
    return Outcome(Status.WAITING, say.handed_over(pull))


def carry_out(ctx: HostedContext, pull: PullRequest, merge_request: MergeRequest) -> Outcome:
    """Carries out a merge request. In the service, call it only from the PR's own lane."""
    record = MergeRecord(ctx, pull)
    if merge_request.cancel:
        return _cancel(ctx, pull, record, merge_request)
    stored = record.stored
    if stored and merge_request.id == stored.request.id:
        return _resume(ctx, pull, record, stored)
    if merge_request.swept and pull.open:
        raise Refused(say.swept(ctx.command_prefix))
    if ctx.queue and record.waiting and not ctx.dry_run:
        advance(ctx, pull, record)
        pull = ctx.forge.pull(pull.number) or pull
    if pull.merged:
        return Outcome(Status.UNCHANGED, say.has_been_merged(pull))
    if commit := landed_in(ctx, pull):
        return Outcome(Status.UNCHANGED, conditions.already_landed(commit))
    if not pull.open:
        raise Refused(say.is_closed(pull))
    if (wait := record.waiting) and (merge_request.is_plain or wait.is_enqueued):
        return Outcome(Status.WAITING, say.already_waiting(wait, ctx.command_prefix))
    if stored and merge_request.place < stored.last_request.place:
        raise Refused(say.overtaken(stored.last_request, ctx.command_prefix))
    return _start(ctx, pull, record, merge_request)


def _start(
    ctx: HostedContext, pull: PullRequest, record: MergeRecord, merge_request: MergeRequest
) -> Outcome:
    _refuse_if_changed(ctx, pull, record, merge_request)
    onto = _rebase_target(ctx, pull, merge_request)
    facts = gather(
        ctx, pull if merge_request.force else as_labelled(ctx, pull), with_ci=not merge_request.force
    )
    ignored = (
        tuple(each.job.full_name for each in facts.ci.failures) if merge_request.ignore and facts.ci else ()
    )
    if onto:  # the checks will run again, and the rebase finds conflicts itself
        decision = decide(replace(facts, pull=replace(pull, mergeable=None)), Waivers(force=True))
    else:
        decision = decide(facts, Waivers(bool(merge_request.force), ignored, ctx.config.merge.max_excused))
    findings = conditions.findings(decision, ctx.command_prefix)
    if decision.is_refused:
        return Outcome(Status.REFUSED, say.refused(decision, ctx.command_prefix), findings=findings)
    _refuse_unless_head_was_seen(ctx, decision, record, merge_request)
    if not (merge_request.force or ctx.dry_run):
        pull = add_labels(ctx, pull, will_rebase=bool(onto and ctx.queue))
    if ctx.queue is None and (onto or not decision.is_ready):
        return Outcome(Status.REFUSED, say.cannot_wait(decision, onto, ctx.command_prefix), findings=findings)
    if ctx.dry_run:
        return Outcome(Status.PLANNED, say.planned(decision, onto, ctx.command_prefix), findings=findings)
    put_off: QueueRequired | NotYet | None = None
    if decision.is_ready and not onto:
        try:
            news = land(ctx, decision, merge_request)
        except (QueueRequired, NotYet) as refusal:
            put_off = refusal
        else:
            _supersede(record, merge_request)
            return Outcome(Status.DONE, news)
    if put_off and ctx.queue is None:
        return _without_waiting(ctx, pull, merge_request, put_off)
    _supersede(record, merge_request)
    wait = replace(record.new_wait(merge_request), ignored=ignored, rebasing_onto=onto)
    if put_off:
        return _wait_for_github(ctx, decision, record, wait, put_off)
    record.save(wait)
    if onto:
        return _rebase(ctx, pull, record, wait)
    return Outcome(Status.WAITING, say.waiting(wait, decision, ctx.command_prefix), findings=findings)


def _without_waiting(
    ctx: HostedContext, pull: PullRequest, merge_request: MergeRequest, put_off: QueueRequired | NotYet
) -> Outcome:
    if isinstance(put_off, NotYet):
        raise Refused(say.not_yet_and_cannot_wait(str(put_off)))
    enqueue(ctx, pull, ctx.forge.queue_state(pull.number), is_forced=bool(merge_request.force))
    return Outcome(Status.DONE, of_queue.added_unfollowed(pull))


def _wait_for_github(
    ctx: HostedContext,
    decision: Decision,
    record: MergeRecord,
    wait: WaitingMerge,
    put_off: QueueRequired | NotYet,
) -> Outcome:
    """Starts a wait for a PR that is ready, but that GitHub does not merge at once."""
    try:
        wait, cause = wait_for_github(ctx, decision.facts.pull, record, wait, put_off)
    except Outage:
        raise
    except RelbotError as error:
        record.end(wait, say.failed(str(error)), answering=wait.request)
        raise
    return Outcome(Status.WAITING, say.waiting(wait, decision, ctx.command_prefix, cause))


def _supersede(record: MergeRecord, merge_request: MergeRequest) -> None:
    """Ends the old request as its own, so that the new one is not taken for finished if it runs again."""
    if wait := record.waiting:
        record.end(wait, say.superseded(merge_request), answering=wait.request)
    elif record.stored:
        record.tidy()


def _refuse_if_changed(
    ctx: HostedContext, pull: PullRequest, record: MergeRecord, merge_request: MergeRequest
) -> None:
    if merge_request.head not in (None, pull.head):
        change: Interruption | None = Interruption.PUSH
    elif merge_request.base not in (None, pull.base):
        change = Interruption.NEW_BASE
    else:
        change = (
            timing.change_since(datetime.fromisoformat(merge_request.at), record.timeline)
            if merge_request.comment_id
            else None
        )
    if change:
        raise Refused(say.changed_since_asked(change, pull, ctx.command_prefix))


def _refuse_unless_head_was_seen(
    ctx: HostedContext, decision: Decision, record: MergeRecord, merge_request: MergeRequest
) -> None:
    """Refuses unless the head was there when the merge was asked for.

    A plain comment names no head, and may have waited long in the queue.
    """
    facts = decision.facts
    if merge_request.head or not merge_request.comment_id:
        return
    asked_at = datetime.fromisoformat(merge_request.at)
    is_rebased = bool(facts.earlier_heads)
    reviews = ctx.forge.reviews(facts.pull.number)
    if not timing.head_predates(asked_at, facts.pull, record.timeline, reviews, is_rebased=is_rebased):
        raise Refused(say.head_may_be_newer(facts.pull, ctx.command_prefix))


def _rebase_target(ctx: HostedContext, pull: PullRequest, merge_request: MergeRequest) -> str | None:
    """The branch to rebase onto first. None unless `-r` has something to do."""
    if merge_request.rebase is None:
        return None
    onto = merge_request.rebase or default_target(ctx, pull)
    if not ctx.git.is_ancestor(ctx.tip(onto), ctx.tip(pull.base)):
        raise Invalid(say.foreign_commits(onto, pull))
    fetch_head(ctx, pull)
    return None if ctx.git.merge_base(ctx.tip(pull.base), pull.head) == ctx.tip(onto) else onto


def _rebase(ctx: HostedContext, pull: PullRequest, record: MergeRecord, wait: WaitingMerge) -> Outcome:
    """Rebases the PR, then waits for its new head.

    The wait is recorded first, so that a second run of this job knows which head was asked for.
    """
    try:
        if pull.head != wait.head and wait.head not in rebased_from(ctx, pull):
            raise Refused(say.changed_since_asked(Interruption.PUSH, pull, ctx.command_prefix))
        try:
            rebased = rebase(ctx, pull, wait.rebasing_onto, vouched_by=wait.request.by)
        finally:
            record.reload()  # the rebase's own record may be in the same comment
    except Outage:
        raise
    except RelbotError as error:
        record.end(wait, say.failed(str(error)), answering=wait.request)
        raise
    wait = replace(wait, head=rebased.new, rebased_from=wait.head, rebasing_onto=None)
    record.save(wait)
    wake_later(ctx, pull.number, f"rebased-{wait.request.id}")
    return Outcome(Status.WAITING, paragraphs(rebased.message, say.waiting(wait, None, ctx.command_prefix)))


def _resume(ctx: HostedContext, pull: PullRequest, record: MergeRecord, wait: WaitingMerge) -> Outcome:
    """This request was accepted, and its job died before it could answer."""
    if wait.ending:
        record.tidy()
        return Outcome(Status.UNCHANGED, wait.ending)
    if ending := cut_short(ctx, pull, record, wait):
        record.end(wait, ending, answering=wait.request)
        return Outcome(Status.UNCHANGED, ending)
    record.save(wait)
    if wait.rebasing_onto:
        return _rebase(ctx, pull, record, wait)
    wake_later(ctx, pull.number, f"resumed-{wait.request.id}")
    decision = None if wait.rebased_from else judge(ctx, pull, wait)
    rebased = rebased_by_this_job(ctx, pull) if wait.rebased_from else None
    news = rebased.message if rebased else None
    return Outcome(Status.WAITING, paragraphs(news, say.waiting(wait, decision, ctx.command_prefix)))


def _cancel(
    ctx: HostedContext, pull: PullRequest, record: MergeRecord, merge_request: MergeRequest
) -> Outcome:
    stored, wait = record.stored, record.waiting
    if stored and stored.ending and stored.last_request.id == merge_request.id:
        record.tidy()
        return Outcome(Status.DONE, stored.ending)
    if not pull.open:
        return Outcome(Status.UNCHANGED, say.has_been_merged(pull) if pull.merged else say.is_closed(pull))
    if ctx.dry_run:
        return Outcome(Status.PLANNED, say.would_cancel(pull, wait is not None or record.is_labeled))
    was_queued = False
    if (wait and wait.is_enqueued) or ctx.forge.branch_rules(pull.base).merge_queue:
        state = ctx.forge.queue_state(pull.number)
        if state.is_merged:
            return Outcome(Status.UNCHANGED, say.has_been_merged(ctx.forge.pull(pull.number) or pull))
        was_queued = state.is_queued
        if not (ctx.queue and wait and wait.is_enqueued):  # else the end of the wait takes it out
            dequeue(ctx, state)
    if ctx.queue is None:  # it may not hold the service's key, and the service heeds the label's removal
        if not record.is_labeled:
            if was_queued:
                return Outcome(Status.DONE, of_queue.taken_out(pull))
            return Outcome(Status.UNCHANGED, say.nothing_waiting(pull))
        ctx.forge.remove_label(pull.number, LABEL)
        return Outcome(Status.DONE, say.cancelled_by(merge_request))
    # Recorded even with nothing waiting: it also stops an automerge, and an earlier command still on its way.
    if stored and not wait:
        record.tidy()
    ending = say.cancelled_by(merge_request) if wait or was_queued else say.kept_from_merging(pull)
    record.end(wait or record.new_wait(merge_request), ending, answering=merge_request)
    return Outcome(Status.DONE if wait or was_queued else Status.UNCHANGED, ending)
