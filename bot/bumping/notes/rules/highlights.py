"""Finds the lines of release notes that upstream marks as breaking, removed or about security."""

import re
from collections.abc import Iterator
from itertools import islice

from bot.bumping.notes.rules.changelogs import outside_fences
from bot.core.regexes import lazy_regex

KINDS = BREAKING, SECURITY, MAJOR, REMOVED = "Breaking", "Security", "Major release", "Removed"

_LONGEST_ITEM = 1000
_LEADING_ITEMS = 3
_BULLET = lazy_regex(r"\s{0,12}(?:[-*+•]|\d{1,3}[.)])\s+")
_LABEL = lazy_regex(r"\*\*[^*]{1,60}\*\*:?|[^\s*+-][^.]{0,60}:")
_DENIAL = lazy_regex(
    r"\b(?:non|no|not|without)[- ](?:an? |any |known )?(?:breaking|security|backwards?[- ]incompatible)"
    r"|\bwill (?:drop|remove)",
    re.I,
)
_NOTHING = lazy_regex(r"\W*(?:none|n/a|nothing)?\W*|\W*full changelog.*|\.\. .*|<!--.*", re.I)
_IN_HEADING = {
    BREAKING: lazy_regex(r"breaking|incompatib|💥", re.I),
    SECURITY: lazy_regex(r"security|vulnerabilit", re.I),
    REMOVED: lazy_regex(r"^(?!.*\b(?:new|add)).*\bremov(?:ed|als?)\b", re.I),
}
_IN_ITEM = {
    BREAKING: lazy_regex(
        r"(?-i:\bBREAKING\b)|\bbreaking[- ]change|(?:^|[\[(*_])breaking[\])*_:]|\bbc[- ]breaking"
        r"|backwards?[- ]incompatible|^\w{1,12}(?:\([^()]{0,40}\))?!:|💥",
        re.I,
    ),
    SECURITY: lazy_regex(
        r"\bCVE-\d{4}-\d|\bGHSA-\w{4}-|vulnerabilit|(?:^|[\[(*_])security[\])*_:]"
        r"|\bsecurity (?:fix|issue|advisory|update|release|patch)",
        re.I,
    ),
    REMOVED: lazy_regex(
        r"^\W{0,3}removed\b(?! (?:an? |some )?(?:unused|unnecessary|redundant|dead|duplicate))"
        r"|\b(?:drop(?:s|ped)?|remove[sd]?) (?:\S{1,30} ){0,4}support\b|\b(?:drop(?:s|ped)?) python"
        r"|^support for .{1,80} (?:removed|dropped)"
        r"|\bno longer support|\bremoved? (?:the )?deprecated"
        r"|\b(?:was|were|ha(?:s|ve) been|(?:is|are) now) (?:removed|dropped)",
        re.I,
    ),
}


def highlights(notes: str, *, is_major: bool = False) -> list[tuple[str, str]]:
    """The marked items, each after its kind. A major release that marks no break adds its first ones."""
    items = list(_items(notes))
    marked = [(kind, item) for under, item in items if (kind := under or kind_of(item))]
    if is_major and not any(kind == BREAKING for kind, _ in marked):
        others = (item for under, item in items if not (under or kind_of(item) or item.startswith("Bump ")))
        marked += [(MAJOR, item) for item in islice(others, _LEADING_ITEMS)]
    return marked


def kind_of(item: str) -> str | None:
    """How an item or a commit's subject is marked by its own words."""
    return _first_fit(_IN_ITEM, item[:_LONGEST_ITEM])


def _first_fit(patterns: dict[str, re.Pattern[str]], text: str) -> str | None:
    text = _DENIAL.sub("", text)
    return next((kind for kind, pattern in patterns.items() if pattern.search(text)), None)


def _starts_anew(before: str, line: str) -> bool:
    """Whether a line is the next entry of a list that has a sentence a line, and no bullets."""
    return before.endswith(".") and line[0].isupper()


def _items(notes: str) -> Iterator[tuple[str | None, str]]:
    """Yields each list item or paragraph on one line, after the kind of the headings that it is under."""
    above: dict[str, str | None] = {}  # the open headings' kinds by style, outermost first
    items: list[tuple[str | None, list[str]]] = []
    is_open = False
    for _, line, style in outside_fences([line[:_LONGEST_ITEM].rstrip() for line in notes.splitlines()]):
        if style or (not is_open and _LABEL.fullmatch(line)):
            outer = list(above)[: list(above).index(style)] if style in above else list(above)
            outer = [each for each in outer if each and not (style and each.startswith(f"{style}#"))]
            above = {each: above[each] for each in outer} | {style: _first_fit(_IN_HEADING, line)}
            is_open = False
        elif (bullet := _BULLET.match(line)) or (
            line and (not is_open or _starts_anew(items[-1][1][-1], line))
        ):
            kind = next(filter(None, reversed(above.values())), None)
            items.append((kind, [line[bullet.end() if bullet else 0 :].strip()]))
            is_open = True
        elif is_open := bool(line):
            items[-1][1].append(line.strip())
    for kind, lines in items:
        if not _NOTHING.fullmatch(item := " ".join(lines)[:_LONGEST_ITEM]):
            yield kind, item
