"""The `value` group of a configured regular expression, searched over the whole file."""

import re
from collections.abc import Iterator

from bot.core import patterns
from bot.core.errors import Refused
from bot.core.markdown import code
from bot.pins.document import Document
from bot.pins.pin import Pin, Span
from bot.pins.template import REGEX_SECONDS


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    seconds = REGEX_SECONDS + len(document.text) // 2_000_000
    try:
        places = sorted(patterns.places(pin.selector or "", re.MULTILINE, document.text, "value", seconds))
    except patterns.PatternStopped as stopped:
        raise patterns.PatternStopped(f"In {code(document.path)}: {stopped}") from None
    done = 0
    for start, end in places:
        if start >= done:  # a group inside a look-ahead can overlap the last one
            done = end
            yield Span(start, end, unquoted_in="YAML" if _is_bare_yaml(document, start, end) else None)


def _is_bare_yaml(document: Document, start: int, end: int) -> bool:
    return (
        document.path.endswith((".yml", ".yaml"))
        and bool(re.search(r"(?:[:-][ \t]|[\[,])[ \t]*\Z", document.before(start)))
        and bool(re.match(r"[ \t]*(?:$|[\n#,\]}])", document.text[end : end + 80]))
    )


def hint(document: Document, pin: Pin) -> str | None:
    if "\b" in (pin.selector or ""):
        return r"In double quotes YAML reads `\b` as a backspace. Put the pattern in single quotes."
    if re.search(r"\\r(?![?*\\\]])|\\r\\n(?!\])", pin.selector or ""):
        return r"A pattern sees every line end as `\n`, also in a CRLF file. Remove `\r` from it."
    return None


def fault(pattern: str) -> str | None:
    try:
        groups = patterns.group_names(pattern)
    except Refused as refusal:
        return str(refusal)
    if "value" not in groups:
        return f"{code(pattern)} needs a group around the text to change: `(?P<value>...)`."
    return None
