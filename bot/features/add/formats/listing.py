"""A list of requirements in a file, whatever its format, and the place of a new one in it."""

import re
from collections.abc import Callable, Sequence

from packaging.utils import canonicalize_name

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.pins.document import Document, Splice
from bot.pins.formats.requirement import NAME

_REQUIREMENT = lazy_regex(rf"({NAME})\s*+(?:\[[^\]]*\])?\s*+(\(?\s*+[<>=!~][^;]*|@.*)?(?:;.*)?")


@frozen
class ListedPackage:
    """One requirement in a list. `start` and `end` include its quotes, and `text` does not."""

    name: str
    specifier: str
    text: str
    start: int
    end: int
    quote: str = ""


def read_entry(text: str, start: int, end: int, quote: str = "") -> ListedPackage | None:
    """Parses one requirement. None for a path, a URL, an option or a variable."""
    found = _REQUIREMENT.fullmatch(text.strip())
    if not found or found[1].endswith((".whl", ".tar.gz", ".zip")):
        return None
    return ListedPackage(found[1], re.sub(r"[\s()]", "", found[2] or ""), text.strip(), start, end, quote)


@frozen
class PackageList:
    """One list of requirements in a file.

    `label` names it in a refusal. `end` is where its first entry would go, if it has none.
    """

    label: str
    entries: tuple[ListedPackage, ...]
    start: int
    end: int

    def named(self, package: str) -> list[ListedPackage]:
        return [
            entry for entry in self.entries if canonicalize_name(entry.name) == canonicalize_name(package)
        ]


@frozen
class Insertion:
    """A requirement to write. It goes next to `anchor`, or with none, at the end of its list."""

    package: str
    text: str
    comment: str | None
    hashes: Sequence[str]
    anchor: ListedPackage | None = None
    before: bool = False

    def comment_above(self, document: Document, offset: int, mark: str = "#") -> Splice:
        """The comment on a line of its own, indented like the line that holds the offset."""
        line = document.line(document.line_number(offset))
        indent, at = line[: len(line) - len(line.lstrip())], document.line_start(offset)
        return Splice(at, at, f"{indent}{mark} {self.package}: {self.comment}\n")


def alphabetical_place(entries: Sequence[ListedPackage], package: str) -> tuple[ListedPackage | None, bool]:
    """The entry to go next to and whether to go before it, if the list is in order."""
    orders: list[Callable[[str], str]] = [canonicalize_name, str.lower, lambda name: name.lower() + "=", str]
    for order in orders if len(entries) > 1 else []:
        keys = [order(entry.name) for entry in entries]
        if keys == sorted(keys):
            earlier = sum(key < order(package) for key in keys)
            return (entries[earlier - 1], False) if earlier else (entries[0], True)
    return None, False
