"""Finds the indexes that `pip install -r FILE` gives to a requirements file."""

import posixpath
from collections.abc import Iterator
from functools import partial

from bot.context import Project
from bot.core.regexes import lazy_regex
from bot.dependencies.python import indexes
from bot.dependencies.python.files import PythonFile, PythonTree
from bot.dependencies.python.indexes import NamedIndex

_FOLDERS = (".github/workflows", "ci", "docker", "scripts")
_SCRIPT = lazy_regex(r"(?i)(?:docker|container|make)file[^/]*$|tox\.ini$|\.(?:sh|bash|bat|ps1|ya?ml)$")
_NAMES_INDEX = lazy_regex(rb"index[-_](?:url|URL)|INDEX_URL|-index\b|--index\b|\s-i\s*[\"']?(?:http|[$%{])")
_INSTALLS = lazy_regex(r"""(?<![\w-])(?:-r|--requirements?)[ \t=",']*+([\w./${}-]++)""")
_MOST_COMMANDS = 200  # in one script


def given_to(project: Project, tree: PythonTree, file: PythonFile) -> list[NamedIndex]:
    """Reads the scripts in the file's folder, above it, and in the usual folders of CI."""
    parts = file.path.split("/")
    folders = dict.fromkeys(["/".join(parts[:depth]) for depth in range(len(parts))] + list(_FOLDERS))
    paths = [each.path for each in tree.installed_with(file)]
    return [
        index
        for folder in folders
        for script, written, named in project.once(
            ("install commands", tree.id, folder), partial(_commands, tree, folder)
        )
        if any(_means(script, written, path) for path in paths)
        for index in named
    ]


def _commands(tree: PythonTree, folder: str) -> list[tuple[PythonFile, str, list[NamedIndex]]]:
    return [each for script in tree.holding(folder, _SCRIPT, _NAMES_INDEX) for each in _commands_in(script)]


def _commands_in(script: PythonFile) -> Iterator[tuple[PythonFile, str, list[NamedIndex]]]:
    settings = indexes.in_settings(script)
    for found in list(_INSTALLS.finditer(script.text))[:_MOST_COMMANDS]:
        if not script.in_comment(found.start()):
            yield script, found[1], [*settings, *indexes.in_command(script, found.start())]


def _means(script: PythonFile, written: str, path: str) -> bool:
    """Whether a command's path is this file. One that is absolute, or has a variable, goes by its name."""
    if written.startswith("/") or "$" in written:
        return posixpath.basename(written) == posixpath.basename(path)
    beside = posixpath.join(posixpath.dirname(script.path), written)
    return path in (posixpath.normpath(written), posixpath.normpath(beside))
