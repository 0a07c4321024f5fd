"""The dependency arrays of a `pyproject.toml`."""

import re

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.features.add.formats.listing import Insertion, ListedPackage, PackageList, read_entry
from bot.pins.document import Document, Splice
from bot.pins.pin import Span
from bot.pins.trees import Node, read_trees

MAIN = "project.dependencies"
_EMPTY_MAIN = lazy_regex(
    r"^\[[ \t]*project[ \t]*\].*\n(?:(?!\[).*\n)*?[ \t]*dependencies[ \t]*=[ \t]*\[", re.MULTILINE
)
_COMMA = lazy_regex(r"[ \t]*,")
_REST_OF_LINE = lazy_regex(r"[ \t]*+,?[ \t]*+(?:#.*)?(?=\n)")


def listings(document: Document) -> list[PackageList]:
    """Lists the dependency arrays, `project.dependencies` first where there is one."""
    root = _table(read_trees(document)[0])
    project = _table(root.get("project"))
    arrays = {MAIN: project.get("dependencies")}
    for prefix, groups in (
        ("project.optional-dependencies", project.get("optional-dependencies")),
        ("dependency-groups", root.get("dependency-groups")),
    ):
        arrays |= {f"{prefix}.{name}": array for name, array in _table(groups).items()}
    arrays["build-system.requires"] = _table(root.get("build-system")).get("requires")
    found = []
    for label, array in arrays.items():
        strings = [item for item in array if isinstance(item, Span)] if isinstance(array, list) else []
        if entries := tuple(filter(None, (_entry(document, span) for span in strings))):
            found.append(PackageList(label, entries, entries[0].start, entries[-1].end))
        elif label == MAIN and array == [] and (opening := _EMPTY_MAIN.search(document.text)):
            found.append(PackageList(label, (), opening.end(), opening.end()))
    if not found:
        raise Refused(f"{code(document.path)} has no {code(MAIN)} array to add to.")
    return found


def _table(node: "Node | None") -> dict[str, Node]:
    return node if isinstance(node, dict) else {}


def _entry(document: Document, span: Span) -> ListedPackage | None:
    start = max(document.text.rfind(quote, document.line_start(span.start), span.start) for quote in "\"'")
    quote = document.text[start]
    end = document.text.find(quote, span.end) + 1
    return read_entry(document.text[span.start : span.end], start, end, quote)


def splices(document: Document, listing: PackageList, new: Insertion) -> list[Splice]:
    comment = f"  # {new.comment}" if new.comment else ""
    if not listing.entries:
        return [_first(document, listing.end, f'"{new.text}"', comment)]
    anchor = new.anchor or listing.entries[-1]
    item, indent = f"{anchor.quote}{new.text}{anchor.quote}", document.before(anchor.start)
    rest = _REST_OF_LINE.match(document.text, anchor.end)
    if indent.strip() or not rest:
        return _inline(document, anchor, item, new)
    if new.before:
        return [Splice(anchor.start, anchor.start, f"{item},{comment}\n{indent}")]
    if _COMMA.match(document.text, anchor.end):
        return [Splice(rest.end(), rest.end(), f"\n{indent}{item},{comment}")]
    return [Splice(anchor.end, rest.end(), f",{rest[0]}\n{indent}{item}{comment}")]


def rewriting(document: Document, listing: PackageList, old: ListedPackage, new: Insertion) -> list[Splice]:
    comment = [new.comment_above(document, old.start)] if new.comment else []
    return [*comment, Splice(old.start, old.end, f"{old.quote}{new.text}{old.quote}")]


def _first(document: Document, at: int, item: str, comment: str) -> Splice:
    if rest := _REST_OF_LINE.match(document.text, at):
        return Splice(rest.end(), rest.end(), f"\n    {item},{comment}")
    return Splice(at, at, f"\n    {item},{comment}\n" if comment else item)


def _inline(document: Document, anchor: ListedPackage, item: str, new: Insertion) -> list[Splice]:
    at = anchor.start if new.before else anchor.end
    added = [Splice(at, at, f"{item}, " if new.before else f", {item}")]
    return added + ([new.comment_above(document, anchor.start)] if new.comment else [])
