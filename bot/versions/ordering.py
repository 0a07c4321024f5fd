"""How versions compare."""

import re
from collections.abc import Iterable
from functools import lru_cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

_NUMBERS = re.compile(r"v?(\d+(?:\.\d+)*)")
_UNSTABLE = re.compile(r"(?<![a-z])(alpha|beta|rc|pre|preview|dev|nightly|snapshot|canary)(?![a-z])", re.I)


@lru_cache(maxsize=4096)
def parse(text: str) -> Version | None:
    """Parses a version: as PEP 440 where it fits, else by its leading numbers, as in `3.1-slim` or `2.1.*`.

    None if opaque.
    """
    try:
        return Version(text)
    except InvalidVersion:
        numbers = _NUMBERS.match(text)
    if not numbers:
        return None
    return Version(numbers[1] + (".dev0" if _UNSTABLE.search(text) else ""))


def order(text: str) -> tuple[Version, list[int], str]:
    """A sort key: numeric, with opaque values first."""
    return parse(text) or Version("0.dev0"), [int(digits) for digits in re.findall(r"\d+", text)], text


def same(one: str, other: str) -> bool:
    """Whether two texts are one version. `1.0` is `1.0.0`, but not `1.0-slim`."""
    try:
        return one == other or Version(one) == Version(other)
    except InvalidVersion:
        return False


def is_lower(one: str, other: str) -> bool:
    """Whether one version is below another. False where either is opaque."""
    return bool(parse(one) and parse(other)) and not same(one, other) and order(one) < order(other)


def is_prerelease(text: str) -> bool:
    version = parse(text)
    return version is not None and version.is_prerelease


def looks_unstable(text: str) -> bool:
    return bool(_UNSTABLE.search(text))


def specifier(text: str) -> SpecifierSet | None:
    """Parses a specifier: `>=8.3`, or a bare version for exactly that one. None if it is neither."""
    try:
        return SpecifierSet(f"=={text}" if _NUMBERS.match(text) else text)
    except InvalidSpecifier:
        return None


def satisfies(version: str, wanted: str) -> bool:
    """Whether a version fits a specifier. An opaque value fits only itself."""
    parsed, limits = parse(version), specifier(wanted)
    if parsed is None or limits is None:
        return version == wanted
    return limits.contains(parsed, prereleases=True)


def nearest(wanted: str, known: Iterable[str]) -> list[str]:
    """The known versions just below and just above; or, for a word that is no version, the highest."""
    ordered = sorted(set(known), key=order)
    if parse(wanted) is None:
        return ordered[-1:]
    below = [version for version in ordered if order(version) < order(wanted)]
    above = [version for version in ordered if order(version) > order(wanted)]
    return below[-1:] + above[:1]
