"""Where a dependency stands, as plain values. Sentences are Markdown."""

from dataclasses import field
from typing import Literal

from bot.core.frozen import frozen
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.moves import Move
from bot.versions.values import Value

VariantState = Literal["error", "behind", "yanked", "current", "frozen", "no source", "not asked"]


@frozen
class VariantStanding:
    name: str
    pinned: tuple[Value, ...]  # lowest first; more than one is drift
    frozen: str | None = None
    newest: Value | None = None  # None: the source was not asked, or did not answer
    behind: int = 0
    unit: Literal["release", "commit"] = "release"
    yanked: bool = False
    bounds: tuple[str, ...] = ()  # its ranges, where it has no exact pin
    locked: tuple[str, ...] = ()  # what the locks hold of those ranges


@frozen
class DependencyStatus:
    name: str
    variants: tuple[VariantStanding, ...] = ()
    moves: tuple[Move, ...] = ()  # what a check would propose
    skipped: tuple[tuple[Value, str], ...] = ()  # newer values, each with why not, as in "2.18.1 is ..."
    holds: tuple[Hold, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None
    written: tuple[str, ...] = ()  # the pins' very text, by which a later job sees that they have moved
    is_offline: bool = False  # it has a source, which was not asked
    separate_moves: dict[str, tuple[Move, ...]] = field(default_factory=dict)  # by step, for PRs of their own

    def state_of(self, variant: VariantStanding) -> VariantState:
        if self.error:
            return "error"
        if variant.frozen:
            return "frozen"
        if variant.newest is None:
            return "not asked" if self.is_offline else "no source"
        return "behind" if variant.behind else "yanked" if variant.yanked else "current"

    @property
    def state(self) -> VariantState:
        """The most pressing of its variants' states."""
        pressing: list[VariantState] = ["behind", "yanked", "current", "no source", "not asked", "frozen"]
        states = set(map(self.state_of, self.variants))
        return next((state for state in pressing if state in states), "error")

    @property
    def is_unknown(self) -> bool:
        """Whether the check could not choose, so that having no moves proves nothing."""
        return (self.error is not None or self.is_offline) and not (
            self.moves or any(self.separate_moves.values())
        )
