"""A pip requirements file: one requirement a line."""

import re

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.features.add.formats.listing import Insertion, ListedPackage, PackageList, read_entry
from bot.pins.document import Document, Splice
from bot.pins.hashes import hash_options

_LOGICAL_LINE = lazy_regex(r"^[ \t]*(\w(?:\\[ \t]*\n|.)*)", re.MULTILINE)
_HASHES = lazy_regex(r"(?<![\s\\])([\s\\]++)(--hash[= ]\S+(?:[\s\\]+--hash[= ]\S+)*)")
# Indented comments (`# via`) are about the line above them, and so are those that end a paragraph.
_OWN_COMMENTS = lazy_regex(r"(?:\n[ \t]*#.*)++(?=\n[ \t]*\n|\n?\Z)|(?:\n[ \t]+#.*)*")


def listings(document: Document) -> list[PackageList]:
    entries = []
    for line in _LOGICAL_LINE.finditer(document.text):
        text = re.split(r"\s#|\s--", re.sub(r"\\[ \t]*\n", " ", line[1]))[0]
        if entry := read_entry(text, *line.span(1)):
            entries.append(entry)
    end = len(document.text.rstrip())
    return [PackageList("the requirements", tuple(entries), 0, document.line_end(end))]


def splices(document: Document, listing: PackageList, new: Insertion) -> list[Splice]:
    neighbour = new.anchor or (listing.entries[-1] if listing.entries else None)
    indent = document.before(neighbour.start) if neighbour else ""
    line = indent + new.text + _hashes(document, new) + (f"  # {new.comment}" if new.comment else "")
    if not document.text.strip():
        return [Splice(0, 0, line + "\n")]
    if new.anchor and new.before:
        at = _above(document, new.anchor)
        return [Splice(at, at, line + "\n")]
    comments = _OWN_COMMENTS.match(document.text, new.anchor.end) if new.anchor else None
    at = comments.end() if comments else listing.end
    return [Splice(at, at, "\n" + line)]


def rewriting(document: Document, listing: PackageList, old: ListedPackage, new: Insertion) -> list[Splice]:
    """The splices that rewrite an entry.

    The reason goes after the entry, or above it where the line has more to it.
    """
    end = old.start + len(old.text)
    written = [Splice(old.start, end, new.text)] if document.text[old.start : end] == old.text else []
    if not new.comment:
        return written
    if document.text[end : old.end].strip():
        return [new.comment_above(document, old.start), *written]
    return [*written, Splice(end, end, f"  # {new.comment}")]


def _above(document: Document, entry: ListedPackage) -> int:
    """The offset above the comments about the entry, but below the file's header."""
    start = at = document.line_start(entry.start)
    while at and document.before(at - 1).lstrip().startswith("#"):
        at = document.line_start(at - 1)
    return at or start


def _hashes(document: Document, new: Insertion) -> str:
    """Writes a new requirement's `--hash` options, if the file has any.

    One hash in a file makes pip demand them of every requirement.
    """
    options = (found for found in _HASHES.finditer(document.text) if not document.in_comment(found.start(2)))
    model = next(options, None)
    if model is None:
        return ""
    if not new.hashes:
        raise Refused(
            f"{code(document.path)} has `--hash` options, so {code(new.text)} needs them too. "
            "That takes one exact version, from an index that lists its hashes."
        )
    return model[1] + hash_options(document.text, model.span(2), new.hashes)
