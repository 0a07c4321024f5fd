"""A package's version in `package.json`: exact, or the lower bound of a range."""

import re
from collections.abc import Iterator

from bot.core.regexes import lazy_regex
from bot.pins import entries
from bot.pins.document import Document
from bot.pins.entries import Entry, table
from bot.pins.formats.names import NPM_PACKAGE
from bot.pins.mentions import DraftSource, Found, TextFile
from bot.pins.pin import Pin, Span
from bot.pins.trees import read_trees

_INSTALLED = ("dependencies", "devDependencies", "optionalDependencies")
_ALIAS = lazy_regex(rf"npm:(?:(?!\d+\.)(?P<package>{NPM_PACKAGE})(?:@|$))?")
_RANGE = lazy_regex(
    r"\s*(?P<operator>\^|~|>=|=|)\s*v?(?P<version>\d[\w.*+-]*+)"
    r"(?:\s+(?P<ceiling><=?)\s*(?P<limit>\d[\w.-]*))?\s*"
)
_UNVERSIONED = lazy_regex(r"(?:workspace|file|link|portal|catalog):.*|[.~]*/.*|\$.*|\*?|[a-z]+")


def wants(path: str) -> bool:
    return path.rpartition("/")[2] == "package.json"


def read(document: Document) -> Iterator[Entry]:
    """Yields the entries of every table.

    Overrides, and peers that the package does not install itself, state what it tolerates: they move on
    request. A peer range that it also installs is left as wide as it is.
    """
    (top,) = read_trees(document)
    installed = [each for key in _INSTALLED for each in table(top, key).items()]
    names = {name for name, _ in installed}
    peers = [each for each in table(top, "peerDependencies").items() if each[0] not in names]
    forced = [table(top, "overrides"), table(top, "resolutions"), table(top, "pnpm", "overrides")]
    for listed in (installed, peers, *(each.items() for each in forced)):
        for name, written in listed:
            if isinstance(written, Span) and re.fullmatch(NPM_PACKAGE, name):
                yield from _entry(document.text, name, written, on_request=name not in names)


def _entry(text: str, name: str, written: Span, *, on_request: bool) -> Iterator[Entry]:
    start = written.start
    if alias := _ALIAS.match(text, start, written.end):
        name, start = alias["package"] or name, alias.end()
    source = DraftSource("npm", name)
    if found := _RANGE.fullmatch(text, start, written.end):
        version, is_range = found["version"], found["operator"].strip("=") != ""
        is_series = re.fullmatch(r"[\d.]+(?:\.[xX*])+" if is_range else r"\d+(?:\.\d+)?(?:\.[xX*])*", version)
        bounds = (
            found["operator"] + version + (f",{found['ceiling']}{found['limit']}" if found["limit"] else "")
        )
        span = Span(*found.span("version"), bounds=bounds if is_range else None)
        value = entries.series_template(version) if is_series else "{version}"
        yield Entry(name, source, span, value, on_request=on_request)
    elif not _UNVERSIONED.fullmatch(text, start, written.end):
        is_address = re.search("[:/]", text[start : written.end])
        yield Entry(
            name, source, written, doubt=entries.FROM_ELSEWHERE if is_address else entries.NO_LOWER_BOUND
        )


def scan(file: TextFile) -> Iterator[Found]:
    return entries.scan(file, "npm", read)


def spans(document: Document, pin: Pin) -> list[Span]:
    return entries.spans(document, pin, read)


def hint(document: Document, pin: Pin) -> str:
    return entries.hint(document, pin, read)


def fault(package: str) -> str | None:
    return entries.fault(package, NPM_PACKAGE)
