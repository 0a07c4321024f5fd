"""Finds a changelog that is one section of a file, as in a README or an RPM's spec file."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from bot.core import prose
from bot.core.regexes import lazy_regex

_TITLE = lazy_regex(r"(?im)^#* ?(?:change ?log|release (?:notes|history)|version history) *\r?$")
_UNDERLINE = lazy_regex(r"([-=~^*#+])\1{2,}+\s*+")


@lru_cache(maxsize=1)  # the places of one file are weighed one after another
def section(path: str, text: str) -> range:
    """Its rows, counted from 0. It ends at the next heading of its own rank or a higher one."""
    if path.endswith((".spec", ".spec.in")) and (start := text.find("\n%changelog")) >= 0:
        return range(text.count("\n", 0, start) + 1, text.count("\n") + 1)
    if not (path.lower().endswith((".md", ".rst")) and _TITLE.search(text)):
        return range(0)
    lines = text.split("\n")
    headings = prose.headings(text) if path.lower().endswith(".md") else _rst_headings(lines)
    for row, rank in headings:
        if _TITLE.match(lines[row]):
            return range(row, next((end for end, other in headings if other <= rank), len(lines)))
    return range(0)


def _rst_headings(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yields rows and ranks. Underlines rank in the order in which a file first uses them."""
    ranks: dict[str, int] = {}
    for row, (title, below) in enumerate(pairwise(lines)):
        if title[:1].isalnum() and _UNDERLINE.fullmatch(below):
            yield row, ranks.setdefault(below[0], len(ranks))
