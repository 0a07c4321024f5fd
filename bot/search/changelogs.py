"""Finds a changelog that is one section of a file, as in a README or an RPM's spec file."""

import re
from functools import lru_cache

from bot.core.regexes import lazy_regex
from bot.search.files import is_prose

_TITLE = r"(?:change ?log|release (?:notes|history)|version history)"
_HEADING = lazy_regex(rf"(?im)^(?:(#{{1,6}}) {_TITLE} *\r?$|{_TITLE} *\r?\n([-=~^*])\2\2)")


@lru_cache(maxsize=1)  # the places of one file are weighed one after another
def section(path: str, text: str) -> range:
    """Its offsets. It ends at the next heading of its own rank."""
    if path.endswith((".spec", ".spec.in")) and (start := text.find("\n%changelog")) >= 0:
        return range(start, len(text))
    if not (is_prose(path) and (heading := _HEADING.search(text))):
        return range(0)
    hashes, underline = heading.groups()
    rank = rf"#{{1,{len(hashes)}}} " if hashes else rf"\S.*\n{re.escape(underline * 3)}"
    following = re.compile(rf"(?m)^{rank}").search(text, heading.end())
    return range(heading.start(), following.start() if following else len(text))
