"""A revert as plain values."""

from collections.abc import Sequence
from enum import Enum, auto

from bot.core.frozen import frozen
from bot.versions.values import Value

TRAILER = "Relbot-Revert"


class RevertMethod(Enum):
    GIT = auto()  # what `git revert` gives
    PINS = auto()  # each pin restored, and the rest by git
    ONLY = auto()  # one dependency's pins restored, and nothing else


@frozen
class RevertOptions:
    reason: str | None = None
    classification: str | None = None
    only: str | None = None  # a dependency
    opening: Sequence[str] = ()  # further paragraphs for the PR, in Markdown


@frozen
class Restored:
    """One variant that goes from `current` back to `earlier`."""

    name: str
    title: str
    current: tuple[Value, ...]
    earlier: tuple[Value, ...]


@frozen
class Revert:
    """All that a revert's commit and PR say."""

    change: str  # `#12`, or a short SHA
    repo: str | None  # OWNER/NAME, where the change is a PR on GitHub
    subject: str
    title: str
    commits: Sequence[str]  # newest first
    mainline: str | None  # a merge commit's first parent
    way: RevertMethod
    restored: Sequence[Restored]
    moves_submodule: bool
    options: RevertOptions
