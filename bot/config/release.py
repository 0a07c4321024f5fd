"""The `release` section."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, Literal

from bot.config.base import KeyMistake, Label, OneOrMany, shaped
from bot.config.releasing import ReleasingKeys
from bot.config.section import Section
from bot.core.regexes import lazy_regex
from bot.core.schemas import After, Limits, Parsed
from bot.versions.releases import (
    Category,
    DiffLimit,
    ReleasePolicy,
    ReleaseRule,
    ReleaseVersion,
    Series,
    parse_release,
)

Ruling = Literal["pass", "review", "fail"]

_BRANCH = r"[^{}]*(?:\{version\}|\{major\}[^{}]*\{minor\}(?:[^{}]*\{patch\})?)[^{}]*"
_CANDIDATE = lazy_regex(r"[-._]?rc[-._]?(\d{1,9})", re.IGNORECASE)


def _moment(given: Any) -> datetime:
    """Parses a cut-off. A bare date lasts to its end."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(str(given)), time(23, 59, 59))
    try:
        return datetime.fromisoformat(str(given))
    except ValueError:
        raise ValueError("expected a date or a time, such as `2027-01-15T17:00:00-08:00`") from None


def _by_release(cutoffs: dict[str, datetime]) -> dict[str, datetime]:
    for key in cutoffs:
        if parse_release(key) is None:
            raise KeyMistake(key, "expected a release, such as `2.9.1`")
    return {str(parse_release(key)): moment for key, moment in cutoffs.items()}


def _supported(given: Any) -> int | tuple[str, ...]:
    if re.fullmatch(r"\d{1,4}", str(given)):
        return int(given)
    names = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str) and re.search(r"\d\D+\d", each) for each in names):
        raise ValueError("expected how many series get fixes, or a list of them, such as `[2.1, 1.13]`")
    return tuple(names)


def _zone(name: str) -> str:
    from zoneinfo import ZoneInfo  # few configurations need it

    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("expected a time zone, such as `America/Los_Angeles`") from None
    return name


class SizeLimit(Section):
    files: Annotated[int, Limits(ge=0)] = 20
    lines: Annotated[int, Limits(ge=0)] = 500


class Steps(Section):
    """What a dependency's step out of its minor series gives."""

    minor: Ruling = "fail"
    major: Ruling = "fail"
    first_minor: Ruling = "review"  # before X.Y.0
    first_major: Ruling = "fail"


class ReasonLabels(Section):
    regression: OneOrMany[Label] = ("module: regression", "regression")
    critical: OneOrMany[Label] = (
        "critical",
        "module: correctness (silent)",
        "module: crash",
        "module: deadlock",
    )
    fixnewfeature: OneOrMany[Label] = ()
    security: OneOrMany[Label] = ()
    docs: OneOrMany[Label] = ("module: docs", "topic: docs", "documentation")
    release: OneOrMany[Label] = ()
    feature: OneOrMany[Label] = ("feature", "enhancement", "topic: new features")


class Tracker(Section):
    label: Label = "release tracker"
    title: Annotated[str, shaped(r"\S.*", "words that the title holds")] = "Release Tracker"


class ReleaseConfig(ReleasingKeys):
    branch: Annotated[str, shaped(_BRANCH, "`{major}`, then `{minor}`, or else `{version}`")] = (
        "release/{major}.{minor}"
    )
    tag: Annotated[str, shaped(r"[^{}]*\{version\}[^{}]*", "a template with `{version}`")] = "v{version}"
    supported: Annotated[int | tuple[str, ...], Parsed(_supported)] = 2
    cutoffs: Annotated[dict[str, Annotated[datetime, Parsed(_moment)]], After(_by_release)] = {}
    timezone: Annotated[str, After(_zone)] | None = None
    reasons: ReasonLabels = ReasonLabels()
    needs_issue: OneOrMany[Category] = ("regression", "critical", "fixnewfeature")
    docs: OneOrMany[str] = ("docs/**", "doc/**", "**/*.md", "**/*.rst")
    size: SizeLimit = SizeLimit()
    upstream_size: SizeLimit = SizeLimit()
    steps: Steps = Steps()
    rules: dict[ReleaseRule, Ruling] = {}
    managers: OneOrMany[Annotated[str, After(lambda name: name.removeprefix("@"))]] = ()
    labels: OneOrMany[Label] = ()
    manager_labels: OneOrMany[Label] = ("release: manager call",)
    tracker: Tracker = Tracker()

    @property
    def per_release(self) -> bool:
        """Whether each release has a branch of its own, rather than each series."""
        return "{version}" in self.branch or "{patch}" in self.branch

    def numbers_of(self, branch: str) -> tuple[int, ...]:
        """The numbers in a release branch's name: two for a series, three for a release, else none."""
        between = re.split(r"\{\w+\}", self.branch.replace("{version}", "{major}.{minor}.{patch}"))
        found = re.fullmatch(r"(\d+)".join(map(re.escape, between)), branch)
        return tuple(map(int, found.groups())) if found else ()

    def series_of(self, branch: str) -> Series | None:
        """A release branch's major and minor version. None for any other branch."""
        numbers = self.numbers_of(branch)
        return (numbers[0], numbers[1]) if numbers else None

    def release_of(self, branch: str) -> ReleaseVersion | None:
        """The one release that a branch is for. None for a series' branch, and for any other."""
        numbers = self.numbers_of(branch)
        return ReleaseVersion(*numbers) if numbers[2:] else None

    def branch_for(self, version: ReleaseVersion) -> str:
        """The name of the branch that a release is made from."""
        return self.branch.format(version=version, **version._asdict())

    def is_branch_for(self, branch: str, version: ReleaseVersion) -> bool:
        return self.numbers_of(branch) == version[: 3 if self.per_release else 2]

    def candidate_of(self, tag: str) -> tuple[ReleaseVersion, int] | None:
        """The release and the number of a candidate's tag, such as `v1.2.0-rc3` or `v1.2.0rc3`."""
        found = _CANDIDATE.search(tag, len(self.tag.partition("{")[0]))
        version = self.version_of(tag[: found.start()] + tag[found.end() :]) if found else None
        return (version, int(found[1])) if found and version else None

    def version_of(self, tag: str) -> ReleaseVersion | None:
        """The release that a tag names.

        None for a release candidate's tag, and for any other that is not a release's.
        """
        before, after = self.tag.split("{version}")
        version = parse_release(tag.removeprefix(before).removesuffix(after))
        return version if version and self.tag.format(version=version) == tag else None

    def cutoff_of(self, version: ReleaseVersion) -> datetime | None:
        """A release's cut-off, if it has one. One that names no zone is in `timezone`, by default UTC."""
        from zoneinfo import ZoneInfo

        moment = self.cutoffs.get(str(version))
        if moment is None or moment.tzinfo:
            return moment
        return moment.replace(tzinfo=ZoneInfo(self.timezone) if self.timezone else UTC)

    def policy_for(self, version: ReleaseVersion) -> ReleasePolicy:
        steps = self.steps
        minor, major = (steps.minor, steps.major) if version.patch else (steps.first_minor, steps.first_major)
        return ReleasePolicy(
            version_steps={"minor": minor, "major": major},
            size=DiffLimit(self.size.files, self.size.lines),
            upstream_size=DiffLimit(self.upstream_size.files, self.upstream_size.lines),
            needs_issue=self.needs_issue,
            instead=self.rules,
        )
