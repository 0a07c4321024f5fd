"""Looks after a mirror's folder, which jobs and processes share and any of them may have died in."""

import fcntl
import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from bot.core.errors import Failed
from bot.core.frozen import frozen
from bot.git.remote import Remote
from bot.git.runner import GitRunner


@frozen
class MirrorFolder:
    path: Path

    @classmethod
    def of(cls, data_dir: Path, remote: Remote) -> "MirrorFolder":
        readable = re.sub(r"\W+", "-", remote.shown.removesuffix(".git"))[-50:].strip("-")
        unique = hashlib.sha256(remote.url.encode()).hexdigest()[:12]
        return cls(data_dir / "mirrors" / f"{readable}-{unique}.git")

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock = self.path.with_suffix(".lock").open("w")  # also marks the mirror as lately used
        except OSError as error:
            raise Failed(f"Cannot write to `mirrors` in `RELBOT_DATA_DIR`: {error.strerror}.") from None
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def stamp(self) -> int | None:
        """Tells this folder from one that has taken its place. None where there is none."""
        with suppress(OSError):
            return (self.path / "HEAD").stat().st_mtime_ns
        return None

    def create_unless_usable(self) -> None:
        """Starts afresh if there is no mirror, or if a pack is lost, as after a power cut.

        Git only warns of such a pack, and then answers as if its objects had never existed.
        """
        if self.stamp() is None or not all(map(_has_its_pack, self.path.glob("objects/pack/pack-*.idx"))):
            self.delete()
            self.path.mkdir(exist_ok=True)
            GitRunner(self.path, is_git_dir=True)("init", "--quiet", "--bare", "--template=")

    def delete(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def count_packs(self) -> int:
        return len(list(self.path.glob("objects/pack/*.pack")))

    def drop_unfinished_packs(self, older_than: float = 0) -> None:
        """Deletes half-written packs. Git leaves them behind when it is killed or runs out of space."""
        for pack in self.path.glob("objects/pack/tmp_*"):
            with suppress(OSError):
                if time.time() - pack.stat().st_mtime >= older_than:
                    pack.unlink()

    def clear_refs_in_the_way(self, *, only_locks: bool) -> None:
        """Deletes what keeps a fetch from writing its refs.

        Refs are written only under our lock, so git's own locks are a dead process's.
        """
        for stale in [*self.path.glob("*.lock"), *self.path.glob("refs/**/*.lock")]:
            stale.unlink()
        if not only_locks:  # a branch `a` is in the way of `a/b`; fetching brings the others back
            for folder in ("heads", "tags"):
                shutil.rmtree(self.path / "refs" / folder, ignore_errors=True)
            (self.path / "packed-refs").unlink(missing_ok=True)


def _has_its_pack(index: Path) -> bool:
    """Whether the pack starts as packs do, and ends in the checksum that its index records."""
    try:
        with index.with_suffix(".pack").open("rb") as pack, index.open("rb") as listing:
            signature = pack.read(4)
            pack.seek(-20, os.SEEK_END)
            listing.seek(-64, os.SEEK_END)
            return signature == b"PACK" and any(checksum := pack.read()) and checksum in listing.read()
    except OSError:
        return False


def prune_mirrors(data_dir: Path, older_than: timedelta) -> int:
    """Delete the mirrors that no job has used lately. Returns how many."""
    pruned = 0
    for lock in (data_dir / "mirrors").glob("*.lock"):
        folder = MirrorFolder(lock.with_suffix(".git"))
        if folder.path.exists() and time.time() - lock.stat().st_mtime > older_than.total_seconds():
            with folder.locked():
                folder.delete()
            pruned += 1
    return pruned
