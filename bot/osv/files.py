"""OSV's records on disk: a folder, a zip, or a folder of zips."""

import hashlib
import json
import os
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import get_ident
from zipfile import BadZipFile, ZipFile

from bot.core.errors import Failed
from bot.core.markdown import code
from bot.core.once import Once
from bot.osv.database import Answer, Database
from bot.osv.matching import Subject
from bot.osv.records import Package, Record

_LARGEST_RECORD = 32 * 2**20
_INDEX_FORMAT = 2

_Index = dict[str, list[tuple[str, str]]]  # by package key or advisory id: a file, and a zip's member or ""


def write_whole(path: Path, text: str) -> None:
    """Writes a cache's file so that no reader sees half of it. A cache that cannot be written is no fault."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}-{get_ident()}")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)


class Files(Database):
    """An index in the data folder spares reading every record again, until a file changes."""

    is_remote = False

    def __init__(self, path: Path, data_dir: Path) -> None:
        self.name = code(path)
        self._path = path
        digest = hashlib.sha256(bytes(path)).hexdigest()[:32]
        self._index_path = data_dir / "advisories" / f"{digest}.index"
        self._once = Once()

    def ask(self, subjects: Collection[Subject]) -> dict[Subject, Answer]:
        index = self._index
        return {
            each: Answer([self._record(*place) for place in index.get(each.package.key, ())])
            for each in subjects
        }

    def has_id(self, name: str) -> bool:
        return name.upper() in self._index

    def covers(self, ecosystem: str) -> bool:
        prefix = f"{ecosystem} "
        return self._once(prefix, lambda: any(key.startswith(prefix) for key in self._index))

    def may_know(self, package: Package) -> bool:
        return bool(self._index.get(package.key))

    @property
    def _index(self) -> _Index:
        return self._once("index", self._indexed)

    @cached_property
    def _files(self) -> list[Path]:
        if not self._path.is_dir():
            return [self._path]

        def fail(error: OSError) -> None:
            raise error

        every = (
            Path(folder, name) for folder, _, names in os.walk(self._path, onerror=fail) for name in names
        )
        return sorted(each for each in every if _is_record(each.name) or each.suffix == ".zip")

    def _indexed(self) -> _Index:
        with _reading(self._path):
            stats = [(each, (stat := each.stat()).st_size, stat.st_ctime_ns) for each in self._files]
        state = hashlib.sha256(ascii([_INDEX_FORMAT, stats]).encode()).hexdigest()
        with suppress(OSError, ValueError, KeyError, TypeError):
            return dict(json.loads(self._index_path.read_bytes())[state])
        index: _Index = {}
        for place in self._places():
            record = self._read(*place)
            index |= {name: [] for name in record.ids}
            for key in {key for each in record.affected for key in each.keys}:
                index.setdefault(key, []).extend([] if record.withdrawn else [place])
        if not index:
            raise Failed(f"{self.name} holds no OSV record. Each is a `.json` file, by itself or in a zip.")
        write_whole(self._index_path, json.dumps({state: index}))
        return index

    def _places(self) -> Iterator[tuple[str, str]]:
        for file in map(str, self._files):
            members = [""] if _is_record(file) else filter(_is_record, self._zip(file).namelist())
            yield from ((file, member) for member in members)

    def _zip(self, file: str) -> ZipFile:
        with _reading(file):
            return self._once(("zip", file), lambda: ZipFile(file))

    def _record(self, file: str, member: str) -> Record:
        return self._once((file, member), lambda: self._read(file, member))

    def _read(self, file: str, member: str) -> Record:
        shown = f"{file}/{member}" if member else file
        with _reading(shown), self._zip(file).open(member) if member else Path(file).open("rb") as stream:
            size = self._zip(file).getinfo(member).file_size if member else Path(file).stat().st_size
            if size > _LARGEST_RECORD:
                raise Failed(f"{code(shown)} is larger than the limit of {_LARGEST_RECORD >> 20} MB.")
            return Record.read(stream.read(size), code(shown))


def _is_record(name: str) -> bool:
    """Whether it is a record's name. Those of hidden files, such as macOS adds to a zip, are not."""
    return name.lower().endswith(".json") and not name.rpartition("/")[2].startswith(".")


@contextmanager
def _reading(path: object) -> Iterator[None]:
    try:
        yield
    except (OSError, BadZipFile, zlib.error, RuntimeError, KeyError) as error:
        cause = getattr(error, "strerror", None) or "it is not a sound zip file"
        raise Failed(f"I cannot read the advisories in {code(path)}: {cause}.") from None
