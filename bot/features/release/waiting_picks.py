"""Cherry-picks that wait for their PR to land, kept in one signed comment on it.

Everything that changes that comment runs in the branch lane, so no two jobs race over it.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from http import HTTPStatus

from bot.context import Context, HostedContext
from bot.core.errors import Moved, Outage, Refused, Rejected, RelbotError
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.markdown import paragraphs
from bot.core.model import Outcome, Status, branch_lane
from bot.features.release.candidates import Candidate, find_candidate, fingerprint, proposed
from bot.features.release.cherry_pick import LABEL, pick
from bot.features.release.eligibility import ReleaseReason, assess
from bot.features.release.messages import cherry_pick as say
from bot.features.release.messages.eligibility import evidence
from bot.features.release.release_requests import ReleaseRequest, with_verdict
from bot.features.release.releases import Releases
from bot.forge.records import PullRequest, TimelineEvent
from bot.history.landed import ChangeRef
from bot.history.reverted import reverted_by
from bot.pulls.sticky import Sticky
from bot.versions.releases import Category

_STICKY = "cherry-pick"
_ON_BEHALF = "cherry-pick-labels"


@frozen
class WaitingPick:
    id: str  # of the comment's job, or of the label's application
    by: str
    category: Category | None = None
    fixes: str | None = None
    override: str | None = None
    overridden_change: str | None = None
    label: str | None = None  # that asked for it


@frozen
class PicksState:
    """What the signed comment stores."""

    waits: dict[str, WaitingPick] = field(default_factory=dict)  # by branch
    seen: list[str] = field(default_factory=list)  # applications of labels that have been dealt with


LabelRequesters = dict[str, str]  # for each application of a label by the bot, who asked for it


@frozen
class PicksDue(TypedEvent):
    """It is time to look at the cherry-picks that wait for a PR."""

    NAME = "cherry_pick.due"
    number: int


def pick_labels(labels: Iterable[str]) -> list[str]:
    return [label for label in labels if label.lower().startswith(LABEL)]


def record_who_asked(ctx: HostedContext, number: int, labels: Sequence[str], login: str) -> None:
    """Records who asked for these labels.

    Call it before the bot applies these labels for someone, since the timeline will name only the bot.
    """
    record, times = Sticky(ctx, number, _ON_BEHALF), Counter(each.label for each in _labelings(ctx, number))
    asked = (record.state(LabelRequesters) or {}) | {f"{label}-{times[label] + 1}": login for label in labels}
    record.show(say.labelled_for(labels, login), asked)


def _labelings(ctx: HostedContext, number: int) -> list[TimelineEvent]:
    return [each for each in ctx.forge.timeline(number) if each.name == "labeled" and each.actor]


def awaits_landing(ctx: Context, candidate: Candidate) -> bool:
    """Whether a change has still to land.

    Where PRs land by a push, one that is reverted is opened again, to land again.
    """
    pull, landing = candidate.pull, candidate.landing
    if landing is None:
        return True
    return bool(pull and pull.open and reverted_by(ctx, landing, ctx.tip(landing.branch)))


def has_waits(ctx: HostedContext, number: int) -> bool:
    try:
        return bool((Sticky(ctx, number, _STICKY).state(PicksState) or PicksState()).waits)
    except Rejected as error:
        if error.status != HTTPStatus.NOT_FOUND:  # a commit may name a number that is no PR
            raise
        return False


def look_later(ctx: Context, number: int) -> None:
    job_id = f"cherry-pick-{number}-{ctx.request.id}"
    ctx.later(PicksDue(number), job_id=job_id, lane=branch_lane(ctx.name))


class WaitingPicks:
    def __init__(self, ctx: HostedContext, pull: PullRequest) -> None:
        self._ctx = ctx
        self._pull = pull
        self._name = f"#{pull.number}"
        self._sticky = Sticky(ctx, pull.number, _STICKY)
        state = self._sticky.state(PicksState) or PicksState()
        self.waits, self._seen = state.waits, state.seen

    def add(self, branch: str, release_request: ReleaseRequest) -> Outcome:
        """Makes a pick wait for the PR to land, for whoever asks now."""
        ctx = self._ctx
        if ctx.queue is None:
            raise Refused(say.cannot_wait(self._name))
        releases, candidate = Releases(ctx), proposed(ctx, self._pull)
        judgement = assess(ctx, candidate, releases.window(releases.next_on(branch)), release_request.reason)
        blocking = (
            [] if release_request.override else [each for each in judgement.blocking if each.rule != "landed"]
        )
        message = paragraphs(
            say.will_wait(self._name, branch, is_plan=ctx.dry_run),
            say.objections([evidence(finding.reason) for finding in blocking]),
        )
        if ctx.dry_run:
            return with_verdict(Outcome(Status.PLANNED, message), judgement)
        change = fingerprint(ctx, candidate.before, candidate.after) if release_request.override else None
        reason = release_request.reason
        self.waits[branch] = WaitingPick(
            ctx.request.id,
            str(ctx.request.actor),
            reason.category,
            reason.fixes,
            release_request.override,
            change,
        )
        self._store()
        look_later(ctx, self._pull.number)  # it may have landed meanwhile
        return with_verdict(Outcome(Status.WAITING, message), judgement)

    def cancel(self, branch: str) -> Outcome:
        if self.waits.pop(branch, None) is None:
            return Outcome(Status.UNCHANGED, say.cancelled(self._name, branch, was_waiting=False))
        self._store()
        return Outcome(Status.DONE, say.cancelled(self._name, branch, was_waiting=True))

    def settle(self) -> None:
        """Follows the PR's labels, then makes the picks if it has landed."""
        self._follow_labels()
        if not self.waits:
            return
        candidate = find_candidate(self._ctx, ChangeRef(self._pull.number))
        is_early = awaits_landing(self._ctx, candidate)
        for branch, wait in list(self.waits.items()):
            if not is_early:
                self._finish(branch, wait, self._pick(candidate, branch, wait))
            elif self._ctx.queue is None and wait.label:
                self._finish(branch, wait, say.cannot_wait(self._name))
        self._store()

    def _follow_labels(self) -> None:
        labels, before = pick_labels(self._pull.labels), (dict(self.waits), list(self._seen))
        self.waits = {name: wait for name, wait in self.waits.items() if wait.label in (None, *labels)}
        for label, application, by in self._applications(labels):
            branch = label[len(LABEL) :]
            if application in self._seen:
                continue
            self._seen.append(application)
            if objection := self._objection(label, branch, by):
                self._answer(application, None if self._ctx.is_bot(by) else by, branch, objection)
            else:
                self.waits.setdefault(branch, WaitingPick(application, by, label=label))
        if not self.waits and before != (self.waits, self._seen):
            self._store()

    def _applications(self, labels: list[str]) -> list[tuple[str, str, str]]:
        """Each label, a name for its latest application, and who made that or asked the bot to."""
        ctx, number = self._ctx, self._pull.number
        applied = [each for each in _labelings(ctx, number) if each.label in labels] if labels else []
        times = Counter(event.label for event in applied)
        latest = {str(event.label): str(event.actor) for event in applied}
        asked, found = Sticky(ctx, number, _ON_BEHALF), []
        for label, by in latest.items():
            application = f"{label}-{times[label]}"
            found.append(
                (
                    label,
                    application,
                    (asked.state(LabelRequesters) or {}).get(application, by) if ctx.is_bot(by) else by,
                )
            )
        return found

    def _objection(self, label: str, branch: str, by: str) -> str | None:
        if self._ctx.is_bot(by):
            return say.label_from_bot(label, self._ctx.command_prefix)
        try:
            self._ctx.require("cherry-pick", by)
            Releases(self._ctx).next_on(branch)
        except Outage:
            raise
        except RelbotError as error:
            return str(error)
        return None

    def _pick(self, candidate: Candidate, branch: str, wait: WaitingPick) -> str:
        """Makes a pick that has waited, and returns the reply.

        Roles are checked again, since they may have been taken away during the wait.
        """
        ctx = self._ctx
        is_same = wait.override and wait.overridden_change == fingerprint(
            ctx, candidate.before, candidate.after
        )
        release_request = ReleaseRequest(
            ReleaseReason(wait.category, wait.fixes), wait.override if is_same else None
        )
        try:
            # Under the wait's id, so that any job can finish what another began, and answer as it would have.
            with ctx.derive(replace(ctx.request, id=wait.id, actor=wait.by)) as ctx:
                ctx.require("cherry-pick")
                if release_request.override:
                    ctx.require("override")
                message = pick(ctx, [candidate], branch, release_request).message
        except Outage:
            raise
        except Moved as race:
            raise Outage(str(race), retry_after=1) from None
        except RelbotError as error:
            message = str(error)
        return paragraphs(say.override_lapsed() if wait.override and not is_same else None, message)

    def _finish(self, branch: str, wait: WaitingPick, message: str) -> None:
        self._answer(wait.id, wait.by, branch, message)
        del self.waits[branch]

    def _answer(self, key: str, by: str | None, branch: str, message: str) -> None:
        """Answers once, in a comment of its own, since an edit notifies nobody."""
        digest = hashlib.sha256(f"{key} {branch}".encode()).hexdigest()[:12]
        answer = Sticky(self._ctx, self._pull.number, f"cherry-pick-{digest}")
        if answer.comment is None:
            answer.show(say.answer(by, branch, message))

    def _store(self) -> None:
        picks = [(branch, wait.by) for branch, wait in self.waits.items()]
        state = PicksState(self.waits, self._seen)
        self._sticky.show(say.waiting(picks, self._ctx.config.address), state)
