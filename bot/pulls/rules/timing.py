"""Whether a PR is still what it was when somebody asked to merge it. GitHub's times are whole seconds."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum

from bot.forge.records import PullRequest, Review, TimelineEvent

LABEL = "merging"
_FORCE_PUSH = "head_ref_force_pushed"
_NEW_BASE = ("base_ref_changed", "automatic_base_change_succeeded")


class Interruption(StrEnum):
    PUSH = "push"
    NEW_BASE = "new-base"
    CLOSED = "closed"
    UNLABELED = "unlabeled"


def interruptions(timeline: Iterable[TimelineEvent], bot_login: str) -> list[Interruption]:
    """What has ever ended a wait. Nobody can erase the timeline, so a longer list outdates a request.

    An ordinary push leaves no event, but only a forced one can bring an earlier head back.
    """
    kinds = {"closed": Interruption.CLOSED, **dict.fromkeys(_NEW_BASE, Interruption.NEW_BASE)}
    found = []
    for event in timeline:
        if event.name in kinds:
            found.append(kinds[event.name])
        elif event.name == _FORCE_PUSH and (event.actor or "").lower() != bot_login.lower():
            found.append(Interruption.PUSH)
        elif event.name == "unlabeled" and (event.label or "").lower() == LABEL:
            found.append(Interruption.UNLABELED)
    return found


def change_since(asked_at: datetime, timeline: Iterable[TimelineEvent]) -> Interruption | None:
    for event in timeline:
        if event.name in _NEW_BASE and event.at >= asked_at:
            return Interruption.NEW_BASE
        if event.name == _FORCE_PUSH and event.at > asked_at:
            return Interruption.PUSH
    return None


def head_predates(
    asked_at: datetime,
    pull: PullRequest,
    timeline: Sequence[TimelineEvent],
    reviews: Iterable[Review],
    *,
    is_rebased: bool,
) -> bool:
    """Whether GitHub's own records prove that the head was there by then. A commit's dates prove nothing."""
    if pull.updated_at and pull.updated_at <= asked_at:
        return True
    forced = [event for event in timeline if event.name == _FORCE_PUSH]
    if forced and (is_rebased or forced[-1].commit == pull.head):
        return forced[-1].at <= asked_at
    # A forced push may have taken the reviewed head away, and an ordinary one brought it back.
    times = (each.submitted_at for each in reviews if each.commit == pull.head and each.submitted_at)
    return any(at <= asked_at and not (forced and at < forced[-1].at) for at in times)
