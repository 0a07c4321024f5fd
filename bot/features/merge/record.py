"""A PR's waiting merge as GitHub holds it: a signed comment with the terms, and a label to find it by."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from bot.context import HostedContext
from bot.core import markers
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.model import thread_lane
from bot.features.merge.merge_queue import dequeue
from bot.features.merge.messages import progress as say
from bot.features.merge.rules.requests import MergeRequest, WaitingMerge
from bot.forge.records import Comment, PullRequest, TimelineEvent
from bot.pulls import watching
from bot.pulls.rules import timing
from bot.pulls.rules.timing import LABEL, Interruption
from bot.pulls.sticky import Sticky, own_comment, write_part

_DEADLINE_SLACK = 2  # seconds, for workers' clocks that differ


@frozen
class MergeWake(TypedEvent):
    """It is time to look again at a PR's waiting merge, or its automerge."""

    NAME = "merge.wake"
    number: int


def has_label(labels: Iterable[str]) -> bool:
    return LABEL in map(str.lower, labels)


def wake_later(ctx: HostedContext, number: int, cause: str, delay: float = 0) -> None:
    lane = thread_lane(ctx.name, number)
    ctx.later(MergeWake(number), job_id=f"{MergeWake.NAME}-{lane}-{cause}", lane=lane, delay=delay)


def say_once(ctx: HostedContext, number: int, key: str, text: str, within: Comment | None = None) -> None:
    tag = markers.tag("merge", key)
    if not own_comment(ctx, number, tag):
        write_part(ctx, number, within, tag, f"\n{text}")


class MergeRecord:
    """Reads and writes a PR's waiting merge.

    Each step looks before it writes, and the label goes last, so any later job can finish an ending.
    """

    def __init__(self, ctx: HostedContext, pull: PullRequest) -> None:
        self._ctx = ctx
        self._pull = pull
        self._number = pull.number
        self._sticky = Sticky(ctx, pull.number, "merge", with_reply=True)
        self.is_labeled = has_label(pull.labels)

    @property
    def stored(self) -> WaitingMerge | None:
        return self._sticky.state(WaitingMerge)

    @property
    def waiting(self) -> WaitingMerge | None:
        wait = self.stored
        return wait if wait and wait.ending is None else None

    @cached_property
    def timeline(self) -> list[TimelineEvent]:
        return self._ctx.forge.timeline(self._number)

    @cached_property
    def interruptions(self) -> list[Interruption]:
        return timing.interruptions(self.timeline, self._ctx.forge.account().login)

    def new_wait(self, merge_request: MergeRequest) -> WaitingMerge:
        """Makes a wait for the PR as it is now. Nothing is saved."""
        deadline = self._ctx.now() + timedelta(hours=self._ctx.config.merge.timeout_hours)
        until = deadline.isoformat(timespec="seconds")
        return WaitingMerge(merge_request, self._pull.head, self._pull.base, until, len(self.interruptions))

    def reload(self) -> None:
        self._sticky.reload()

    def save(self, wait: WaitingMerge) -> None:
        watching.watch(self._ctx, self._pull)
        self._sticky.show(say.record(wait), wait)
        self._add_label()
        left = datetime.fromisoformat(wait.deadline) - self._ctx.now()
        delay = max(0, left.total_seconds()) + _DEADLINE_SLACK
        wake_later(self._ctx, self._number, f"deadline-{wait.request.id}", delay)

    def end(self, wait: WaitingMerge, ending: str, *, answering: MergeRequest | None = None) -> None:
        """Ends a wait. The ending becomes a new comment, unless the reply to a command tells it."""
        ended = replace(wait, ending=ending, ended_by=answering)
        if (
            wait.is_enqueued
            and self._pull.open
            and (state := self._ctx.forge.queue_state(self._number)).is_queued
        ):
            ended = replace(ended, enqueued_after=state.last_removal, ended_in_queue=True)
        if self.waiting and not self.interruptions[wait.interruptions :]:
            self._add_label()  # only its removal outdates a copy of the marker
        self._sticky.show(say.record(ended), ended)
        self.tidy()

    def tidy(self) -> None:
        """Finishes what follows an ending. A label that someone else put on is not ours to take off."""
        wait = self.stored
        if wait and wait.ended_in_queue and self._pull.open:
            state = self._ctx.forge.queue_state(self._number)
            if state.last_removal == wait.enqueued_after:  # else the entry is a later one, of someone else's
                dequeue(self._ctx, state)
        if wait and wait.ending and not wait.ended_by:
            news = say.addressed(wait.request.by, wait.ending)
            say_once(self._ctx, self._number, f"{wait.request.id}-ended", news)
        if not self.is_labeled or (wait is None and not self._is_own_label()):
            return
        if wait is None:
            if self._pull.open and self._ctx.forge.branch_rules(self._pull.base).merge_queue:
                dequeue(self._ctx, self._ctx.forge.queue_state(self._number))
            say_once(self._ctx, self._number, f"lost-{len(self.interruptions)}", say.record_lost())
        self.interruptions.append(Interruption.UNLABELED)
        self._ctx.forge.remove_label(self._number, LABEL)
        self.is_labeled = False

    def _add_label(self) -> None:
        if not self.is_labeled:
            self._ctx.forge.add_labels(self._number, [LABEL])
            self.is_labeled = True

    def _is_own_label(self) -> bool:
        actors = [
            each.actor for each in self.timeline if each.name == "labeled" and has_label([each.label or ""])
        ]
        return bool(actors) and self._ctx.is_bot(actors[-1])
