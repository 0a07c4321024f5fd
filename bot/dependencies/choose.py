"""Picks a version when nobody named one: for a bare `bump` and for the scheduled check alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from bot.context import Project
from bot.core.errors import Failed, Invalid
from bot.core.markdown import code, codes, plain
from bot.dependencies.availability import availability
from bot.dependencies.messages import availability as say
from bot.dependencies.messages.bump import rolled_back
from bot.dependencies.pin_history import rollback
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.policy import VersionPolicy
from bot.sources.base import Release, Source
from bot.sources.git import GitSource
from bot.versions.values import Value, highest

Objection = Callable[[str, Sequence[str], Value], str | None]
"""Why not to move a dependency's variants to a value, as in "2.18.1 is ..."; None for no objection."""

_MAINLINES = ("main", "master")


@dataclass(frozen=True)
class Skip:
    value: Value
    reason: str  # Markdown, as in "2.18.1 is ..."


@dataclass(frozen=True)
class Choice:
    variants: tuple[str, ...]
    target: Value | None  # None: stay
    skipped: tuple[Skip, ...]  # what is newer than the target, newest first, less pre-releases


def choose(
    project: Project,
    base: str,
    pinned: Pinned,
    variants: Sequence[str],
    holds: Sequence[Hold],
    objection: Objection = lambda *_: None,
) -> list[Choice]:
    """Chooses the newest acceptable version.

    There is one choice for all these variants; or one each, where the dependency is not in lockstep.
    """
    source = _source_of(project, pinned)
    pinned.require_sound(variants)
    groups = [tuple(variants)] if pinned.dependency.lockstep else [(variant,) for variant in variants]
    return [_Chooser(project, base, pinned, source, group, holds, objection).choice() for group in groups]


def newer_than(project: Project, pinned: Pinned, current: Sequence[Value]) -> list[Value]:
    """What the source offers beyond these values, acceptable or not, newest first. Nothing yanked."""
    ahead = _ahead_of(_source_of(project, pinned), pinned.upstream, current)
    return [_value(release) for release in ahead if release.yanked is None]


def would_change(pinned: Pinned, variant: str, target: Value) -> bool:
    values = pinned.values(variant)
    is_there = bool(values) and all(value.agrees_with(target) for value in values)
    return bool(pinned.places_of(variant)) and not is_there


def _source_of(project: Project, pinned: Pinned) -> Source:
    if pinned.dependency.source is None:
        raise Invalid(
            f"{code(pinned.name)} has no `source`, so I cannot tell what is newest. Name a version."
        )
    return project.sources.get(pinned.dependency.source)


def _ahead_of(source: Source, upstream: GitSource | None, current: Sequence[Value]) -> list[Release]:
    """Lists the releases that are ahead of the pinned values, newest first.

    No variant moves backwards, and a commit past its tag never returns to it.
    """
    if upstream and upstream.branch:
        return _tip_ahead_of(upstream, current)
    if not source.releases():  # which is not "up to date"
        advice = "Check the source's `tag`" + (", or follow a `branch`." if upstream else ".")
        raise Failed(f"{code(source.name)} has no releases that I can recognise. {advice}")
    floor = highest(current, source.scheme)
    on_prerelease = all(source.scheme.is_prerelease(value.version or "") for value in current)
    return [
        release
        for release in reversed(source.candidates(floor))
        if not (floor and source.scheme.is_lower(release.version, floor))
        and (on_prerelease or not release.prerelease)
        and not all(value.agrees_with(_value(release)) for value in current)
        and not any(_is_past(upstream, value, release) for value in current)
    ]


def _is_past(upstream: GitSource | None, value: Value, release: Release) -> bool:
    """Whether a pin has the release's version and more: a later commit, or a later revision of its tag."""
    if not (upstream and value.version and upstream.scheme.same(value.version, release.version)):
        return False
    if value.past_tag or (
        value.tag and upstream.scheme.order(str(release.tag)) < upstream.scheme.order(value.tag)
    ):
        return True
    is_other_commit = value.sha and not str(release.sha).startswith(value.sha)
    return bool(is_other_commit and upstream.is_ancestor(str(release.sha), str(value.sha)))


