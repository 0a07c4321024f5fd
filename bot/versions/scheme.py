"""What every version scheme offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any


class Scheme(ABC):
    """One way to read, order and limit versions. A text that it cannot read is opaque."""

    name: str
    tag_pattern: str  # a regex for the versions that a tag may hold, with no capturing groups

    @abstractmethod
    def parse(self, text: str) -> Any | None:
        """Parses a version into something that sorts among its like. None if it is opaque."""

    @abstractmethod
    def same(self, one: str, other: str) -> bool:
        """Whether two texts are one version."""

    @abstractmethod
    def is_prerelease(self, text: str) -> bool: ...

    @abstractmethod
    def is_range(self, text: str) -> bool:
        """Whether a text limits versions: `>=8.3`, or a bare version for exactly that one."""

    @abstractmethod
    def satisfies(self, version: str, wanted: str) -> bool:
        """Whether a version is within a range. An opaque value fits only itself."""

    def order(self, text: str) -> tuple[tuple[Any, ...], list[int], str]:
        """A sort key, with opaque values first."""
        parsed = self.parse(text)
        return () if parsed is None else (parsed,), [int(run) for run in re.findall(r"\d{1,99}", text)], text

    def is_lower(self, one: str, other: str) -> bool:
        """Whether one version is below another. False where either is opaque."""
        ours, theirs = self.parse(one), self.parse(other)
        if ours is None or theirs is None:
            return False
        if ours != theirs:
            return bool(ours < theirs)
        return not self.same(one, other) and self.order(one) < self.order(other)

    def nearest(self, wanted: str, known: Iterable[str]) -> list[str]:
        """The known versions just below and just above; or, for a word that is no version, the highest."""
        ordered = sorted(set(known), key=self.order)
        if self.parse(wanted) is None:
            return ordered[-1:]
        below = [version for version in ordered if self.order(version) < self.order(wanted)]
        above = [version for version in ordered if self.order(version) > self.order(wanted)]
        return below[-1:] + above[:1]
