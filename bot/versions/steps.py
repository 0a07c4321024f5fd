"""The size of the step from one version to another."""

from collections.abc import Iterable
from typing import Literal, get_args

from bot.versions import ordering

Step = Literal["patch", "minor", "major"]
STEPS: tuple[Step, ...] = get_args(Step)
"""Smallest first."""


def step_to(new: str, pinned: Iterable[str | None]) -> Step:
    """The largest step that a pinned version takes to the new one. With no numbers to compare, a patch."""
    target = ordering.parse(new)
    olds = [old for text in pinned if text and (old := ordering.parse(text))]
    if target and any(old.major != target.major for old in olds):
        return "major"
    return "minor" if target and any(old.minor != target.minor for old in olds) else "patch"
