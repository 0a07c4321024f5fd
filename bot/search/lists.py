"""Reads the list of versions that a version stands in, such as a matrix of CI jobs."""

import re
from collections.abc import Sequence
from itertools import takewhile

from bot.core.regexes import lazy_regex
from bot.search.spellings import VERSION, numbers, versions_in
from bot.versions import ordering

_LONGEST = 20  # rows on each side
_BETWEEN_ITEMS = r"""["']?(?:, *| +)["']?v?"""
_ITEM_BEFORE = lazy_regex(rf"(?<![\d.])({VERSION}){_BETWEEN_ITEMS}$")
_ITEM_AFTER = lazy_regex(rf"^{_BETWEEN_ITEMS}({VERSION})")


def is_in_row(before: str, old: str, after: str) -> bool:
    """Whether another version stands right beside this one, on its line."""
    if (joined := re.search(r"(?<![a-z])[a-z]{2}$", before)) and old.isdecimal():  # as in `cp38-* cp39-*`
        return bool(re.search(rf"(?<![a-z]){joined[0]}(?!{old}(?!\d))\d\d", f"{before} {after}"))
    previous, following = _ITEM_BEFORE.findall(before[-40:]), _ITEM_AFTER.findall(after)
    if old.isdecimal() and not {str(int(old) - 1), str(int(old) + 1)}.isdisjoint(previous + following):
        return True
    if old in previous + following:  # a row that repeats it
        return False
    is_named = re.search(r"""["'][A-Za-z]++-?$""", before[-40:])  # as `"pypy-3.10"` is among bare numbers
    return any(numbers(item)[1:] for item in (previous if is_named else previous + following))


def on_line(line: str) -> tuple[str, ...]:
    return tuple(each[0] for each in versions_in(line) if "." in each[0])


def column(lines: Sequence[str], row: int, start: int, end: int) -> tuple[str, ...]:
    """The versions of a list that has one item on each line. Empty if this one stands alone."""
    line = lines[row]
    if not re.match(r"""\s*[-"']""", line):
        return ()
    before, after = line[:start], line[end:].rstrip(",")

    def version_in(text: str) -> str:
        text = text.rstrip(",")
        is_alike = text.startswith(before) and text.endswith(after)
        version = text[start : len(text) - len(after)] if is_alike else ""
        return version if re.fullmatch(VERSION, version) else ""

    above = list(takewhile(bool, map(version_in, reversed(lines[max(0, row - _LONGEST) : row]))))
    below = takewhile(bool, map(version_in, lines[row + 1 : row + 1 + _LONGEST]))
    items = (*reversed(above), line[start:end], *below)
    return items if len(set(items)) > 1 else ()


def gives_way(items: Sequence[str], old: str, new: str) -> bool:
    """Whether the new version takes this one's place in a list. A list of every series would gain one.

    It does where the list has one version for each major, or where a gap sets its oldest or newest apart.
    """
    listed, was = [numbers(each) for each in items], numbers(old)
    if not (was[1:] and listed[1:]) or new in items or not ordering.is_lower(old, new):
        return False
    if was[0] == numbers(new)[0] and len({each[0] for each in listed}) == len(listed):
        return True
    if was not in (listed[0], listed[-1]):
        return False
    others = [each for each in items if numbers(each) != was]
    if all(ordering.is_lower(each, old) for each in others):
        return was[:2] == numbers(new)[:2] or not _has_earlier(items, was, 1)
    return all(ordering.is_lower(new, each) for each in others)


def leaves_gap(items: Sequence[str], old: str, new: str) -> bool:
    """Whether it is a list of every series, which would skip one if this version moved on."""
    was = numbers(old)
    return bool(was[1:]) and was[:2] != numbers(new)[:2] and _has_earlier(items, was, 2)


def _has_earlier(items: Sequence[str], version: list[str], count: int) -> bool:
    """Whether the list has each of so many series before this version's."""
    listed = [numbers(each)[:2] for each in items]
    return all([version[0], str(int(version[1]) - back - 1)] in listed for back in range(count))
