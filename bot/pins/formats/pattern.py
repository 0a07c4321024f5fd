"""The `value` group of a configured regular expression, searched over the whole file."""

import math
import re
from collections.abc import Iterator

from bot.core.errors import Refused
from bot.core.markdown import code, plain
from bot.pins.document import Document
from bot.pins.pin import Pin, Span
from bot.pins.template import REGEX_SECONDS

_MOST_REPEATS = 100_000


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    import regex  # unlike `re`, it can be given a time limit

    seconds = REGEX_SECONDS + len(document.text) // 2_000_000
    try:
        search = regex.finditer(pin.selector or "", document.text, regex.MULTILINE, timeout=seconds)
        places = sorted(found.span("value") for found in search if found["value"])
    except (TimeoutError, MemoryError) as error:
        raise Refused(
            f"The pattern {code(pin.selector)} was stopped: it takes over {seconds:g} s on "
            f"{code(document.path)}. Look for a repeat within a repeat, such as `(a+)+`."
        ) from error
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
    import regex

    # Compiling unrolls counted repeats, and has no time limit.
    counts = [max(int(least), 1) for least in re.findall(r"\)\{(\d{1,12})", pattern)]
    widest = max((int(least) for least in re.findall(r"(?<!\))\{(\d{1,12})", pattern)), default=1)
    if math.prod(counts) * max(widest, 1) > _MOST_REPEATS:
        return f"{code(pattern)} has counted repeats that are too large. Use `+` or `*`."
    try:
        groups = regex.compile(pattern, regex.MULTILINE).groupindex
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        return f"{code(pattern)} is not a regular expression: {plain(str(error))}."
    if "value" not in groups:
        return f"{code(pattern)} needs a group around the text to change: `(?P<value>...)`."
    return None
