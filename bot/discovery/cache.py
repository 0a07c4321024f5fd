"""Keeps scans on disk, by path and blob. It is only a cache: what cannot be read counts as absent."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import get_ident

from pydantic_core import SchemaSerializer, SchemaValidator

from bot import pins
from bot.core.frozen import frozen
from bot.core.schemas import schema_of
from bot.pins.mentions import Mention, Unplaced

_FOLDER = "scans"
# How many scans of other commits' files are kept, beyond as many as one commit has. An audit reads dozens of
# releases, and must not push out the default branch.
_SPARE = 40_000


@frozen
class FileScan:
    """What one file holds. `repositories` are the git URLs that it names."""

    mentions: tuple[Mention, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    repositories: tuple[str, ...] = ()


@dataclass
class _Stored:
    version: str = ""
    seen: list[str] = field(default_factory=list)  # oldest first
    scans: dict[str, FileScan] = field(default_factory=dict)  # only those that hold something


class ScanCache:
    """One repository's scans. Their version is a digest of the code that made them."""

    def __init__(self, data_dir: Path, git_dir: Path) -> None:
        self._path = data_dir / _FOLDER / f"{hashlib.sha256(bytes(git_dir)).hexdigest()[:32]}.json"
        self._schema = schema_of(_Stored)
        self._stored = _Stored(_code_digest())
        with suppress(OSError, ValueError):
            stored = SchemaValidator(self._schema).validate_json(self._path.read_bytes())
            if stored.version == self._stored.version:
                self._stored = stored
        self._seen = dict.fromkeys(self._stored.seen)

    def has(self, path: str, oid: str) -> bool:
        return _key(path, oid) in self._seen

    def scans(self, files: Mapping[str, str]) -> list[FileScan]:
        """The scans of these files, which map paths to blobs. Empty ones are left out."""
        return list(filter(None, (self._stored.scans.get(_key(*file)) for file in files.items())))

    def add(self, scans: Iterable[tuple[str, FileScan]], files: Mapping[str, str]) -> None:
        """Stores new scans of some of a tree's files, and forgets the oldest of other trees'."""
        empty, kept = FileScan(), self._stored.scans
        for path, scan in scans:
            self._seen[_key(path, files[path])] = None
            if scan != empty:
                kept[_key(path, files[path])] = scan
        current = {_key(*file) for file in files.items()}
        for key in [key for key in self._seen if key not in current][: -len(current) - _SPARE]:
            del self._seen[key]
            kept.pop(key, None)
        self._stored.seen = list(self._seen)
        with suppress(OSError, ValueError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(f".{os.getpid()}-{get_ident()}")
            draft.write_bytes(SchemaSerializer(self._schema).to_json(self._stored))
            draft.replace(self._path)


def _key(path: str, oid: str) -> str:
    return oid[:16] + (path if path.isascii() else ascii(path))


def _code_digest() -> str:
    modules = [*Path(pins.__file__).parent.rglob("*.py"), *Path(__file__).parent.glob("*.py")]
    return hashlib.sha256(b"".join(module.read_bytes() for module in sorted(modules))).hexdigest()
