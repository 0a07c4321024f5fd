"""What follows `@` in a workflow's `uses:`; the trailing comment too if the template has one."""

import re
from collections.abc import Iterator

from bot.core.markdown import code
from bot.pins.document import Document
from bot.pins.kinds.names import near_name
from bot.pins.pin import Pin, Span

_USES = r"""uses["']?[ \t]*:\s*(?:[>|]-?\s+|&\S+\s+)?["']?"""


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    name = re.escape(pin.selector or "")
    pattern = rf"""{_USES}(?i:{name})(?:/[^\s@]*)?@([^\s"',}}#\\]+{_comment(pin.value)})"""
    for found in re.finditer(pattern, document.text):
        yield Span(*found.span(1), commented=document.in_comment(found.start()))


def _comment(template: str) -> str:
    """A pattern for as many words of the comment as the template has, so that a remark may follow them."""
    _, mark, comment = template.partition("#")
    if not mark:
        return ""
    most = "" if "{*}" in comment else len(comment.split())
    return rf"""(?:["']?[ \t]+#(?:[ \t]*[^\s\\]++){{0,{most}}})?"""


def hint(document: Document, pin: Pin) -> str | None:
    return near_name(document, pin.selector or "", _USES + r"([\w.-]+/[\w.-]+)")


def fault(name: str) -> str | None:
    if re.fullmatch(r"[\w.-]+(?:/[\w.-]+)+", name):
        return None
    return f"{code(name)} is not an action's name. Give `OWNER/REPO`, without `@` and a version."
