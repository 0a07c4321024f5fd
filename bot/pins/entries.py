"""What the manifests that list packages in tables have in common."""

import re
from collections.abc import Callable, Iterable, Iterator

from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.core.markdown import code, suggestion
from bot.pins.document import Document
from bot.pins.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced
from bot.pins.pin import Pin, Span
from bot.pins.trees import Node

NO_LOWER_BOUND = "it has no single lower bound"
FROM_ELSEWHERE = "it does not come from a registry"


@frozen
class Entry:
    """One package in a manifest. `span` is its version or lower bound, unless there is a `doubt`."""

    package: str  # as a pin selects it
    source: DraftSource | None
    span: Span
    value: str = "{version}"
    doubt: str | None = None  # why it is no pin
    registry: str | None = None  # the registry or channel that it names for itself
    build: str | None = None  # a pattern for conda's build strings
    on_request: bool = False


Reader = Callable[[Document], Iterable[Entry]]


def table(node: "Node | None", *keys: str) -> dict[str, Node]:
    """The table at these keys. It is empty if there is none."""
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}


def text_of(document: Document, node: "Node | None") -> str | None:
    return document.text[node.start : node.end] if isinstance(node, Span) else None


def series_template(version: str) -> str:
    """The template of a version that stands for a whole series: `{major}.x` for `1.x`."""
    names = iter(("{major}", "{minor}", "{patch}"))
    return re.sub(r"\d+", lambda _: next(names), version, count=3)


def scan(file: TextFile, kind: str, read: Reader) -> Iterator[Found]:
    try:
        entries = list(read(Document(file.path, file.content.encode(errors="surrogateescape"))))
    except Refused as fault:
        yield Unplaced(file.at(0), "dependency table", str(fault))
        return
    for entry in entries:
        location, held = file.at(entry.span.start), file.content[entry.span.start : entry.span.end]
        name = entry.source.location if entry.source else entry.package
        if entry.doubt:
            yield Unplaced(location, f"{name} {held}".strip(), entry.doubt)
        else:
            yield Mention(
                name,
                location,
                (DraftPin.of(kind, held, package=entry.package, value=entry.value),),
                entry.source,
                re.sub(r"(?:\.[xX*])+$", "", held),
                is_range=bool(entry.span.bounds),
                is_tool=entry.source is None,
                on_request=entry.on_request,
            )


def selected(document: Document, pin: Pin, read: Reader) -> list[Entry]:
    """The entries of a pin's package, in the order of the file."""
    return document.once(read, lambda: _by_package(document, read)).get(pin.selector or "", [])


def _by_package(document: Document, read: Reader) -> dict[str, list[Entry]]:
    packages: dict[str, list[Entry]] = {}
    for entry in sorted(read(document), key=lambda each: each.span.start):
        if not entry.doubt:
            packages.setdefault(entry.package, []).append(entry)
    return packages


def spans(document: Document, pin: Pin, read: Reader) -> list[Span]:
    return [each.span for each in selected(document, pin, read)]


def hint(document: Document, pin: Pin, read: Reader) -> str:
    doubts = {each.package: each.doubt for each in read(document)}
    if doubt := doubts.get(pin.selector or ""):
        return f"{code(document.path)} lists {code(pin.selector)}, but {doubt}."
    close = suggestion(pin.selector or "", doubts)
    return f"No dependency table in {code(document.path)} gives {code(pin.selector)} a version.{close}"


def fault(package: str, shape: str) -> str | None:
    if re.fullmatch(shape, package, re.ASCII):
        return None
    return f"{code(package)} is not a package name. Give the name alone, without a version."