def _tip_ahead_of(upstream: GitSource, current: Sequence[Value]) -> list[Release]:
    tip = upstream.tip()
    behind = [value.sha for value in current if value.sha and not tip.startswith(value.sha)]
    if not behind or any(upstream.is_ancestor(tip, sha) for sha in behind):
        return []
    return [Release("", sha=tip)]


@dataclass
class _Chooser:
    project: Project
    base: str
    pinned: Pinned
    source: Source
    variants: tuple[str, ...]
    holds: Sequence[Hold]
    objection: Objection

    def choice(self) -> Choice:
        current = [value for variant in self.variants for value in self.pinned.values(variant)]
        skipped: list[Skip] = []
        for release in _ahead_of(self.source, self.pinned.upstream, current):
            reason = next(filter(None, self._objections(release, current)), None)
            if reason is None:
                return Choice(self.variants, _value(release), tuple(skipped))
            skipped.append(Skip(_value(release), reason))
        return Choice(self.variants, None, tuple(skipped))

    def _objections(self, release: Release, current: list[Value]) -> Iterator[str | None]:
        """Yields the reasons to skip a release, cheapest first, since only the first is ever asked for."""
        value = _value(release)
        policy = VersionPolicy.of(self.pinned.name, self.pinned.dependency, self.holds)
        if release.yanked is not None:
            yield f"yanked: {plain(release.yanked).rstrip('.') or 'no reason was given'}"
        if restriction := policy.restriction(value):
            yield say.restricted(restriction).rstrip(".")
        yield self._lacking(value)
        yield from (self._drops_commits(release, pin) for pin in current)
        if step := rollback(self.project, self.base, self.pinned, self.variants, value):
            yield rolled_back(step)
        yield self._too_young(release)
        moving = [variant for variant in self.variants if would_change(self.pinned, variant, value)]
        yield self.objection(self.pinned.name, moving, value)

    def _lacking(self, value: Value) -> str | None:
        faults = {
            self.pinned.title(variant): found[0].rstrip(".")
            for variant in self.variants
            if (found := availability(self.project, self.pinned, variant, value).faults)
        }
        return f"held back by {codes(faults)}: {next(iter(faults.values()))}" if faults else None

    def _drops_commits(self, release: Release, value: Value) -> str | None:
        """Objects to a release that would lose a pinned commit.

        A commit that is no release gives way only to what holds it, or to a later series.
        """
        upstream = self.pinned.upstream
        is_release = value.version and not value.past_tag
        if not (upstream and value.sha) or (is_release and release.version):
            return None
        pinned = f"the pinned commit {code(value.sha[:7])}"
        if not upstream.commit(value.sha):  # a rewritten branch still has one way forward: its tip
            return f"not known to be newer than {pinned}" if release.version else None
        if upstream.is_ancestor(value.sha, str(release.sha)):
            return None
        # A release that lacks a mainline commit was cut before it. A patch on a side branch is outgrown.
        is_outgrown = (
            value.version
            and release.version
            and value.version.split(".")[:2] != release.version.split(".")[:2]
            and not any(upstream.is_ancestor(value.sha, branch) for branch in _MAINLINES)
        )
        return None if is_outgrown else f"not a descendant of {pinned}"

    def _too_young(self, release: Release) -> str | None:
        days = self.pinned.dependency.cooldown_days
        if not days or not release.version:  # a busy branch's tip would never be old enough
            return None
        released = self.source.date(release)
        if released is None:
            return f"of unknown age, so the {days:g}-day cooldown cannot pass"
        ready = released + timedelta(days=days)
        return (
            f"in its {days:g}-day cooldown until {ready:%Y-%m-%d %H:%M} UTC"
            if self.project.now() < ready
            else None
        )


def _value(release: Release) -> Value:
    return Value(release.version or None, release.tag, release.sha)
