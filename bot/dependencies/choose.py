"""Picks a version when nobody named one: for a bare `bump` and for the scheduled check alike."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from bot.context import Project
from bot.core.errors import Invalid, NoSuchPackage
from bot.core.frozen import frozen
from bot.core.markdown import code, codes
from bot.dependencies import held_commits, ranges, scopes
from bot.dependencies.availability import availability, availability_as_written
from bot.dependencies.direction import changes_shape, value_of
from bot.dependencies.messages import availability as say
from bot.dependencies.messages.bump import containing, rolled_back
from bot.dependencies.pin_history import build_rollback, rollback
from bot.dependencies.pinned import Pinned
from bot.dependencies.rebuilds import rebuild_of
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.policy import VersionPolicy
from bot.dependencies.spelling import source_at, sources_of
from bot.dependencies.tag_series import declared_refs, followed, series_for
from bot.sources.base import Release, Source
from bot.versions.shapes import day_of
from bot.versions.steps import STEPS, Step, step_to
from bot.versions.values import Value, highest

Objection = Callable[[str, Sequence[str], Value], str | None]
"""Why not to move a dependency's variants to a value, as in "2.18.1 is ..."; None for no objection."""

_MAINLINES = ("main", "master")


@frozen
class Skip:
    value: Value
    reason: str  # Markdown, as in "2.18.1 is ..."


@frozen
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
    steps: Sequence[Step] = STEPS,
) -> list[Choice]:
    """Chooses the newest acceptable version, among those that are one of these steps away.

    There is one choice for all these variants; or one each, where the dependency is not in lockstep. Each
    series of tags has its own, and so has each variant whose version was built again.
    """
    if pinned.dependency.source is None:
        raise Invalid(
            f"{code(pinned.name)} has no `source`, so I cannot tell what is newest. Name a version."
        )
    pinned.require_sound(variants)
    together = list(map(tuple, scopes.by_scope(pinned, variants).values()))
    groups = together if pinned.dependency.lockstep else [(variant,) for variant in variants]
    every = followed(project, base, pinned)
    return [
        choice
        for series in every
        for group in groups
        if len(every) == 1 or any(map(series.places_of, group))
        for choice in _Chooser(project, base, series, group, holds, objection, steps).choices()
    ]


def objection_to(
    project: Project,
    base: str,
    pinned: Pinned,
    variants: Sequence[str],
    holds: Sequence[Hold],
    objection: Objection,
    value: Value,
) -> str | None:
    """Why `choose` would pass over this value, as in "2.18.1 is ..."."""
    chooser = _Chooser(project, base, pinned, tuple(variants), holds, objection, STEPS)
    release = chooser.source.find(str(value.version)) or Release(str(value.version))
    current = [each for variant in variants for each in current_values(project, pinned, variant)]
    return next(filter(None, chooser._objections(release, current)), None)


def newer_than(project: Project, pinned: Pinned, variant: str) -> list[Value]:
    """What a variant's source offers beyond its pins, acceptable or not, newest first. Nothing yanked."""
    ahead = _offered(_source_of(project, pinned, variant), pinned, current_values(project, pinned, variant))
    newer = [value_of(release) for release in ahead if release.yanked is None]
    return newer or list(filter(None, [rebuild_of(project, pinned, variant)]))


def current_values(project: Project, pinned: Pinned, variant: str) -> list[Value]:
    """A variant's values. Pins that hold only a nightly's date stand for the last release of that day."""
    values, dates = pinned.values(variant), _dates(pinned, variant)
    if values or not dates:
        return values
    dated = [(day_of(each.version), each) for each in _source_of(project, pinned, variant).releases()]
    return [Value(each.version) for day, each in dated if day and day <= max(dates)][-1:]


def would_change(pinned: Pinned, variant: str, target: Value) -> bool:
    pinned = ranges.unsatisfied(series_for(pinned, target.tag), target)
    values, matches = (
        pinned.values(variant),
        [m for place in pinned.places_of(variant) for m in place.matches],
    )
    if target.build:
        return not any(target.build in (match.text, match.fields.get("digest")) for match in matches)
    return bool(matches) and not (values and all(value.agrees_with(target) for value in values))


