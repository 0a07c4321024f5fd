"""Picks a version when nobody named one: for a bare `bump` and for the scheduled check alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from bot.context import Context
from bot.errors import Invalid
from bot.replies import availability as say
from bot.replies.bump import rolled_back
from bot.replies.text import code
from bot.rules import versions
from bot.rules.holds import Hold, hold_on
from bot.rules.values import Value, highest
from bot.sources.base import Release, Source
from bot.workflows.availability import availability
from bot.workflows.pin_history import rollback
from bot.workflows.pinned import Pinned

Objection = Callable[[Value], str | None]
"""Why not to pick a value, as in "2.18.1 is ..."; None for no objection."""


@dataclass(frozen=True)
class Skip:
    value: Value
    reason: str  # Markdown, as in "2.18.1 is ..."


@dataclass(frozen=True)
class Choice:
    variants: tuple[str, ...]
    target: Value | None  # None: stay
    newer: tuple[Value, ...]  # all that is ahead of the pins, newest first, less pre-releases
    skipped: tuple[Skip, ...]  # those of them that are newer than the target


def choose(
    ctx: Context,
    base: str,
    pinned: Pinned,
    variants: Sequence[str],
    holds: Sequence[Hold],
    objection: Objection = lambda _: None,
) -> list[Choice]:
    """One choice for all these variants; or one each, where the dependency is not in lockstep."""
    if pinned.dependency.source is None:
        raise Invalid(
            f"{code(pinned.name)} has no `source`, so I cannot tell what is newest. Name a version."
        )
    pinned.require_sound(variants)
    source = ctx.sources.get(pinned.dependency.source)
    groups = [tuple(variants)] if pinned.dependency.lockstep else [(variant,) for variant in variants]
    return [_Chooser(ctx, base, pinned, source, group, holds, objection).choice() for group in groups]


@dataclass
class _Chooser:
    ctx: Context
    base: str
    pinned: Pinned
    source: Source
    variants: tuple[str, ...]
    holds: Sequence[Hold]
    objection: Objection

    def choice(self) -> Choice:
        current = [value for variant in self.variants for value in self.pinned.values(variant)]
        follows_branch = self.pinned.upstream is not None and self.pinned.upstream.branch
        ahead = self._tip_ahead_of(current) if follows_branch else self._releases_ahead_of(current)
        newer = tuple(map(_value, ahead))
        skipped: list[Skip] = []
        for release in ahead:
            reason = next(filter(None, self._objections(release, current)), None)
            if reason is None:
                return Choice(self.variants, _value(release), newer, tuple(skipped))
            skipped.append(Skip(_value(release), reason))
        return Choice(self.variants, None, newer, tuple(skipped))

    def _releases_ahead_of(self, current: list[Value]) -> list[Release]:
        """No variant moves backwards, and a commit past its tag never returns to it."""
        floor = highest(current)
        on_prerelease = any(versions.is_prerelease(value.version or "") for value in current)
        past = {value.version for value in current if value.past_tag}
        return [
            release
            for release in reversed(self.source.candidates(floor))
            if not (floor and versions.is_lower(release.version, floor))
            and (on_prerelease or not release.prerelease)
            and release.version not in past
            and not all(value.agrees_with(_value(release)) for value in current)
            and not self._is_before_patched_commit(release, current)
        ]

    def _is_before_patched_commit(self, release: Release, current: list[Value]) -> bool:
        """A pin may name both a version and, by `--ref`, a later commit."""
        upstream = self.pinned.upstream
        return upstream is not None and any(
            value.version == release.version
            and value.sha
            and not str(release.sha).startswith(value.sha)
            and upstream.is_ancestor(str(release.sha), value.sha)
            for value in current
        )

    def _tip_ahead_of(self, current: list[Value]) -> list[Release]:
        upstream = self.pinned.upstream
        assert upstream is not None
        tip = upstream.tip()
        behind = [value.sha for value in current if value.sha and not tip.startswith(value.sha)]
        if not behind or any(upstream.is_ancestor(tip, sha) for sha in behind):
            return []
        return [Release("", sha=tip)]

    def _objections(self, release: Release, current: list[Value]) -> Iterator[str | None]:
        """Cheapest first: only the first is ever asked for."""
        value, dependency = _value(release), self.pinned.dependency
        if dependency.allowed and value.version and not versions.satisfies(value.version, dependency.allowed):
            yield f"outside `allowed` ({code(dependency.allowed)})"
        if hold := hold_on(self.holds, self.pinned.name, value):
            yield say.held(hold)
        for variant in self.variants:
            if faults := availability(self.ctx, self.pinned, variant, value).faults:
                yield f"not there for {code(self.pinned.title(variant))}: {faults[0].rstrip('.')}"
        yield self._drops_commits(release, current)
        if step := rollback(self.ctx, self.base, self.pinned, self.variants, value):
            yield rolled_back(step)
        yield self._too_young(release)
        yield self.objection(value)

    def _drops_commits(self, release: Release, current: list[Value]) -> str | None:
        """A branch tip, or a patch release of the pinned series, must hold the pinned commit."""
        upstream = self.pinned.upstream
        for value in current:
            same_series = (
                value.past_tag and str(value.version).split(".")[:2] == release.version.split(".")[:2]
            )
            if not (upstream and value.sha and (same_series or not release.version)):
                continue
            if upstream.commit(value.sha) and not upstream.is_ancestor(value.sha, str(release.sha)):
                return f"not a descendant of the pinned commit {code(value.sha[:7])}"
        return None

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
            if self.ctx.now() < ready
            else None
        )


def _value(release: Release) -> Value:
    return Value(release.version or None, release.tag, release.sha)
