"""Says whether a dependency may take a version: no hold covers it, and it is within `allowed`."""

from collections.abc import Sequence

from bot.config import Dependency
from bot.core.frozen import frozen
from bot.dependencies.rules.holds import Hold, hold_on
from bot.versions.scheme import Scheme
from bot.versions.schemes import CONDA, LOOSE, SEMVER
from bot.versions.values import Value


@frozen
class NotAllowed:
    allowed: str


@frozen
class VersionPolicy:
    """`holds` are the active ones, on any dependency."""

    name: str
    allowed: str | None
    holds: Sequence[Hold]
    scheme: Scheme = LOOSE

    @classmethod
    def of(cls, name: str, dependency: Dependency | None, holds: Sequence[Hold]) -> "VersionPolicy":
        return (
            cls(name, dependency.allowed, holds, dependency.scheme) if dependency else cls(name, None, holds)
        )

    def hold(self, value: Value) -> Hold | None:
        return hold_on(self.holds, self.name, value, self.scheme)

    def restriction(self, value: Value) -> Hold | NotAllowed | None:
        """What keeps this value out, if anything. `allowed` says nothing of a commit that has no version."""
        if hold := self.hold(value):
            return hold
        if not (self.allowed and value.version):
            return None
        # A range from `defaults`, or on a discovered dependency, may be in another scheme's notation.
        scheme = next((each for each in (self.scheme, SEMVER, CONDA) if each.is_range(self.allowed)), LOOSE)
        return None if scheme.satisfies(value.version, self.allowed) else NotAllowed(self.allowed)
