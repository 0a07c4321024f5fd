"""Semantic versions, with the ranges that npm and Cargo write."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from bot.core.regexes import lazy_regex
from bot.versions.scheme import Scheme

if TYPE_CHECKING:
    from semver import Version

_Test = Callable[["Version"], bool]

_LONGEST = 256  # as in npm
_CLAUSE = lazy_regex(r"(\^|~[=>]?|[<>=!]=|[<>=]|)\s*v?([\dxX*][\w.*+-]*)[\s,]*")
_HYPHEN = lazy_regex(r"(\S+) +- +(\S+)")
_WILDCARDS = lazy_regex(r"(?:^|\.)[xX*](?:\.[xX*])*$")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}


@lru_cache(maxsize=4096)
def _parse(text: str) -> "Version | None":
    from semver import Version  # most runs meet no semantic version

    try:
        return Version.parse(text.removeprefix("v"), optional_minor_and_patch=True)
    except ValueError:
        return None


def _clause(sign: str, text: str) -> _Test | None:
    """The test for one comparison. A partial version stands for its whole series: `<=1.2` admits 1.2.9."""
    text = _WILDCARDS.sub("", text)
    if not text:
        return lambda _: sign not in ("<", ">", "!=")
    bound = _parse(text)
    if bound is None:
        return None
    given = re.split("[-+]", text)[0].count(".") + 1
    numbers = bound.to_tuple()[:given]
    if sign.startswith(("^", "~")):
        first_nonzero = next((at for at, number in enumerate(numbers, 1) if number), given)
        kept = {"^": first_nonzero, "~=": max(given - 1, 1)}.get(sign, min(given, 2))
        return lambda version: version >= bound and version.to_tuple()[:kept] == numbers[:kept]
    compare = _COMPARISONS.get(sign, operator.eq)
    # As in PEP 440, `<2.0.0` keeps out 2.0.0's own pre-releases.
    if not bound.prerelease and (given < 3 or sign == "<"):
        return lambda version: compare(version.to_tuple()[:given], numbers)
    return lambda version: compare(version, bound)


def _alternatives(text: str) -> list[list[_Test]] | None:
    """Parses a range. A version is within it if it passes all the tests of any one list."""
    if len(text) > _LONGEST:
        return None
    alternatives = []
    for part in text.split("||"):
        part = _HYPHEN.sub(r">=\1 <=\2", part.strip())
        tests = [_clause(*found) for found in _CLAUSE.findall(part)]
        if not tests or None in tests or _CLAUSE.sub("", part):
            return None
        alternatives.append(list(filter(None, tests)))
    return alternatives


class Semver(Scheme):
    """Semantic Versioning 2.0. A leading `v` and missing numbers are forgiven, as in `v3`."""

    name = "semver"
    tag_pattern = r"\d+(?:\.\d+){0,2}(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?"

    def parse(self, text: str) -> "Version | None":
        return _parse(text)

    def same(self, one: str, other: str) -> bool:
        """Whether two texts are one version. Builds have no order, but `+a` is not `+b`."""
        ours, theirs = _parse(one), _parse(other)
        return one == other or bool(ours and theirs and ours.to_tuple() == theirs.to_tuple())

    def is_prerelease(self, text: str) -> bool:
        version = _parse(text)
        return version is not None and version.prerelease is not None

    def is_range(self, text: str) -> bool:
        return _alternatives(text) is not None

    def satisfies(self, version: str, wanted: str) -> bool:
        parsed, alternatives = _parse(version), _alternatives(wanted)
        if parsed is None or alternatives is None:
            return version == wanted
        return any(all(test(parsed) for test in tests) for tests in alternatives)
