"""Whether a record covers a version or a commit, and which version ends that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bot.core.errors import Failed
from bot.osv.records import ACTIONS, GIT, PYPI, Advisory, Affected, Package, Range, Record
from bot.sources.git import GitSource
from bot.versions.scheme import Scheme
from bot.versions.schemes import LOOSE, PEP440, SEMVER

_END_OF_SERIES = ".99999"
_AT_ONE_VERSION = ("fixed", "introduced", "last_affected")  # the order of events that name the same one


@dataclass(frozen=True)
class Subject:
    """What an advisory may affect: a version of a package, or a tag or commit of a repository."""

    package: Package
    version: str | None = None
    tag: str | None = None
    commit: str | None = None
    series: bool = False  # `version` stands for the last release that starts so
    upstream: GitSource | None = field(default=None, compare=False)

    @property
    def scheme(self) -> Scheme:
        return {PYPI: PEP440, ACTIONS: LOOSE, GIT: LOOSE}.get(self.package.ecosystem, SEMVER)

    @property
    def compared(self) -> str:
        return str(self.version) + (_END_OF_SERIES if self.series else "")


def affects(records: Iterable[Record], subject: Subject) -> bool:
    """Whether any of the records covers it. Raises Failed if only an unreachable upstream could tell."""
    covers = _covers_commit if subject.package.ecosystem == GIT else _covers_version
    return any(covers(entry, subject) for entry in _entries(records, subject))


def _entries(records: Iterable[Record], subject: Subject) -> Iterator[Affected]:
    key = subject.package.key
    return (entry for record in records for entry in record.affected if key in entry.keys)


def _covers_version(entry: Affected, subject: Subject) -> bool:
    version, scheme = subject.compared, subject.scheme
    if any(in_range(each, version, scheme) for each in entry.ranges if each.type != GIT):
        return True
    return any(scheme.same(version, each) for each in entry.versions)


def in_range(span: Range, version: str, scheme: Scheme) -> bool:
    """Evaluates a range of versions. Its events may come in any order.

    A bound that the scheme cannot read is left out, so a range errs towards covering too much.
    """
    if (wanted := scheme.parse(version)) is None:
        return False
    limits = [scheme.parse(each) for each in span.at("limit")]
    if limits and all(limit is not None and wanted >= limit for limit in limits):
        return False
    events = [
        _Event(
            None if (kind, text) == ("introduced", "0") else scheme.parse(text), _AT_ONE_VERSION.index(kind)
        )
        for event in span.events
        for kind, text in event.items()
        if kind == "introduced" or (kind in _AT_ONE_VERSION and scheme.parse(text) is not None)
    ]
    # Databases write one interval after another, and those may overlap.
    intervals = [events[at : at + 2] for at in range(0, len(events), 2)]
    parts = intervals if all(map(_is_interval, intervals)) else [events]
    return any(_is_inside(each, wanted) for each in parts)


class _Event(NamedTuple):
    bound: Any  # None: below every version
    rank: int

    @property
    def kind(self) -> str:
        return _AT_ONE_VERSION[self.rank]


def _is_interval(events: list[_Event]) -> bool:
    start, *ends = events
    return start.kind == "introduced" and all(
        end.kind != "introduced" and (start.bound is None or start.bound <= end.bound) for end in ends
    )


def _is_inside(events: list[_Event], wanted: Any) -> bool:
    bounded = [each for each in events if each.bound is not None]
    is_inside = len(bounded) < len(events)
    for each in bounded if len(events) <= 2 and _is_interval(events) else sorted(bounded):
        if wanted > each.bound or (wanted == each.bound and each.kind != "last_affected"):
            is_inside = each.kind == "introduced"
    return is_inside


def _git_ranges(entry: Affected, subject: Subject) -> list[Range]:
    return [each for each in entry.ranges if Package(GIT, each.repo).key == subject.package.key]


def _covers_commit(entry: Affected, subject: Subject) -> bool:
    if subject.tag in entry.versions or subject.version in entry.versions:
        return True
    commit, upstream, spans = subject.commit, subject.upstream, _git_ranges(entry, subject)
    if not spans:
        return False
    if not (commit and upstream and upstream.commit(commit)):
        if subject.tag and entry.versions:
            return False
        if upstream:
            upstream.names()  # raises the outage, if that is why
        raise Failed("Its advisories name commits, and I cannot find the pinned one upstream.")
    return any(
        _in_history(span, commit, upstream, is_listed=bool(subject.tag and entry.versions)) for span in spans
    )


def _in_history(span: Range, commit: str, upstream: GitSource, *, is_listed: bool) -> bool:
    def has(other: str) -> bool:
        return upstream.is_ancestor(other, commit)

    ends = [*span.at("fixed"), *span.at("last_affected")]
    if is_listed and ends and not any(map(upstream.commit, ends)):
        return False  # the fix is in some fork, so the list of tags knows better
    limits = span.at("limit")
    if limits and not any(upstream.is_ancestor(commit, each) and not has(each) for each in limits):
        return False
    closed = [
        *filter(has, span.at("fixed")),
        *(each for each in span.at("last_affected") if has(each) and not upstream.is_ancestor(commit, each)),
    ]
    # A flaw may come back after a fix.
    return any(
        not closed if start == "0" else not any(not upstream.is_ancestor(end, start) for end in closed)
        for start in span.at("introduced")
        if start == "0" or has(start)
    )


def fixing_commits(advisory: Advisory, subject: Subject) -> list[str]:
    entries = _entries(advisory.records, subject)
    return [sha for entry in entries for span in _git_ranges(entry, subject) for sha in span.at("fixed")]


def first_fixed(advisory: Advisory, subject: Subject) -> str | None:
    """The lowest version above the subject's that the records call fixed. Asks no source."""
    scheme, entries = subject.scheme, list(_entries(advisory.records, subject))
    fixed = {
        each for entry in entries for span in entry.ranges if span.type != GIT for each in span.at("fixed")
    }
    for version in sorted(fixed, key=scheme.order):
        moved = replace(subject, version=version, series=False)
        if scheme.is_lower(subject.compared, version) and not any(_covers_version(e, moved) for e in entries):
            return version
    return None


def last_affected(advisory: Advisory, subject: Subject) -> str | None:
    """The highest version that the records call affected, where they name that instead of a fix."""
    spans = [
        span for entry in _entries(advisory.records, subject) for span in entry.ranges if span.type != GIT
    ]
    covering = [span for span in spans if in_range(span, subject.compared, subject.scheme)]
    ends = [span.events[-1].get("last_affected") for span in covering]
    return max(filter(None, ends), key=subject.scheme.order) if ends and all(ends) else None
