"""What every source of advisories offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import NamedTuple

from bot.osv.matching import Subject
from bot.osv.records import Package, Record


class Answer(NamedTuple):
    """The records for one subject. Unless they `are_matched`, they are all those of its package."""

    records: list[Record]
    are_matched: bool = False


class Database(ABC):
    """Methods raise Failed when the source cannot be asked. No answer holds a withdrawn record."""

    name: str  # as shown to people, in Markdown
    is_remote: bool

    @abstractmethod
    def ask(self, subjects: Collection[Subject]) -> dict[Subject, Answer]: ...

    @abstractmethod
    def has_id(self, name: str) -> bool: ...

    def covers(self, ecosystem: str) -> bool:
        """False if it is sure, without a request, that it has no record of this ecosystem."""
        return True

    def may_know(self, package: Package) -> bool:
        """False if it is sure, without a request, that no record names this package."""
        return True
