"""What the check of pins found."""

from collections.abc import Mapping, Sequence

from bot.replies.text import code, codes, series
from bot.rules.values import Value

_MOST_LINES = 6


def about(title: str, sentence: str) -> str:
    return f"{code(title)}: {sentence}"


def _places(lines: Sequence[str]) -> str:
    if len(lines) <= _MOST_LINES:
        return codes(lines)
    return series([*map(code, lines[:_MOST_LINES]), f"{len(lines) - _MOST_LINES} more"])


def agreed(title: str, value: Value) -> str:
    return about(title, f"every pin says {code(value)}.")


def drift(title: str, lines: Mapping[Value, Sequence[str]]) -> str:
    held = "; ".join(f"{code(value)} in {_places(places)}" for value, places in lines.items())
    return about(title, f"its pins disagree: {held}. Give them all one version.")


def missing(title: str, faults: Sequence[str], lines: Sequence[str]) -> str:
    return about(title, " ".join([*faults, *([f"It is pinned in {_places(lines)}."] if lines else [])]))


def cannot_compare(title: str) -> str:
    return about(title, "I could not ask upstream which release its commit is.")


def cannot_verify(title: str, value: Value, cause: str) -> str:
    return about(title, f"{code(value)} was **not verified**. {cause}")
