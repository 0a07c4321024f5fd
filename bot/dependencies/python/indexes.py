"""Finds the package indexes that a file names."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from bot.core.regexes import lazy_regex
from bot.dependencies.python.files import PythonFile

_GAP = r"""(?:[ \t="',]|\\\n)"""
_ADDRESS = r"""(?P<url>(?:[a-z+]{1,9}://|[$%{])(?:\$\{\{[^}\n]{0,99}\}\}|[^\s"'\\;,])++)"""
# pip takes any unambiguous start of an option's name.
_OPTION = lazy_regex(
    r"(?<![\w-])(?:-i|--(?:pypi-url|default-index|index-u(?:rl?)?)|(?P<extra>--index|--extra[\w-]{0,10}))"
    rf"{_GAP}*+{_ADDRESS}",
    re.IGNORECASE,
)
_SETTING = lazy_regex(
    r"\b(?:(?:PIP|UV)_|global\.)(?:(?P<extra>extra[_-])?index[_-]url|default_index)"
    rf"(?:{_GAP}|:)++{_ADDRESS}",
    re.IGNORECASE,
)
_COMMAND_END = lazy_regex(r"(?<!\\)\n|&&|\|\|")
_LONGEST_COMMAND = 4000


class NamedIndex(NamedTuple):
    url: str
    is_extra: bool  # it is searched as well as the main index, not instead of it
    path: str


def in_options(file: PythonFile) -> list[NamedIndex]:
    """The indexes that a requirements file names."""
    return list(_found(file, _OPTION.finditer(file.text)))


def in_settings(file: PythonFile) -> list[NamedIndex]:
    """The indexes that a script, a workflow or a Dockerfile sets for all its commands."""
    return list(_found(file, _SETTING.finditer(file.text)))


def in_command(file: PythonFile, offset: int) -> list[NamedIndex]:
    """The indexes that the command around an offset names."""
    start, end = max(0, offset - _LONGEST_COMMAND), offset + _LONGEST_COMMAND
    start = max((each.end() for each in _COMMAND_END.finditer(file.text, start, offset)), default=start)
    if stop := _COMMAND_END.search(file.text, offset, end):
        end = stop.start()
    return list(_found(file, _OPTION.finditer(file.text, start, end)))


def _found(file: PythonFile, matches: Iterable[re.Match[str]]) -> Iterator[NamedIndex]:
    for found in matches:
        if not file.in_comment(found.start()):
            yield NamedIndex(found["url"], bool(found["extra"]), file.path)


def in_tables(file: PythonFile, package: str) -> list[NamedIndex]:
    """The indexes that uv, Poetry, PDM or Pipenv would search for a package."""
    places = [("tool", "uv", "index"), ("tool", "poetry", "source"), ("tool", "pdm", "source"), ("source",)]
    tables = [each for place in places for each in _listed(file.setting(*place), dict) if "url" in each]
    assigned = {
        entry.get("index") or entry.get("source")
        for place in (("tool", "uv", "sources"), ("tool", "poetry", "dependencies"), ("packages",))
        for entries in _listed(file.setting(*place), dict)
        for name, given in entries.items()
        if canonicalize_name(name) == package
        for entry in _listed(given, dict)
        if isinstance(entry.get("index") or entry.get("source"), str)
    }
    if own := [str(table["url"]) for table in tables if str(table.get("name")) in assigned]:
        return [NamedIndex(url, at > 0, file.path) for at, url in enumerate(own)]
    named = [
        NamedIndex(
            str(table["url"]), not (table.get("default") or table.get("priority") == "primary"), file.path
        )
        for table in tables
        if not table.get("explicit") and table.get("priority") != "explicit"
    ]
    return named + [
        NamedIndex(url, key != "index-url", file.path)
        for place in (("tool", "uv"), ("tool", "uv", "pip"))
        for key in ("index-url", "extra-index-url")
        for url in _listed(file.setting(*place, key), str)
    ]


def _listed(given: Any, kind: type) -> list[Any]:
    return [each for each in (given if isinstance(given, list) else [given]) if isinstance(each, kind)]
