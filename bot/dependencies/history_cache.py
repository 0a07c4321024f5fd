"""Keeps pin history on disk. It is only a cache: what cannot be read or written counts as absent."""

import hashlib
import json
from dataclasses import astuple
from datetime import timedelta
from pathlib import Path

from bot.core.cache_files import prune_cache, write_cache
from bot.dependencies.rules.rollbacks import Transition
from bot.versions.values import Value

_FOLDER = "history"
_FORMAT = 2


class HistoryCache:
    def __init__(self, data_dir: Path, identity: list[object]) -> None:
        """Names the cache's file. `identity` is everything, but the tip, that the history depends on."""
        name = hashlib.sha256(ascii([_FORMAT, *identity]).encode()).hexdigest()[:32]
        self._path = data_dir / _FOLDER / f"{name}.json"

    def load(self) -> tuple[str | None, list[Transition]]:
        """The tip that was read last, and the history up to it."""
        try:
            tip, rows = json.loads(self._path.read_bytes())
            return tip, [
                Transition(sha, subject, variant, Value(*old), Value(*new))
                for sha, subject, variant, old, new in rows
            ]
        except (OSError, ValueError, TypeError):
            return None, []

    def save(self, tip: str, history: list[Transition]) -> None:
        write_cache(self._path, json.dumps([tip, [astuple(step) for step in history]]))


def prune_history(data_dir: Path, older_than: timedelta) -> None:
    """Deletes old cache files.

    Each change to a dependency's pins or source leaves a file that is never read again.
    """
    prune_cache(data_dir / _FOLDER, older_than)
