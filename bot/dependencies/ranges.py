"""Pins that need not move with every release: ranges, and the versions of tools."""

from collections.abc import Sequence

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.moves import Move
from bot.dependencies.tag_series import narrowed
from bot.pins import Match, Pin
from bot.pins.document import Document, Splice
from bot.pins.ranges import admits, ceiling_after, raised
from bot.versions.values import Value

_WINDOW = lazy_regex(r">=? *[\w.-]+ *, *<=? *\d{1,14}(?:\.\d{1,14}){0,5}(?:a0|\.?dev0?)?")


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


def is_optional(pinned: Pinned, variant: str, target: Value) -> bool:
    """Whether a variant has only ranges that admit the release, so that only a person would move it."""
    return bool(only_bounds(pinned, variant)) and not unsatisfied(pinned, target).places_of(variant)


def ceiling(pinned: Pinned, variant: str, target: Value) -> str | None:
    """Names a range whose other bounds would still exclude the target once its lower bound is raised."""
    for match in (match for place in pinned.places_of(variant) for match in place.matches):
        others = ",".join(
            part for part in (match.span.bounds or "").split(",") if part.strip()[:1] in ("<", "!")
        )
        if others and target.version and not within(pinned, others, target.version):
            return f"outside {code(match.span.bounds)} at {code(f'{match.path}:{match.line}')}"
    return None


def to_raise(pinned: Pinned, move: Move, is_sliding: bool) -> Pinned:
    """The dependency with only the matches that a move changes. Refuses to leave a range that nothing fits.

    The check makes no move for ranges that admit the release, so one that moves nothing else is a person's.
    """
    if not move.chosen:
        pinned = _without_lower_bounds(pinned)
    if not move.chosen and (needed := unsatisfied(pinned, move.target)).places_of(move.variant):
        pinned = needed
    fixed = narrowed(pinned, lambda _, match: not ((move.only_from or is_sliding) and can_slide(match)))
    if outside := ceiling(fixed, move.variant, move.target):
        advice = sliding_advice(pinned, move) or "Widen that range first."
        raise Refused(f"{code(pinned.name)} {code(move.target)} is {outside}. {advice}")
    return pinned


def _without_lower_bounds(pinned: Pinned) -> Pinned:
    """Leaves out each range whose upper bound is a pin of its own, as it is once a search has moved it."""
    matches = [match for place in pinned.places for match in place.matches]
    exact = {(match.path, match.line) for match in matches if not match.span.bounds}
    return narrowed(pinned, lambda _, match: not (match.span.bounds and (match.path, match.line) in exact))


def ceilings_in(pinned: Pinned, variant: str) -> set[str]:
    """The upper bounds that follow a variant's pins."""
    texts = ((Document(place.path, place.data).text, place.matches) for place in pinned.places_of(variant))
    found = (ceiling_after(text, match.span.end) for text, matches in texts for match in matches)
    return {each["limit"] for each in found if each}


def can_slide(match: Match) -> bool:
    """Whether a range is a lower bound and then an upper one, which `--from` moves together."""
    return bool(_WINDOW.fullmatch(match.span.bounds or ""))


def sliding_advice(pinned: Pinned, move: Move) -> str | None:
    """Offers `--from` for a range whose upper bound is in the way."""
    matches = (match for place in pinned.places_of(move.variant) for match in place.matches)
    for match in filter(can_slide, () if move.only_from else matches):
        limit = str(match.span.bounds).partition("<")[2].replace(" ", "")
        if not within(pinned, f"<{limit}", move.target.version or ""):
            both = (
                f"Widen that range first, or add {code(f'--from {match.text}')} to move both of its bounds."
            )
            upper = f" {code(f'--from {limit[1:]}')} moves only the upper one."
            return both + upper if limit.startswith("=") else both
    return None


def with_ceilings_raised(pinned: Pinned, document: Document, matches: Sequence[Match], version: str) -> bytes:
    """Raises the upper bounds that exclude the version which these lower bounds now hold."""
    ceilings = (ceiling_after(document.text, each.span.end) for each in matches if each.text == version)
    return document.spliced(
        [
            Splice(*each.span("limit"), raised(each, version))
            for each in filter(None, ceilings)
            if not within(pinned, each["operator"] + each["limit"], version)
        ]
    )
