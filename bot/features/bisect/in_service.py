"""Drives a bisection in CI. Each look reads the stored state, takes the steps that are due, and returns."""

from dataclasses import replace
from datetime import timedelta

from bot.context import HostedContext
from bot.core import markers
from bot.core.errors import Outage, Refused, RelbotError
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.markdown import paragraphs
from bot.core.model import Outcome, Status, thread_lane
from bot.features.bisect.answer import answer
from bot.features.bisect.last_good import move_to_last_good
from bot.features.bisect.messages import progress as say
from bot.features.bisect.messages.answer import remaining, runs
from bot.features.bisect.probe_checks import START_WITHIN, collect
from bot.features.bisect.probe_pull import ProbePull
from bot.features.bisect.rules.search import Position, Result, position
from bot.features.bisect.rules.state import Bisection, Ending, Probe
from bot.features.bisect.subject import Subject
from bot.pulls.sticky import Sticky, own_comment, write_part

_MOST_RESULTS = 70  # with the probes that could not be made; more would not fit in a comment


@frozen
class BisectionDue(TypedEvent):
    """The bisection of this PR needs a look."""

    NAME = "bisect.due"
    number: int


def look_later(ctx: HostedContext, number: int, cause: str, delay: timedelta = timedelta()) -> None:
    lane = thread_lane(ctx.name, number)
    ctx.later(BisectionDue(number), job_id=f"bisect-{lane}-{cause}", lane=lane, delay=delay.total_seconds())


class Bisector:
    """The bisection of one PR. Use it only in that PR's lane."""

    def __init__(self, ctx: HostedContext, number: int) -> None:
        self._ctx = ctx
        self._number = number
        self._pull = ProbePull(ctx, number)
        self._sticky = Sticky(ctx, number, "bisect", with_reply=True)
        self.state = self._sticky.state(Bisection)

    @property
    def url(self) -> str | None:
        return self._sticky.comment.url if self._sticky.comment else None

    def start(self, state: Bisection) -> Outcome:
        self._tidy()
        look_later(self._ctx, self._number, f"{state.id}-deadline", state.deadline - self._ctx.now())
        return self._advance_or_stop(state)

    def look(self) -> Outcome:
        if self.state is None or self.state.ending:
            self._tidy()
            return Outcome(Status.UNCHANGED, "")
        return self._advance_or_stop(self.state)

    def cancel(self) -> Outcome:
        state = self.state
        if state and not state.ending:
            return self._end(state, Status.DONE, say.stopped(state, say.cancelled(self._ctx.request.actor)))
        return self.repeated_ending() or Outcome(Status.UNCHANGED, say.NOT_RUNNING)

    def repeated_ending(self) -> Outcome | None:
        """The ending, if this very job reached it before it died."""
        if not (self.state and (ending := self.state.ending) and ending.job == self._ctx.request.id):
            return None
        self._tidy()
        return Outcome(ending.status, ending.text)

    def _advance_or_stop(self, state: Bisection) -> Outcome:
        self.state = state
        try:
            ending = self._advance(state)
        except Outage:
            raise
        except RelbotError as error:
            ending = Outcome(Status.REFUSED, say.stopped(self.state, str(error)))
        return self._end(self.state, ending.status, ending.message) if ending else Outcome(Status.WAITING, "")

    def _advance(self, state: Bisection) -> Outcome | None:
        """Goes on until CI has to be waited for, or there is an answer. Raises Refused where it must stop."""
        ctx, subject = self._ctx, Subject(self._ctx, state.branch, state.base)
        self._require_able_to_go_on(state)
        if state.probes and all(probe.sha for probe in state.probes):
            for probe in state.probes:
                self._pull.watch(str(probe.sha))
            state = collect(ctx, state) or state
        while not (state.probes and all(probe.sha for probe in state.probes)):
            if not state.probes:
                found = position(state.spans, subject.listed, state.results, state.width)
                if not found.probes:
                    self.state = state
                    return self._answer(subject, state, found)
                state = self._next_round(state, found)
            state = self._push_round(subject, state)
        return None

    def _require_able_to_go_on(self, state: Bisection) -> None:
        if state.pull and not ((pull := self._ctx.forge.pull(state.pull)) and pull.open):
            raise Refused(say.CLOSED)
        unsaved = [probe for probe in state.probes if not probe.sha][:1]
        if self._pull.tip != state.tip and not any(self._pull.holds(state, probe) for probe in unsaved):
            raise Refused(say.PUSHED_TO)
        if self._ctx.now() >= state.deadline:
            raise Refused(say.overdue())

    def _next_round(self, state: Bisection, found: Position) -> Bisection:
        standing = f"The range has {remaining(state.spans, found)}. That leaves {runs(found)}."
        self.state = state = replace(state, standing=standing)
        if state.runs >= state.max_runs or len(state.results) >= _MOST_RESULTS:
            raise Refused(say.over_budget(state))
        points = found.probes[: state.max_runs - state.runs]
        return replace(
            state, probes=tuple(Probe(point, state.runs + at) for at, point in enumerate(points, 1))
        )

    def _push_round(self, subject: Subject, state: Bisection) -> Bisection:
        """Pushes each probe in turn. It is stored before and after, so a job that dies repeats no CI run."""
        for probe in [probe for probe in state.probes if not probe.sha]:
            if not self._pull.holds(state, probe):
                try:
                    tree = subject.tree(state.spans, probe.point)
                except Refused as refusal:
                    skip = Result(probe.point, "skip", say.note(str(refusal)), was_run=False)
                    others = tuple(other for other in state.probes if other != probe)
                    state = replace(state, probes=others, results=(*state.results, skip))
                    continue
                self._save(state)
                self._pull.push(state, probe, tree)
            state, now = self._pull.start_ci(state), self._ctx.now()
            pushed = replace(probe, sha=state.tip, pushed_at=now)
            probes = tuple(pushed if each == probe else each for each in state.probes)
            state = replace(state, probes=probes, runs=state.runs + 1)
            look_later(self._ctx, self._number, f"{pushed.sha}-{now.isoformat()}", START_WITHIN)
            self._save(state)
        if state.probes:
            self._save(state)
        return state

    def _answer(self, subject: Subject, state: Bisection, found: Position) -> Outcome:
        test = [word for check in state.checks for word in ("--check", check)]
        outcome = answer(subject, state.spans, state.results, found, test)
        if state.by or found.wrong_end:
            return outcome
        moved = move_to_last_good(self._ctx, self._number, subject, state, found)
        return replace(outcome, message=paragraphs(outcome.message, moved))

    def _save(self, state: Bisection) -> None:
        self.state = state
        self._sticky.show(say.comment(state, self._ctx.command_prefix), state)

    def _end(self, state: Bisection, status: Status, text: str) -> Outcome:
        self._save(replace(state, probes=(), ending=Ending(status, text, self._ctx.request.id)))
        self._tidy()
        return Outcome(status, text)

    def _tidy(self) -> None:
        """Announces the ending, since an edit notifies nobody, and removes the probes' PR."""
        ctx, state, tip = self._ctx, self.state, self._pull.tip
        if tip is None or not (state or ctx.made(ctx.git.commit(tip))):
            return
        if state and state.ending and ctx.request.comment is None:
            tag = markers.tag("bisect", f"{state.id}-ended")
            if own_comment(ctx, self._number, tag) is None:
                write_part(ctx, self._number, None, tag, f"\n{say.ended(state, self.url)}")
        self._pull.remove()
