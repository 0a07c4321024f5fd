"""The project's own releases, X.Y.Z of the series X.Y, their branches, and the terms of their policy."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from bot.core.regexes import lazy_regex

Series = tuple[int, int]
RuleResult = Literal["pass", "fail", "unknown", "review"]
ReleaseRule = Literal["open", "landed", "reason", "size", "dependency", "applies"]
Category = Literal["regression", "critical", "fixnewfeature", "security", "docs", "release", "feature"]
VersionStep = Literal["minor", "major"]

CATEGORIES: tuple[Category, ...] = get_args(Category)

_BRANCH = lazy_regex(
    r"(?P<prefix>(?:(?:releases?|rel|stable|maint(?:enance)?|branch|version|support)[/_-]?)?[rv]?)"
    r"\d{1,4}(?P<dot>[._-])\d{1,4}(?:(?P=dot)(?P<patch>\d{1,4})|(?P<any>[._-][0x]))?"
    r"(?P<suffix>(?:[_-](?:release|stable|branch|maint(?:enance)?))?)",
    re.IGNORECASE,
)
_RECENT_BRANCHES = 10


class Size(NamedTuple):
    files: int
    added: int
    removed: int

    def __str__(self) -> str:
        return f"{self.files:,} file{'' if self.files == 1 else 's'}, +{self.added:,} −{self.removed:,}"


class DiffLimit(NamedTuple):
    files: int
    lines: int

    def __str__(self) -> str:
        return f"{self.files:,} files and {self.lines:,} lines"

    def admits(self, size: Size) -> bool:
        return size.files <= self.files and size.added + size.removed <= self.lines


class ReleasePolicy(NamedTuple):
    """The rules' limits for one release. `instead` is what a rule gives when it does not pass."""

    version_steps: Mapping[VersionStep, RuleResult]
    size: DiffLimit
    upstream_size: DiffLimit
    needs_issue: Sequence[Category]
    instead: Mapping[ReleaseRule, RuleResult]


class ReleaseVersion(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @property
    def series(self) -> Series:
        return self.major, self.minor


def parse_release(text: str) -> ReleaseVersion | None:
    """Parses `2.0.1` or `v2.0.1`. None for anything else, release candidates included."""
    found = re.fullmatch(r"[vV]?(\d{1,9})\.(\d{1,9})\.(\d{1,9})", text.strip(), re.ASCII)
    return ReleaseVersion(*map(int, found.groups())) if found else None


def next_release(series: Series, tagged: Iterable[ReleaseVersion]) -> ReleaseVersion:
    patches = (version.patch for version in tagged if version.series == series)
    return ReleaseVersion(*series, max(patches, default=-1) + 1)


def branch_template(names: Iterable[str]) -> str | None:
    """The `release.branch` that fits most of the recent release branches. `names` are newest first.

    `rel-1.2.0` may stand for its whole series, so only a sibling such as `rel-1.2.1` shows that it does not.
    """
    found = list(filter(None, map(_BRANCH.fullmatch, names)))
    patched = {(each["prefix"], each["suffix"]) for each in found if int(each["patch"] or 0)}

    def template(name: re.Match[str]) -> str:
        dot, patch = name["dot"], name["patch"]
        if patch and (name["prefix"], name["suffix"]) in patched:
            numbers = "{version}" if dot == "." else dot.join(["{major}", "{minor}", "{patch}"])
        else:
            numbers = f"{{major}}{dot}{{minor}}{dot + patch if patch else name['any'] or ''}"
        return name["prefix"] + numbers + name["suffix"]

    counts = Counter(map(template, found[:_RECENT_BRANCHES]))
    return max(counts, key=counts.__getitem__, default=None)


def names_release(title: str, version: ReleaseVersion) -> bool:
    """Whether a title holds exactly this version: 2.1 is X.Y.0, and is neither 2.14 nor 2.1.1."""
    named = re.findall(r"\d+(?:\.\d+)+", title)
    return any(version in (parse_release(text), parse_release(f"{text}.0")) for text in named)
