"""What follows `@` in a workflow's `uses:`; the trailing comment too if the template has one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.document import Document
from bot.pins.formats.names import near_name
from bot.pins.mentions import DraftPin, Found, Mention, TextFile
from bot.pins.pin import Pin, Span

_USES = r"""uses["']?[ \t]*:\s*(?:[>|]-?\s+|&\S+\s+)?["']?"""
_STEP = lazy_regex(r"""\buses:[ \t]*["']?(?P<repo>\w[\w-]*/[\w.-]++)[\w./-]*@(?P<ref>[\w./-]+)(?P<rest>.*)""")
_FLOATING = {0: "{major}", 1: "{major}.{minor}"}  # by the number of dots


def wants(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def scan(file: TextFile) -> Iterator[Found]:
    for found in _STEP.finditer(file.content):
        if file.is_comment(found.start()):
            continue
        repo, ref = found["repo"], found["ref"]
        place = DraftPin.of("action", ref, name=repo)
        seen = shapes.git_mention(file.at(found.start()), f"https://github.com/{repo}", ref, place)
        if isinstance(seen, Mention) and (value := floating_template(ref)):
            seen = replace(seen, places=(place.with_options(value=value),))
        yield shapes.commented(seen, found["rest"])


def floating_template(ref: str) -> str | None:
    """The template of a ref that is short enough to stand for a series: `v{major}` for `v4`."""
    shape = shapes.shape_of(ref)
    floating = shape and _FLOATING.get(shape.version.count("."))
    return shape.template.replace("{version}", floating) if shape and floating else None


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
