"""Says whether a dependency may take a version: no hold covers it, and it is within `allowed`."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.dependencies.rules.holds import Hold, hold_on
from bot.versions import ordering
from bot.versions.values import Value


@dataclass(frozen=True)
class NotAllowed:
    allowed: str


@dataclass(frozen=True)
class VersionPolicy:
    """`holds` are the active ones, on any dependency."""

    name: str
    allowed: str | None
    holds: Sequence[Hold]

    def restriction(self, value: Value) -> Hold | NotAllowed | None:
        """What keeps this value out, if anything. `allowed` says nothing of a commit that has no version."""
        if hold := hold_on(self.holds, self.name, value):
            return hold
        if self.allowed and value.version and not ordering.satisfies(value.version, self.allowed):
            return NotAllowed(self.allowed)
        return None
