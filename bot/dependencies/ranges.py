"""Pins that need not move with every release: ranges, and the versions of tools."""

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.moves import Move
from bot.dependencies.tag_series import narrowed
from bot.pins import Match, Pin
from bot.pins.ranges import admits
from bot.versions.values import Value


def within(pinned: Pinned, bounds: str, version: str) -> bool:
    is_own = pinned.scheme.is_range(bounds)
    return pinned.scheme.satisfies(version, bounds) if is_own else admits(bounds, version)


def _may_stay(pinned: Pinned, pin: Pin, match: Match, target: Value) -> bool:
    bounds = match.span.bounds
    return pin.on_request or bool(bounds and target.version and within(pinned, bounds, target.version))


def unsatisfied(pinned: Pinned, target: Value) -> Pinned:
    """The dependency without the matches that the check leaves alone for this release."""
    return narrowed(pinned, lambda pin, match: not _may_stay(pinned, pin, match, target))


def only_bounds(pinned: Pinned, variant: str) -> tuple[str, ...]:
    """A variant's ranges as they are written, if it has no exact pin."""
    every = [match.span.bounds for place in pinned.places_of(variant) for match in place.matches]
    return tuple(dict.fromkeys(str(each).replace(" ", "") for each in every)) if all(every) else ()


def ceiling(pinned: Pinned, variant: str, target: Value) -> str | None:
    """Names a range whose other bounds would still exclude the target once its lower bound is raised."""
    for match in (match for place in pinned.places_of(variant) for match in place.matches):
        others = ",".join(
            part for part in (match.span.bounds or "").split(",") if part.strip()[:1] in ("<", "!")
        )
        if others and target.version and not within(pinned, others, target.version):
            return f"outside {code(match.span.bounds)} at {code(f'{match.path}:{match.line}')}"
    return None


def to_raise(pinned: Pinned, move: Move) -> Pinned:
    """The dependency with only the matches that a move changes. Refuses to leave a range that nothing fits.

    The check makes no move for ranges that admit the release, so one that moves nothing else is a person's.
    """
    if not move.chosen and (needed := unsatisfied(pinned, move.target)).places_of(move.variant):
        pinned = needed
    if outside := ceiling(pinned, move.variant, move.target):
        raise Refused(f"{code(pinned.name)} {code(move.target)} is {outside}. Widen that range first.")
    return pinned
