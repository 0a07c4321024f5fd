"""A limit for a package that a file lists already, with no version or with an open range."""

from bot.core.regexes import lazy_regex
from bot.features.add.formats.listing import ListedPackage
from bot.versions.schemes import PEP440

_UP_TO_MARKER = lazy_regex(r"[^;]*?(?<!\s)(?=\s*+\)?\s*+(?:;|$))")
_BOUNDS = {">": ("floor",), ">=": ("floor",), "<": ("ceiling",), "<=": ("ceiling",), "!=": ()}


def _bounds(specifier: str) -> set[str]:
    clauses = PEP440.specifier(specifier) or ()
    return {bound for clause in clauses for bound in _BOUNDS.get(clause.operator, ("floor", "ceiling"))}


def has_clauses(entry: ListedPackage, wanted: str) -> bool:
    """Whether the entry has each wanted clause, whatever others it has."""
    own, clauses = PEP440.specifier(entry.specifier), PEP440.specifier(wanted)
    return own is not None and clauses is not None and set(clauses) <= set(own)


def narrowed(entry: ListedPackage, wanted: str) -> str | None:
    """The entry's text with the wanted clauses too. None if they would compete with its own."""
    is_pinned = entry.specifier.startswith("==")
    if is_pinned or PEP440.specifier(entry.specifier) is None or _bounds(entry.specifier) & _bounds(wanted):
        return None
    head = _UP_TO_MARKER.match(entry.text)
    at = head.end() if head else len(entry.text)
    comma = (", " if ", " in entry.text[:at].rpartition("]")[2] else ",") if entry.specifier else ""
    return entry.text[:at] + comma + wanted + entry.text[at:]
