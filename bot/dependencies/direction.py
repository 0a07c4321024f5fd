"""Whether a move goes down, or to a version of another shape."""

from contextlib import suppress

from bot.core.errors import Failed
from bot.dependencies.pinned import Pinned
from bot.sources.base import Release
from bot.versions import shapes
from bot.versions.values import Value


def value_of(release: Release) -> Value:
    return Value(release.version or None, release.tag, release.sha)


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
