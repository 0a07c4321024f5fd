"""A YAML, JSON or TOML scalar, by its address: `a.b.3.c`, `repos[repo=URL].rev`, `a."b.c"`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.core.markdown import code, codes, count, suggestion
from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.pins.pin import Pin, Span
from bot.pins.trees import Node, read_trees

_STEP = lazy_regex(
    r"""(?:^|\.)(?:"(?P<double>[^"]+)"|'(?P<single>[^']+)'|(?P<bare>[^.\[\]]+))"""
    r"|\[(?P<index>\d+)\]|\[(?P<field>[^=\]]+)=(?P<wanted>[^\]]+)\]"
)
_LARGEST_EXPLAINED = 2**20  # only in a smaller file does a hint list the keys that are there
_LONGEST_ADDRESS, _MOST_STEPS = 1000, 30


class PathPart(NamedTuple):
    """A key or an index; with `wanted`, the list items whose field `name` has that value."""

    name: str
    wanted: str | None = None


def _steps(address: str) -> list[PathPart]:
    return [
        PathPart(found["field"].strip(), found["wanted"].strip().strip("\"'"))
        if found["field"]
        else PathPart(found["double"] or found["single"] or found["bare"] or found["index"])
        for found in _STEP.finditer(address)
    ]


def _follow(
    document: Document, node: Node, steps: Sequence[PathPart]
) -> Iterator[tuple[Node, Sequence[PathPart]]]:
    """Each node where the walk ends, with the steps that it could not take."""
    moves = list(_moves(document, node, steps)) if steps else []
    if not moves:
        yield node, steps
    for child, taken in moves:
        yield from _follow(document, child, steps[taken:])


def _moves(document: Document, node: Node, steps: Sequence[PathPart]) -> Iterator[tuple[Node, int]]:
    name, wanted = steps[0]
    if isinstance(node, dict) and wanted is None:
        for taken in range(1, len(steps) + 1):  # a key may have dots of its own
            key = ".".join(step.name for step in steps[:taken])
            if key in node and steps[taken - 1].wanted is None:
                yield node[key], taken
    elif isinstance(node, list) and wanted is not None:
        items = {id(item): item for item in node}.values()  # aliases repeat one item
        yield from ((item, 1) for item in items if _field(document, item, name) == wanted)
    elif isinstance(node, list) and name.isdecimal() and int(name) < len(node):
        yield node[int(name)], 1


def _field(document: Document, item: Node, name: str) -> str | None:
    value = item.get(name) if isinstance(item, dict) else None
    return document.text[value.start : value.end] if isinstance(value, Span) else None


def _ends(document: Document, pin: Pin, *, whole: bool) -> list[tuple[Node, Sequence[PathPart]]]:
    steps = _steps(pin.selector or "")
    names = [step.name for step in steps]
    keys = {".".join(names[start:end]) for end in range(len(names) + 1) for start in range(end)}
    entry = (names[0], steps[1].wanted) if steps[1:] and steps[1].wanted else None
    trees = read_trees(document) if whole else read_trees(document, keys, entry)
    return [end for tree in trees for end in _follow(document, tree, steps)]


def spans(document: Document, pin: Pin) -> list[Span]:
    found = {node for node, left in _ends(document, pin, whole=False) if not left and isinstance(node, Span)}
    return sorted((span for span in found if span.end > span.start), key=lambda span: span.start)


def hint(document: Document, pin: Pin) -> str | None:
    ends = _ends(document, pin, whole=len(document.text) < _LARGEST_EXPLAINED)
    if not ends:
        return f"{code(document.path)} is empty."
    node, left = min(ends, key=lambda end: len(end[1]))
    if not left:
        what = "empty" if isinstance(node, Span) else "a mapping or a list, not one value"
        return f"{code(pin.selector)} in {code(document.path)} is {what}."
    name, wanted = left[0]
    stop = f"{code(pin.selector)} is not in {code(document.path)}:"
    if isinstance(node, dict):
        close = suggestion(name, node) or (
            f" The keys there include {codes(list(node)[:8])}." if node else ""
        )
        return f"{stop} there is no key {code(name)}.{close}"
    if isinstance(node, list) and wanted is not None:
        seen = filter(None, (_field(document, item, name) for item in node))
        return f"{stop} no item has {code(f'{name}={wanted}')}.{suggestion(wanted, seen)}"
    if isinstance(node, list):
        return f"{stop} {code(name)} is not an index of a list of {count(len(node), 'item')}, counted from 0."
    return f"{stop} what comes before {code(name)} is a single value."


def fault(address: str) -> str | None:
    if len(address) > _LONGEST_ADDRESS or len(_steps(address)) > _MOST_STEPS:
        return f"An address may have {_LONGEST_ADDRESS:,} characters and {_MOST_STEPS} steps at most."
    if _STEP.sub("", address):
        return f"{code(address)} is not an address. Write it like `a.b.3.c` or `repos[repo=URL].rev`."
    return None
