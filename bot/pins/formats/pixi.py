"""A package's version in pixi's tables. A pin selects a conda package as `NAME`, else as `pypi:NAME`."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from bot.core.regexes import lazy_regex
from bot.pins import entries
from bot.pins.document import Document
from bot.pins.entries import Entry, table, text_of
from bot.pins.formats import conda
from bot.pins.mentions import DraftSource, Found, TextFile
from bot.pins.pin import Pin, Span
from bot.pins.trees import Node, read_trees

_TABLE = lazy_regex(r"(?:(?:pypi|host|build|run)-)?dependencies")
_RANGE = lazy_regex(
    r"(?P<operator>~=|>=|==?|)\s*(?P<version>\d[\w.!+-]*+\*?)"
    r"(?:\s*,\s*(?:<=?|!=)\s*[\w.*]+)*(?: (?P<build>\S+))?"
)


def wants(path: str) -> bool:
    return path.rpartition("/")[2] in ("pixi.toml", "pyproject.toml")


def settings(document: Document) -> dict[str, Node]:
    """The part of a manifest that is pixi's."""
    if not document.path.endswith("pyproject.toml"):
        return table(read_trees(document)[0])
    return table(read_trees(document)[0], "tool", "pixi") if "pixi" in document.text else {}


def read(document: Document) -> Iterator[Entry]:
    """Yields the packages of the workspace, its features and their targets."""
    top = settings(document)
    features = [top, table(top, "package"), *table(top, "feature").values()]
    for owner in (*features, *(target for each in features for target in table(each, "target").values())):
        for key in filter(_TABLE.fullmatch, table(owner)):
            for name, written in table(owner, key).items():
                options: dict[str, Node] = written if isinstance(written, dict) else {"version": written}
                version = options.get("version")
                if isinstance(version, Span) and text_of(document, version) != "*":
                    yield _entry(document, name, version, options, is_python=key.startswith("pypi"))


def _entry(
    document: Document, name: str, written: Span, options: dict[str, Node], *, is_python: bool
) -> Entry:
    package, source = name.lower(), conda.source_of(name.lower())
    if is_python:
        name = canonicalize_name(name)
        package = f"pypi:{name}"
        source = DraftSource("pypi", name, index=text_of(document, options.get("index")))
    found = _RANGE.fullmatch(document.text, written.start, written.end)
    if not found:
        return Entry(package, source, written, doubt=entries.NO_LOWER_BOUND)
    build = found["build"] or text_of(document, options.get("build"))
    if conda.is_one_build(build):
        return Entry(package, source, written, doubt=conda.ONE_BUILD)
    bounds = found[0].removesuffix(f" {build}") if found["operator"].strip("=") else None
    is_short = found["operator"] == "~=" and found["version"].count(".") == 1
    value = "{major}.{minor}" if is_short else "{version}"
    span = Span(*found.span("version"), bounds=bounds)
    return Entry(
        package, source, span, value, registry=text_of(document, options.get("channel")), build=build
    )


def channels(document: Document) -> list[str]:
    """The channels of the features, then those of the workspace."""
    top = settings(document)
    owners = [*table(top, "feature").values(), table(top, "workspace"), table(top, "project")]
    lists = (table(owner).get("channels") for owner in owners)
    listed = (each for found in lists if isinstance(found, list) for each in found)
    return list(filter(None, (text_of(document, table(each).get("channel", each)) for each in listed)))


def scan(file: TextFile) -> Iterator[Found]:
    return entries.scan(file, "pixi", read)


def spans(document: Document, pin: Pin) -> list[Span]:
    return entries.spans(document, pin, read)


def hint(document: Document, pin: Pin) -> str:
    return entries.hint(document, pin, read)


def fault(package: str) -> str | None:
    return entries.fault(package, r"(?:pypi:)?\w[\w.-]*")
