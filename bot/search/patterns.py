"""Describes the lines that a bump changed as pins, so that they can be found again in other commits."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from bot.core.regexes import lazy_regex
from bot.pins import Pin
from bot.pins.document import Document
from bot.search.places import LONGEST_LINE
from bot.search.spellings import COMMIT, VERSION, is_commit, versions_in

_MOST_LINES_ABOVE = 6
_MOST_LINES = 200
_VARYING = lazy_regex(rf"""({COMMIT.pattern}|\d+(?:\.\d+)+|["']|[ \t]+)""")
_QUOTE = """["']?"""


def pins_at(document: Document, spans: Collection[tuple[int, int]]) -> Iterator[Pin]:
    """Yields pins for these parts of a file. Each takes in as much text as tells its part from the rest."""

    @cache  # like lines share their patterns
    def fits(pattern: str) -> bool:
        return all(each.span("value") in spans for each in re.finditer(pattern, document.text, re.MULTILINE))

    made = set()
    for start, end in sorted(spans)[:_MOST_LINES]:
        is_sha = is_commit(document.text[start:end])
        for pattern in _patterns(document, start, end, "[0-9a-f]{40}" if is_sha else VERSION):
            if fits(pattern):
                break
        if pattern not in made:
            made.add(pattern)
            yield Pin("regex", (document.path,), pattern, "{sha}" if is_sha else "{version}")


def _patterns(document: Document, start: int, end: int, value: str) -> Iterator[str]:
    """Yields ever narrower patterns: the text before the value, then its whole line, then lines above too."""
    number = document.line_number(start)
    before = document.text[document.line_start(start) : start]
    own = rf"{_loose(before)}{_QUOTE}(?P<value>{value})"
    if re.search("[A-Za-z]{2}", before):
        yield f"^{own}"
    own += f"{_QUOTE}{_loose(document.text[end : document.line_end(end)])}$"
    yield f"^{own}"
    for line in reversed(document.lines[max(0, number - 1 - _MOST_LINES_ABOVE) : number - 1]):
        own = rf"{_loose(line[:LONGEST_LINE])}.*\n{own}"
        yield f"^{own}"


def _loose(text: str) -> str:
    """A pattern for this text that still fits when its other versions, quotes or spacing have changed."""
    parts = _VARYING.split(text)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (
        _QUOTE
        if part in "\"'"
        else r"[ \t]*+"
        if part.isspace()
        else r"[0-9a-f]{40}"
        if "." not in part
        else r"\d++(?:\.\d++)++"
        for part in parts[1::2]
    )
    return "".join(parts)


def changed_spans(before: Sequence[str], after: Document, new: str) -> set[tuple[int, int]]:
    """Finds where the lines that a change wrote hold the version or commit that starts with `new`."""
    kept, spans, offset = set(before), set(), 0
    for line in after.lines:
        if line not in kept and len(line) <= LONGEST_LINE:
            spans |= {
                (offset + found.start(), offset + found.end())
                for found in versions_in(line)
                if found[0] == new or (is_commit(found[0]) and len(new) > 6 and found[0].startswith(new))
            }
        offset += len(line) + 1
    return spans
