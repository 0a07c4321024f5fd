"""Which releases are ahead of what is pinned, and whether a move goes down."""

from collections.abc import Sequence
from contextlib import suppress

from bot.core.errors import Failed
from bot.core.markdown import code
from bot.dependencies.pinned import Pinned
from bot.sources.base import Release, Source
from bot.sources.git import GitSource
from bot.versions import shapes
from bot.versions.values import Value, highest


def value_of(release: Release) -> Value:
    return Value(release.version or None, release.tag, release.sha)


def ahead_of(source: Source, current: Sequence[Value]) -> list[Release]:
    """Lists the releases that are ahead of the pinned values, newest first.

    No variant moves backwards, by its version or by its commit.
    """
    if isinstance(source, GitSource) and source.branch:
        return _tip_ahead_of(source, current)
    if not source.releases():  # which is not "up to date"
        advice = "Check the source's `tag`" + (
            ", or follow a `branch`." if isinstance(source, GitSource) else "."
        )
        raise Failed(f"{code(source.name)} has no releases that I can recognise. {advice}")
    floor = highest(current, source.scheme)
    on_prerelease = all(source.scheme.is_prerelease(value.version or "") for value in current)
    higher = [
        release
        for release in reversed(source.candidates(floor))
        if not (floor and source.scheme.is_lower(release.version, floor))
        and (on_prerelease or not release.prerelease)
        and not all(value.agrees_with(value_of(release)) for value in current)
    ]
    if not isinstance(source, GitSource):
        return higher
    return [
        release
        for release in higher
        if not source.is_floating(release) and not any(_is_behind(source, release, pin) for pin in current)
    ]


def _is_behind(upstream: GitSource, release: Release, pin: Value) -> bool:
    """Whether a release is no step forward from a pin, whatever its number says."""
    if pin.version and not pin.series and upstream.scheme.same(pin.version, release.version):
        at = upstream.release_at(pin.sha) if pin.sha else None
        tag = pin.tag or (at.tag if at and at.version == release.version else None)
        if pin.past_tag or (tag and upstream.scheme.order(str(release.tag)) < upstream.scheme.order(tag)):
            return True
        has_moved = pin.sha and not str(release.sha).startswith(pin.sha) and tag in (None, release.tag)
        if has_moved and upstream.has_tag(str(release.tag)):
            return True  # a tag that moved is a warning: it may be an attack
    commit = _commit_of(upstream, pin)
    return commit is not None and commit != release.sha and release.tag in upstream.names_before(commit)


def _commit_of(upstream: GitSource, value: Value) -> str | None:
    if value.sha:
        return upstream.commit(value.sha)
    release = upstream.named(value.tag) if value.tag else upstream.find(value.version or "")
    return release.sha if release else None


def _tip_ahead_of(upstream: GitSource, current: Sequence[Value]) -> list[Release]:
    tip = upstream.tip()
    behind = [value.sha for value in current if value.sha and not tip.startswith(value.sha)]
    if not behind or any(upstream.is_ancestor(tip, sha) for sha in behind):
        return []
    return [Release("", sha=tip)]


def changes_shape(pin: Value, release: Release) -> bool:
    """Whether a release is numbered otherwise than the pin: on another scale, or by a tag such as `v4`."""
    ours, theirs = shapes.numbers(pin.version or ""), shapes.numbers(release.version)
    loses_parts = release.sha is not None and len(theirs) == 1 < len(ours) and not pin.series
    return loses_parts or shapes.is_leap(pin.version or "", release.version)


def goes_down(pinned: Pinned, old: Value, new: Value) -> bool:
    """Whether a move leads to a lower version, an earlier revision of a tag, or an earlier commit."""
    scheme = pinned.scheme
    if old.agrees_with(new) and not (old.past_tag and not new.past_tag):
        return False
    if old.version and new.version and not (old.series or scheme.same(old.version, new.version)):
        return scheme.is_lower(new.version, old.version)
    if old.past_tag and new.version and not new.past_tag:
        return True
    if pinned.upstream and old.sha and new.sha:
        with suppress(Failed):
            return not new.sha.startswith(old.sha) and pinned.upstream.is_ancestor(new.sha, old.sha)
    if old.series:
        return scheme.is_lower(new.version or "", old.version or "")
    return bool(old.version and old.tag and new.tag and scheme.order(new.tag) < scheme.order(old.tag))
