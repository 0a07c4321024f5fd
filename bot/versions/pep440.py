"""Python's versions and specifiers."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from packaging.version import Version

from bot.core.regexes import lazy_regex
from bot.versions.scheme import Scheme

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

_NUMBERS = lazy_regex(r"v?(\d{1,99}(?:\.\d{1,99})*)")
_UNSTABLE = lazy_regex(r"(?<![a-z])(alpha|beta|rc|pre|preview|dev|nightly|snapshot|canary)(?![a-z])", re.I)
_STAGE = r"[-._]?(?:alpha|beta|rc|pre|preview|dev|post|a|b)[-._]?\d*"


def looks_unstable(text: str) -> bool:
    return bool(_UNSTABLE.search(text))


@lru_cache(maxsize=4096)
def _exactly(text: str) -> Version | None:
    try:
        return Version(text)
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _parse(text: str) -> Version | None:
    if version := _exactly(text):
        return version
    numbers = _NUMBERS.match(text)
    return Version(numbers[1] + (".dev0" if looks_unstable(text) else "")) if numbers else None


class Pep440(Scheme):
    """PEP 440. A text that it does not fit, such as `3.1-slim` or `2.1.*`, counts by its leading numbers."""

    name = "pep440"
    tag_pattern = rf"\d+(?:\.\d+)*(?i:{_STAGE}){{0,2}}"

    def respelt(self, text: str) -> str:
        """A version or a range, in PEP 440's spelling."""
        return text

    def parse(self, text: str) -> Version | None:
        return _parse(self.respelt(text))

    def same(self, one: str, other: str) -> bool:
        """Whether two texts are one version. `1.0` is `1.0.0`, but not `1.0-slim`."""
        if one == other:
            return True
        ours = _exactly(self.respelt(one))
        return ours is not None and ours == _exactly(self.respelt(other))

    def is_prerelease(self, text: str) -> bool:
        version = self.parse(text)
        return version is not None and version.is_prerelease

    def specifier(self, text: str) -> "SpecifierSet | None":
        """Parses a specifier: `>=8.3`, or a bare version for exactly that one. None if it is neither."""
        from packaging.specifiers import InvalidSpecifier, SpecifierSet  # exact pins need none

        try:
            return SpecifierSet(self.respelt(f"=={text}" if _NUMBERS.match(text) else text))
        except InvalidSpecifier:
            return None

    def is_range(self, text: str) -> bool:
        return self.specifier(text) is not None

    def satisfies(self, version: str, wanted: str) -> bool:
        parsed, limits = self.parse(version), self.specifier(wanted)
        if parsed is None or limits is None:
            return version == wanted
        return limits.contains(parsed, prereleases=True)
