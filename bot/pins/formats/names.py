"""What the kinds that look for a name share."""

import re

from bot.core.markdown import code, suggestion
from bot.core.regexes import lazy_regex
from bot.pins.document import Document

NPM_PACKAGE = r"(?:@\w[\w.-]*/)?\w[\w.-]*"
GO_MODULE = r"\w[\w.~-]*(?:/[\w~-][\w.~+-]*)*"
CRATE = r"\w[\w-]*"
CONDA_PACKAGE = r"\w[\w.-]*"

_MOST_NAMES = 2000
_BREAK = lazy_regex(r"(?:\A|[^\w.-]|:-|\\[nrt])\Z")  # with a shell default's `:-` and a string's `\n`


def starts_name(before: str) -> bool:
    """Whether a name that follows this text is whole, and not the end of a longer one."""
    return bool(_BREAK.search(before[-2:]))


def near_name(document: Document, name: str, pattern: str) -> str | None:
    """A hint naming the closest of the names that the pattern's one group finds."""
    seen = list(dict.fromkeys(re.findall(pattern, document.text)))[:_MOST_NAMES]
    others = [other for other in seen if other != name]
    longer = next((other for other in others if other.endswith("/" + name)), None)
    close = f" Did you mean {code(longer)}?" if longer else suggestion(name, others)
    return f"{code(document.path)} does not pin {code(name)}.{close}" if close else None
