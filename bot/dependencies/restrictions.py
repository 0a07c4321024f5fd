"""Finds the hold or the `allowed` range that keeps a value out, by all that the value brings in."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bot.core.errors import Failed
from bot.dependencies.held_commits import held_in
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.policy import NotAllowed, VersionPolicy
from bot.versions.values import Value


class Restriction(NamedTuple):
    cause: Hold | NotAllowed
    value: Value  # what is kept out: the value itself, or the release that a floating tag stands for
    commit: str | None = None  # a held commit that the value contains


def restriction_on(pinned: Pinned, holds: Sequence[Hold], value: Value) -> Restriction | None:
    """Asks upstream only if the dependency has a hold or `allowed`."""
    policy = VersionPolicy.of(pinned.name, pinned.dependency, holds)
    if not (policy.allowed or any(hold.is_on(pinned.name) for hold in holds)):
        return None
    value = _stands_for(pinned, value)
    if cause := policy.restriction(value):
        return Restriction(cause, value)
    for bad in held_in(pinned, holds, value.sha) if value.sha else ():
        if isinstance(bad.cause, Hold):
            return Restriction(bad.cause, value, bad.sha)
    return None


def _stands_for(pinned: Pinned, value: Value) -> Value:
    """The release that a floating tag is at. Any other value stands for itself."""
    upstream = pinned.upstream
    with suppress(Failed):
        tag = upstream.find(value.version) if upstream and value.version and not value.past_tag else None
        if upstream and tag and upstream.is_floating(tag):
            at = upstream.release_at(value.sha or str(tag.sha))
            if at and at != tag:
                return Value(at.version, at.tag, at.sha)
    return value
