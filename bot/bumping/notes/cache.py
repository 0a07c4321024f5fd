"""Keeps what was read of upstreams. It is only a cache: what cannot be read or written counts as absent."""

import hashlib
import json
import time
from contextlib import suppress
from datetime import date
from pathlib import Path

from bot.bumping.notes.records import ReleaseNotes, UpstreamNotes
from bot.core.cache_files import write_cache

FOLDER = "notes"
_FORMAT = 1
_SECONDS_IF_INCOMPLETE = 3600  # notes are often published after their tag


class NotesCache:
    """The notes, date and links of one range of releases."""

    def __init__(self, data_dir: Path, *key: object) -> None:
        digest = hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
        self._path = data_dir / FOLDER / f"v{_FORMAT}-{digest}.json"

    def load(self, notes: UpstreamNotes) -> bool:
        """Fills in what is kept, and says whether anything was."""
        with suppress(OSError, ValueError, TypeError):
            rows, released, compare_url = json.loads(self._path.read_bytes())
            releases = [ReleaseNotes(*row) for row in rows]
            is_recent = time.time() - self._path.stat().st_mtime < _SECONDS_IF_INCOMPLETE
            if is_recent or len(releases) == len(notes.versions):
                notes.released = released and date.fromisoformat(released)
                notes.releases, notes.compare_url = releases, notes.compare_url or compare_url
                return True
        return False

    def save(self, notes: UpstreamNotes) -> None:
        if not notes.failure:
            rows = [(each.version, each.text, each.url) for each in notes.releases]
            write_cache(self._path, json.dumps([rows, notes.released, notes.compare_url], default=str))