def _source_of(project: Project, pinned: Pinned, variant: str) -> Source:
    return source_at(project, pinned, sources_of(pinned, variant)[0])


def _dates(pinned: Pinned, *variants: str) -> list[str]:
    matches = (match for place in pinned.places if place.variant in variants for match in place.matches)
    return [match.fields["date"] for match in matches if "date" in match.fields]


def _offered(source: Source, pinned: Pinned, current: Sequence[Value]) -> list[Release]:
    dates = _dates(pinned, *pinned.unfrozen)
    return [
        each for each in source.ahead_of(current) if not dates or (day_of(each.version) or "") >= min(dates)
    ]


@dataclass
class _Chooser:
    project: Project
    base: str
    pinned: Pinned
    variants: tuple[str, ...]
    holds: Sequence[Hold]
    objection: Objection
    steps: Sequence[Step]

    @property
    def source(self) -> Source:
        return _source_of(self.project, self.pinned, self.variants[0])

    @property
    def policy(self) -> VersionPolicy:
        return VersionPolicy.of(self.pinned.name, self.pinned.dependency, self.holds)

    def choices(self) -> Iterator[Choice]:
        current = [
            value for each in self.variants for value in current_values(self.project, self.pinned, each)
        ]
        skipped: list[Skip] = []
        for release in self._candidates(current):
            if self._step(release) not in self.steps:
                continue
            reason = next(filter(None, self._objections(release, current)), None)
            if reason is None:
                yield Choice(self.variants, value_of(release), tuple(skipped))
                return
            skipped.append(Skip(value_of(release), reason))
        yield Choice(self.variants, None, (*self._ways_back(current), *skipped))
        for variant in self.variants:
            yield from replace(self, variants=(variant,))._rebuilds()

    def _candidates(self, current: list[Value]) -> Iterator[Release]:
        """Yields what is ahead of the pins, newest first.

        That includes what only some variants' sources have, so that the reply can say who holds it back.
        """
        ahead, upstream = _offered(self.source, self.pinned, current), self.pinned.upstream
        if upstream is None:
            by_version = {release.version: release for release in ahead}
            for config in {each for name in self.variants for each in sources_of(self.pinned, name)}:
                with suppress(NoSuchPackage):
                    source = self.project.sources.get(config)
                    if len(self.variants) > 1 and not config.kind.has_commits and source.releases():
                        by_version = {
                            r.version: r for r in _offered(source, self.pinned, current)
                        } | by_version
            ahead = [
                by_version[each] for each in sorted(by_version, key=self.pinned.scheme.order, reverse=True)
            ]
        yield from ahead
        sha = ahead[0].sha if ahead and upstream and upstream.branch else None
        while upstream and sha and (bad := self._bad_commit(sha)):
            sha = held_commits.last_before(upstream, bad.sha, sha)
            if not sha or any(value.sha and upstream.is_ancestor(sha, value.sha) for value in current):
                return
            yield Release("", sha=sha)

    def _objections(self, release: Release, current: list[Value]) -> Iterator[str | None]:
        """Yields the reasons to skip a release, cheapest first, since only the first is ever asked for."""
        value = value_of(release)
        if release.yanked is not None:
            yield say.why_yanked(release.yanked, self.source.withdrawn)
        if restriction := self.policy.restriction(value):
            yield say.restricted(restriction).rstrip(".")
        yield self._too_large(release)
        if current and all(changes_shape(pin, release) for pin in current):
            yield f"numbered otherwise than {code(current[-1])}, so I take it only if someone names it"
        yield from (ranges.ceiling(self.pinned, variant, value) for variant in self.variants)
        yield self._lacking(value)
        yield self.pinned.uninstallable(self.variants, value)
        yield self._off_declared_branch(release)
        yield from (self._drops_commits(release, pin) for pin in current)
        if step := rollback(self.project, self.base, self.pinned, self.variants, value):
            yield rolled_back(step)
        if release.sha and (bad := self._bad_commit(release.sha)):
            why = say.held(bad.cause).rstrip(".") if isinstance(bad.cause, Hold) else rolled_back(bad.cause)
            yield containing(bad.sha, why)
        yield self._too_young(release)
        moving = [variant for variant in self.variants if would_change(self.pinned, variant, value)]
        yield self.objection(self.pinned.name, moving, value)
        if self.project.config.advisories:
            from bot.dependencies.advisories.changes import malware

            yield malware(self.project, self.pinned, self.variants, value)

    def _rebuilds(self) -> Iterator[Choice]:
        value = rebuild_of(self.project, self.pinned, self.variants[0])
        if value is None or "patch" not in self.steps or not self.pinned.dependency.takes("patch"):
            return
        restriction = self.policy.restriction(value)
        step = build_rollback(self.project, self.base, self.pinned, self.variants[0], value)
        reason = (
            (restriction and say.restricted(restriction).rstrip("."))
            or (step and rolled_back(step))
            or self._too_young(self.source.find(str(value.version)) or Release(str(value.version)))
            or self.objection(self.pinned.name, self.variants, value)
        )
        yield (
            Choice(self.variants, None, (Skip(value, reason),))
            if reason
            else Choice(self.variants, value, ())
        )

    def _ways_back(self, current: list[Value]) -> Iterator[Skip]:
        """Yields each pinned value that was yanked, with the command that goes back from it."""
        for variant in self.variants:
            for value in self.pinned.values(variant):
                reason = availability_as_written(self.project, self.pinned, variant, value).yanked
                if reason is not None:
                    back = self._last_sound(value, highest(current, self.pinned.scheme))
                    advice = f". To go back: {code(f'bump {self.pinned.name} {back}')}" if back else ""
                    yield Skip(value, say.why_yanked(reason, self.source.withdrawn) + advice)

    def _last_sound(self, above: Value, floor: str | None) -> str | None:
        for release in reversed(self.source.candidates(floor)):
            value = value_of(release)
            is_lower = self.pinned.scheme.is_lower(release.version, str(above.version))
            if is_lower and not (
                release.prerelease or self.policy.restriction(value) or self._lacking(value)
            ):
                return release.version
        return None

    def _bad_commit(self, sha: str) -> held_commits.BadCommit | None:
        if not (self.pinned.upstream and self.pinned.upstream.branch):
            return None
        return next(held_commits.held_in(self.pinned, self.holds, sha), None) or next(
            held_commits.rolled_back_in(self.project, self.base, self.pinned, self.variants, sha), None
        )

    def _lacking(self, value: Value) -> str | None:
        faults = {
            variant: found[0].rstrip(".")
            for variant in self.variants
            if (found := availability(self.project, self.pinned, variant, value).faults)
        }
        if not faults:
            return None
        # What the source lacks, all lack. It is the package of the variants that name none of their own.
        is_shared = len(faults) == len(self.variants) and len(set(faults.values())) == 1
        on_source = [name for name in faults if not self.pinned.dependency.all_variants[name].requires]
        titles = map(self.pinned.title, on_source if is_shared and on_source else faults)
        return f"held back by {codes(titles)}: {next(iter(faults.values()))}"

    def _off_declared_branch(self, release: Release) -> str | None:
        upstream = self.pinned.upstream
        for name in declared_refs(self.project, self.base, self.pinned):
            if upstream and upstream.has_branch(name) and not upstream.is_on_branch(str(release.sha), name):
                return f"not on {code(name)}, the branch that `.gitmodules` declares"
        return None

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

    def _step(self, release: Release) -> Step:
        pinned = (value.version for variant in self.variants for value in self.pinned.values(variant))
        return step_to(release.version, pinned)

    def _too_large(self, release: Release) -> str | None:
        dependency, step = self.pinned.dependency, self._step(release)
        return None if dependency.takes(step) else f"a {step} step, and `max_step` is `{dependency.max_step}`"

    def _too_young(self, release: Release) -> str | None:
        days = self.pinned.dependency.cooldown_for(self._step(release))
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
