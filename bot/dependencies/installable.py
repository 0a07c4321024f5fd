"""What a repository's own files say about installing a package: from where, and which versions."""

from collections.abc import Collection
from typing import Protocol

from bot.config.sources import IndexChoice

NOT_YET_PINNED = "0"
"""The version in the draft of a file to which a package is being added."""


class Installation(Protocol):
    """Reads one package's surroundings in one tree.

    A source's row may name such a class. It is given the project, the tree, the `Pinned` and the source.
    """

    def indexes(self) -> list[IndexChoice]:
        """The indexes that each pin is installed from. Empty if no file names one."""

    def objection(self, variants: Collection[str], version: str, only_from: str | None) -> str | None:
        """Why the pins of these variants cannot take a version, as in "2.0 is ..."."""
