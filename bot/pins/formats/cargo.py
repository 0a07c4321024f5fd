"""A crate's version in `Cargo.toml`: exact, or the lower bound of a range."""

import re
from collections.abc import Iterator

from bot.core.regexes import lazy_regex
from bot.pins import entries
from bot.pins.document import Document
from bot.pins.entries import Entry, table, text_of
from bot.pins.formats.names import CRATE
from bot.pins.mentions import DraftSource, Found, TextFile
from bot.pins.pin import Pin, Span
from bot.pins.trees import read_trees

_TABLE = lazy_regex(r"(?:(?:dev|build)[-_])?dependencies")
_RANGE = lazy_regex(
    r"(?P<operator>\^|~|>=|=|)\s*(?P<version>\d[\w.*+-]*+)"
    r"(?P<ceiling>\s*,\s*<=?\s*\d[\w.-]*)?"
)


def wants(path: str) -> bool:
    return path.rpartition("/")[2] == "Cargo.toml"


def read(document: Document) -> Iterator[Entry]:
    """Yields the crates of the package, its targets and its workspace, under their published names."""
    (top,) = read_trees(document)
    for owner in (top, table(top, "workspace"), *table(top, "target").values()):
        for key in filter(_TABLE.fullmatch, table(owner)):
            for name, written in table(owner, key).items():
                options = written if isinstance(written, dict) else {"version": written}
                name = text_of(document, options.get("package")) or name
                version, git = options.get("version"), options.get("git")
                if "path" in options or text_of(document, version) == "*":
                    continue
                if isinstance(git, Span):
                    yield Entry(name, None, Span(git.start, git.start), doubt=entries.FROM_ELSEWHERE)
                elif isinstance(version, Span):
                    yield _entry(document.text, name, version, text_of(document, options.get("registry")))


def _entry(text: str, name: str, written: Span, registry: str | None) -> Entry:
    source, found = DraftSource("cargo", name), _RANGE.fullmatch(text, written.start, written.end)
    if not found:
        return Entry(name, source, written, doubt=entries.NO_LOWER_BOUND)
    version, operator = found["version"], found["operator"] or "^"  # a bare version is a caret range
    is_series = "*" in version or (operator == "=" and re.fullmatch(r"\d+(?:\.\d+)?", version))
    bounds = None if is_series or operator == "=" else operator + version + (found["ceiling"] or "")
    value = entries.series_template(version) if is_series else "{version}"
    return Entry(name, source, Span(*found.span("version"), bounds=bounds), value, registry=registry)


def scan(file: TextFile) -> Iterator[Found]:
    return entries.scan(file, "cargo", read)


def spans(document: Document, pin: Pin) -> list[Span]:
    return entries.spans(document, pin, read)


def hint(document: Document, pin: Pin) -> str:
    return entries.hint(document, pin, read)


def fault(package: str) -> str | None:
    return entries.fault(package, CRATE)
