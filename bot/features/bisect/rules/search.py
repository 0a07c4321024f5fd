"""The search itself: from the results so far to the next probes, or to the answer."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from bot.core.frozen import frozen

Verdict = Literal["good", "bad", "skip"]

_CONFIRMED = 2  # the lead that one verdict needs over the other
_MOST_TRIES = 4  # of one point; if they confirm nothing, it is skipped


@frozen
class Span:
    """One dependency's way from good to bad. The ends are versions, or full SHAs if it is `by_commit`."""

    name: str
    variants: tuple[str, ...]
    good: str
    bad: str
    by_commit: bool


@frozen
class Point:
    """What a probe pins: one span at `at`, those before it at their bad ends, and the rest at their good."""

    span: int
    at: str


@frozen
class Result:
    point: Point
    verdict: Verdict
    note: str = ""  # Markdown: the failing job, or why it was skipped
    was_run: bool = True  # False where no probe could be made


@frozen
class Position:
    """Where a search stands. It is over when there are no `probes`."""

    good: Point
    suspects: tuple[Point, ...]  # one of them is the first bad point; the last is known to be bad
    probes: tuple[Point, ...] = ()
    runs_left: int = 0  # if nothing is skipped or flaky
    wrong_end: Result | None = None  # the result that shows an end not to be as it was told

    @property
    def culprit(self) -> Point | None:
        is_found = not (self.probes or self.wrong_end) and len(self.suspects) == 1
        return self.suspects[0] if is_found else None


def position(
    spans: Sequence[Span], listed: Callable[[Span], Sequence[str]], results: Sequence[Result], width: int = 1
) -> Position:
    """Searches the dependencies first, and then the one at fault. `listed` gives a span with both ends."""
    start, index = Point(0, spans[0].good), 0
    if len(spans) > 1:
        among = search([start, *(Point(at, span.bad) for at, span in enumerate(spans))], results, width)
        if among.culprit is None:
            return among
        start, index = among.good, among.culprit.span
    return search([start, *(Point(index, at) for at in listed(spans[index])[1:])], results, width)


def search(points: Sequence[Point], results: Sequence[Result], width: int = 1) -> Position:
    """Tests both ends, narrows the range by up to `width` probes a round, and then confirms its bounds."""
    places = {point: place for place, point in enumerate(points)}
    tried: dict[int, list[Result]] = defaultdict(list)
    for result in results:
        if result.point in places:
            tried[places[result.point]].append(result)
    verdicts = {place: _verdict(tries) for place, tries in tried.items()}
    last = len(points) - 1
    bad = min((place for place, verdict in verdicts.items() if verdict == "bad"), default=last)
    good = max((place for place, said in verdicts.items() if said == "good" and place < bad), default=0)
    known = Position(points[good], tuple(points[good + 1 : bad + 1]))
    for end, expected in ((0, "good"), (last, "bad")):
        if verdicts.get(end) not in (None, expected):
            wrong = next(each for each in reversed(tried[end]) if each.verdict != expected)
            return replace(known, wrong_end=wrong)
    ends = [end for end in (0, last) if end not in verdicts]
    tied = [place for place, verdict in verdicts.items() if verdict is None]
    inner = _spread(sorted({good, bad, *(place for place in verdicts if good < place < bad)}), width)
    unconfirmed = [place for place in (bad, good) if abs(_lead(tried[place])) < _CONFIRMED]
    untested = sum(place not in verdicts for place in range(good + 1, bad))
    narrowing = width * math.ceil(math.log(untested + 1, width + 1) - 1e-9)
    return replace(
        known,
        probes=tuple(points[place] for place in (ends or tied or inner or unconfirmed)[:width]),
        runs_left=len(ends) + len(tied) + min(narrowing, untested) + (2 if inner else len(unconfirmed)),
    )


def _lead(tries: Sequence[Result]) -> int:
    return sum({"good": 1, "bad": -1, "skip": 0}[each.verdict] for each in tries)


def _verdict(tries: Sequence[Result]) -> Verdict | None:
    """What most of a point's tries say. None for a tie, which another try may break."""
    lead = _lead(tries)
    if all(each.verdict == "skip" for each in tries) or (
        len(tries) >= _MOST_TRIES and abs(lead) < _CONFIRMED
    ):
        return "skip"
    return "good" if lead > 0 else "bad" if lead < 0 else None


def _spread(tested: Sequence[int], width: int) -> list[int]:
    """Spreads probes evenly between the tested places: the two bounds, and the skips between them.

    What lies between two skips is likely to be skipped too, so it comes last.
    """
    gaps = [(low, high) for low, high in pairwise(tested) if high - low > 1]
    outer = [(low, high) for low, high in gaps if low == tested[0] or high == tested[-1]]
    parts = dict.fromkeys(outer or gaps, 1)
    for _ in range(width if parts else 0):
        parts[max(parts, key=lambda gap: (gap[1] - gap[0]) / parts[gap])] += 1
    cuts = {low + (high - low) * cut // each for (low, high), each in parts.items() for cut in range(1, each)}
    return sorted(cuts - set(tested))
