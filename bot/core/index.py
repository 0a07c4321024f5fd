"""The index: what the workers have learnt about a repository, which spares them asking GitHub again.

It holds sets of strings, each under a repository and a topic. It is only a cache. Whoever finds nothing there
asks GitHub, and the sweep fills it again.
"""

import threading
from collections.abc import Iterable
from typing import Protocol


class Index(Protocol):
    """Repositories' names ignore case. Every method raises Outage when the store is down."""

    def members(self, repo: str, topic: str) -> set[str]: ...

    def add(self, repo: str, entries: Iterable[tuple[str, str]]) -> None:
        """Adds each member to its topic, all at once. An entry is a topic and a member."""

    def clear(self, repo: str, topic: str) -> None: ...


class MemoryIndex:
    """The index of a process that has no database."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sets: dict[tuple[str, str], set[str]] = {}

    def members(self, repo: str, topic: str) -> set[str]:
        with self._lock:
            return set(self._sets.get((repo.lower(), topic), ()))

    def add(self, repo: str, entries: Iterable[tuple[str, str]]) -> None:
        with self._lock:
            for topic, member in entries:
                self._sets.setdefault((repo.lower(), topic), set()).add(member)

    def clear(self, repo: str, topic: str) -> None:
        with self._lock:
            self._sets.pop((repo.lower(), topic), None)
