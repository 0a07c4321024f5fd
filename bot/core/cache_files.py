"""Writes and prunes the files of caches. They are only caches, so a failure to do either is ignored."""

import os
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from threading import get_ident


def write_cache(path: Path, text: str) -> None:
    """Replaces a file in one step, so that no reader sees half of it."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}-{get_ident()}")
        draft.write_text(text)
        draft.replace(path)


def prune_cache(folder: Path, older_than: timedelta) -> None:
    for path in folder.glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > older_than.total_seconds():
                path.unlink()
