"""What the shape of a version or a tag says, in any scheme."""

import re

from bot.core.regexes import lazy_regex

_NUMBERS = lazy_regex(r"\d+(?:\.\d+)*")
_PREFIXED = lazy_regex(r"(?P<prefix>(?:[\w.@/-]{1,200}?[-_/@])?v?)\d+(?:\.\d+)*(?:[-.+]?[a-z]+[.\d]*|-\d+)?")
_GENERIC_PREFIX = lazy_regex(r"(?:(?:rel|release|ver|version)[-_])?v?")
# A bare number is a revision only beside the version: the 12 of `-debian-12` is none.
_REVISION = lazy_regex(
    r"(?:[-_.](?:r|rev|ls|build)[-.]?|(?:(?<=\d)|(?<=\{version\}))[-_])(?P<number>\d{1,6})\Z"
)


def numbers(version: str) -> list[str]:
    """A version's leading numbers."""
    found = _NUMBERS.match(version)
    return found[0].split(".") if found else []


def day_of(version: str) -> str | None:
    """The date in a nightly's version, as YYYYMMDD."""
    found = re.search(r"(?<!\d)20\d{6}", version)
    return found[0] if found else None


def is_leap(pinned: str, other: str) -> bool:
    """Whether two versions count on different scales, as 4.0.0 and 20190331 or 2024.1 do."""
    ours, theirs = numbers(pinned), numbers(other)
    return bool(ours and theirs) and len(theirs[0]) - len(ours[0]) > 1


def tag_prefix(tag: str) -> str | None:
    """What precedes the version in a tag, as `save/v` does. None if it holds no version."""
    found = _PREFIXED.fullmatch(tag)
    return found["prefix"] if found else None


def are_separate_series(one: str, other: str) -> bool:
    """Whether two tag prefixes name different things, and are not an old and a new spelling of one."""
    if one.removesuffix("v") == other.removesuffix("v"):
        return False
    return "/" in one + other or not any(map(_GENERIC_PREFIX.fullmatch, (one, other)))


def split_revision(tag: str) -> tuple[str, int | None]:
    """Splits a build revision off a tag or its template: `1.2-r5` is `1.2-r` and 5."""
    found = _REVISION.search(tag)
    return (tag[: found.start("number")], int(found["number"])) if found else (tag, None)
