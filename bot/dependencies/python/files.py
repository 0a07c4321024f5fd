"""Finds the manifests and requirements files that are installed along with a file."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from bot.context import Project
from bot.core.errors import Refused
from bot.core.regexes import lazy_regex
from bot.git import TreeEntry
from bot.git.objects import SYMLINK
from bot.pins.document import MAX_FILE_BYTES, Document
from bot.pins.formats.requirement import is_list

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")

_INCLUDE = lazy_regex(r"""^[ \t]*(?:-[rc]|--requirement|--constraint)[ \t=]*["']?([^\s"']+)""", re.MULTILINE)
_MOST_FILES = 200
_LARGEST_SCRIPT = 2**18


class PythonFile(Document):
    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @cached_property
    def includes(self) -> list[str]:
        """The paths that its `-r` and `-c` lines name."""
        folder = posixpath.dirname(self.path)
        paths = (posixpath.normpath(posixpath.join(folder, each)) for each in _INCLUDE.findall(self.text))
        return [path for path in paths if not path.startswith(("/", "..")) and ":" not in path]

    @cached_property
    def toml(self) -> dict[str, Any]:
        """Its tables. Empty unless it is TOML."""
        if not self.name.endswith((".toml", "Pipfile")):
            return {}
        import tomllib  # a list of requirements needs none

        try:
            return tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError):
            return {}

    def setting(self, *keys: str) -> Any:
        found: Any = self.toml
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found


class PythonTree:
    """One tree's files, each read once. Safe to share between threads."""

    def __init__(self, project: Project, tree: str) -> None:
        self._project = project
        self.id = tree

    def file(self, path: str) -> PythonFile | None:
        entry = self._folder(posixpath.dirname(path)).get(path)
        if entry is None:
            return None
        return self._project.once(("python file", path, entry.oid), lambda: self._read(path, entry))

    def manifests(self, path: str) -> Iterator[list[PythonFile]]:
        """Yields the manifests of each folder above a path that has any, nearest first."""
        while path:
            path = posixpath.dirname(path)
            if found := list(filter(None, (self.file(posixpath.join(path, name)) for name in MANIFESTS))):
                yield found

    def neighbours(self, path: str) -> list[PythonFile]:
        """The nearest project's manifests, its requirements files, and those beside or above a path."""
        manifests = next(self.manifests(path), [])
        root = posixpath.dirname(manifests[0].path) if manifests else ""
        folders = dict.fromkeys([posixpath.dirname(path), root, posixpath.join(root, "requirements")])
        paths = [each for folder in folders for each in self._folder(folder) if is_list(each)]
        return [*manifests, *filter(None, map(self.file, paths[:_MOST_FILES]))]

    def with_includes(self, file: PythonFile) -> list[PythonFile]:
        """A file, and all that it includes at any depth."""
        files = [file]
        for each in files:  # grows as it is read
            for included in filter(None, map(self.file, each.includes[:_MOST_FILES])):
                if included not in files and len(files) < _MOST_FILES:
                    files.append(included)
        return files

    def installed_with(self, file: PythonFile) -> list[PythonFile]:
        """The files that pip reads in one run with this one: what it includes, and what includes it."""

        def find() -> list[PythonFile]:
            runs = [self.with_includes(each) for each in (file, *self.neighbours(file.path))]
            return list(dict.fromkeys(each for run in runs if file in run for each in run))

        return self._project.once(("installed with", self.id, file.path), find)

    def holding(self, folder: str, name: re.Pattern[str], content: re.Pattern[bytes]) -> list[PythonFile]:
        """The files of a folder whose path and bytes have these patterns. They are fetched in one go."""
        entries = self._folder(folder)
        oids = {path: each.oid for path, each in entries.items() if each.kind == "blob" and name.search(path)}
        blobs = self._project.git.blobs(oids.values(), _LARGEST_SCRIPT) if oids else {}
        paths = (path for path, oid in oids.items() if content.search(blobs.get(oid, b"")))
        return list(filter(None, map(self.file, paths)))

    def _folder(self, folder: str) -> dict[str, TreeEntry]:
        return self._project.once(("folders", self.id), self._list).get(folder, {})

    def _list(self) -> dict[str, dict[str, TreeEntry]]:
        folders: dict[str, dict[str, TreeEntry]] = {}
        for path, entry in self._project.git.entries(self.id, [""]).items():
            folders.setdefault(path.rpartition("/")[0], {})[path] = entry
        return folders

    def _read(self, path: str, entry: TreeEntry) -> PythonFile | None:
        if entry.kind == "blob" and entry.mode != SYMLINK:
            with suppress(Refused, KeyError):  # it is not text, or is too large
                return PythonFile(path, self._project.git.blobs([entry.oid], MAX_FILE_BYTES)[entry.oid])
        return None
