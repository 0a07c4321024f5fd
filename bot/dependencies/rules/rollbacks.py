"""Reads from the pins' history whether a version was pinned and then taken back."""

from collections.abc import Callable, Sequence

from bot.core.frozen import frozen
from bot.versions.scheme import Scheme
from bot.versions.schemes import LOOSE
from bot.versions.values import Value


@frozen
class Transition:
    """One commit took one of a variant's pins from `old` to `new`."""

    commit: str
    subject: str
    variant: str
    old: Value
    new: Value


def rollback_of(
    wanted: Value, history: Sequence[Transition], precedes: Callable[[str, str], bool], scheme: Scheme = LOOSE
) -> Transition | None:
    """The step back from `wanted`, or from beyond it to below it, unless it has landed again since.

    `history` is newest first. `precedes` says whether one upstream commit comes before another.
    """
    for variant in dict.fromkeys(step.variant for step in history):
        steps = [step for step in history if step.variant == variant]
        last = next(
            (step for step in steps if step.old.is_same_as(wanted) or step.new.is_same_as(wanted)), None
        )
        if last is None or last.new.is_same_as(wanted):
            continue
        if _goes_back(last, steps, precedes, scheme):
            return last
        if back := next(
            (step for step in steps[: steps.index(last)] if _passes_back(step, wanted, scheme)), None
        ):
            return back
    return None


def _passes_back(step: Transition, over: Value, scheme: Scheme) -> bool:
    high, middle, low = step.old.version, over.version, step.new.version
    return bool(high and middle and low and scheme.is_lower(low, middle) and scheme.is_lower(middle, high))


def _goes_back(
    step: Transition, steps: Sequence[Transition], precedes: Callable[[str, str], bool], scheme: Scheme
) -> bool:
    old, new = step.old, step.new
    if (
        old.version
        and new.version
        and scheme.parse(old.version)
        and not scheme.same(old.version, new.version)
    ):
        return scheme.is_lower(new.version, old.version)
    first_seen = list(
        dict.fromkeys(value for earlier in reversed(steps) for value in (earlier.old, earlier.new))
    )
    return first_seen.index(new) < first_seen.index(old) or bool(
        old.sha and new.sha and precedes(new.sha, old.sha)
    )
