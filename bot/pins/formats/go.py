"""A module's version in `go.mod`. The value leaves out the `v`."""

import re
from collections.abc import Iterator

from bot.core.regexes import lazy_regex
from bot.pins import entries
from bot.pins.document import Document
from bot.pins.entries import Entry
from bot.pins.formats.names import GO_MODULE
from bot.pins.mentions import DraftSource, Found, TextFile
from bot.pins.pin import Pin, Span

_LINE = lazy_regex(r"^[ \t]*(?P<text>(?:[^/\r\n]|/(?!/))*+)(?P<comment>[^\r\n]*)", re.MULTILINE)
_VERB = lazy_regex(r"(?P<verb>[a-z]+)\b[ \t]*(?P<opens>\([ \t]*$)?")
_MODULE = rf"""["`]?(?P<module>{GO_MODULE})["`]?[ \t]+["`]?v(?P<version>\d[\w.+-]*)["`]?[ \t]*$"""
_REQUIRED = lazy_regex(_MODULE)
_REPLACED = lazy_regex(
    rf"""["`]?(?P<old>{GO_MODULE})["`]?(?:[ \t]+v(?P<only>[\w.+-]++))?[ \t]*=>[ \t]*(?:{_MODULE})?"""
)


def wants(path: str) -> bool:
    return path.rpartition("/")[2] == "go.mod"


def directives(text: str, wanted: str) -> Iterator[tuple[int, int, str]]:
    """Yields where the arguments of each such directive start and end, and its comment.

    A directive is a line of its own or of a block. Its comment follows it, or else is the lines above it,
    or else is the block's.
    """
    block, above, of_block = None, "", ""
    for line in _LINE.finditer(text):
        (start, end), verb, comment = line.span("text"), block, line["comment"].removeprefix("//").strip()
        if start == end:
            above = f"{above} {comment}"[:500].strip() if comment else ""
            continue
        if line["text"].startswith(")"):
            block = verb = None
        elif not block and (head := _VERB.match(text, start, end)):
            block, verb, start = head["opens"] and head["verb"], head["verb"], head.end()
            of_block = above if block else ""
        if verb == wanted and start < end:
            yield start, end, comment or above or of_block
        above = ""


def read(document: Document) -> Iterator[Entry]:
    """Yields the modules that are built: those required, or what replaces them."""
    text = document.text
    replacements = {
        (found["old"], found["only"]): found
        for start, end, _ in directives(text, "replace")
        if (found := _REPLACED.match(text, start, end))
    }
    for start, end, comment in directives(text, "require"):
        if required := _REQUIRED.match(text, start, end):
            module, version = required["module"], required["version"]
            is_indirect = comment.partition(";")[0].strip() == "indirect"
            other = replacements.get((module, version)) or replacements.get((module, None))
            if not other or (other["module"], other["version"], other["only"]) == (module, version, None):
                yield _entry(required, is_indirect)
            if other and other["module"]:
                yield _entry(other, is_indirect)


def excluded(text: str, module: str) -> set[str]:
    """The versions of a module that `exclude` rules out."""
    lines = (_REQUIRED.match(text, start, end) for start, end, _ in directives(text, "exclude"))
    return {found["version"] for found in lines if found and found["module"] == module}


def _entry(found: re.Match[str], is_indirect: bool) -> Entry:
    module = found["module"]
    return Entry(module, DraftSource("go", module), Span(*found.span("version")), on_request=is_indirect)


def scan(file: TextFile) -> Iterator[Found]:
    return entries.scan(file, "go", read)


def spans(document: Document, pin: Pin) -> list[Span]:
    return entries.spans(document, pin, read)


def hint(document: Document, pin: Pin) -> str:
    return entries.hint(document, pin, read)


def fault(package: str) -> str | None:
    return entries.fault(package, GO_MODULE)
