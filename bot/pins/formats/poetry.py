"""A package's version in the dependency tables of Poetry and Pipenv: exact, or the lower bound of a range."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from bot.core.errors import Refused
from bot.core.markdown import code, suggestion
from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.pins.formats import requirement
from bot.pins.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced
from bot.pins.pin import Pin, Span
from bot.pins.trees import Node, read_trees

_CONSTRAINT = lazy_regex(r"\s*+(?P<operator>\^|~=?|>=?|==?|)\s*(?P<version>\d[\w.!-]*+\*?)\s*(?:,[^|]*)?")

fault = requirement.fault


def wants(path: str) -> bool:
    return path.endswith(("pyproject.toml", "Pipfile"))


def scan(file: TextFile) -> Iterator[Found]:
    if not re.search(r"^\s*\[(?:tool\.poetry|(?:dev-)?packages)", file.content, re.MULTILINE):
        return
    try:
        entries = list(_entries(Document(file.path, file.content.encode(errors="surrogateescape"))))
    except Refused:
        yield Unplaced(file.at(0), "dependency table", "the file is not valid TOML")
        return
    for name, written, is_private in entries:
        location, text = file.at(written.start), file.content[written.start : written.end]
        if name == "python" or text == "*":
            continue
        if not (found := _CONSTRAINT.fullmatch(text)):
            yield Unplaced(location, f"{name} {text}", "it has no single lower bound")
            continue
        held, is_range = found["version"], found["operator"].strip("=") != ""
        is_short = found["operator"] == "~=" and re.fullmatch(r"\d+\.\d+", held)
        place = DraftPin.of(
            "poetry", held, package=name, value="{major}.{minor}" if is_short else "{version}"
        )
        source = None if is_private else DraftSource("pypi", name)
        yield Mention(name, location, (place,), source, held.removesuffix(".*"), is_range=is_range)


def _table(node: Node, key: str) -> dict[str, Node]:
    child = node.get(key) if isinstance(node, dict) else None
    return child if isinstance(child, dict) else {}


def _entries(document: Document) -> Iterator[tuple[str, Span, bool]]:
    """Each package, its constraint, and whether it names an index of its own."""
    (top,) = read_trees(document)
    poetry = _table(_table(top, "tool"), "poetry")
    tables = [_table(poetry, "dependencies"), _table(poetry, "dev-dependencies")]
    tables += [_table(group, "dependencies") for group in _table(poetry, "group").values()]
    for table in (*tables, _table(top, "packages"), _table(top, "dev-packages")):
        for name, entry in table.items():
            for each in entry if isinstance(entry, list) else [entry]:
                options = each if isinstance(each, dict) else {"version": each}
                if isinstance(version := options.get("version"), Span):
                    yield canonicalize_name(name), version, bool(options.keys() & {"source", "index"})


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    own = (span for name, span, _ in _entries(document) if name == canonicalize_name(pin.selector or ""))
    for span in sorted(own, key=lambda each: each.start):
        if found := _CONSTRAINT.fullmatch(document.text, span.start, span.end):
            yield Span(*found.span("version"), bounds=found[0] if found["operator"].strip("=") else None)


def hint(document: Document, pin: Pin) -> str:
    close = suggestion(pin.selector or "", [name for name, _, _ in _entries(document)])
    return f"No dependency table in {code(document.path)} gives {code(pin.selector)} a version.{close}"
