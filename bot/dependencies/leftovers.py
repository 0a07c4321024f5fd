"""Warns of what a change of version leaves behind, where relbot cannot move it."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from posixpath import basename, dirname, join

from bot.context import Project
from bot.core.errors import Failed
from bot.dependencies.messages import bump as say
from bot.dependencies.searched import may_search
from bot.dependencies.tree_text import read_text
from bot.search import old_version
from bot.search.names import Name
from bot.versions.values import Value

# The locks that relbot neither reads nor refreshes, and the commands that do, by manifest.
_OTHER_LOCKS = {
    "Chart.yaml": ("Chart.lock", "helm dependency update"),
    "Pipfile": ("Pipfile.lock", "pipenv lock"),
    "Gemfile": ("Gemfile.lock", "bundle lock"),
    "Podfile": ("Podfile.lock", "pod install"),
    "composer.json": ("composer.lock", "composer update"),
}


def other_locks(project: Project, tree: str, name: str, edited: Collection[str]) -> Iterator[str]:
    """Warns of each such lock that has the dependency, beside a manifest that was edited."""
    for path in (each for each in edited if basename(each) in _OTHER_LOCKS):
        file, command = _OTHER_LOCKS[basename(path)]
        lock = join(dirname(path), file)
        if lock not in edited and name.encode() in (project.git.read(tree, lock) or b"").lower():
            yield say.other_lock(lock, command)


def named_files(paths: Collection[str], name: Name, olds: Collection[str]) -> Iterator[str]:
    """Warns of the files that have the dependency and its old version in their names."""
    for old in (each for each in olds if "." in each):
        holds = re.compile(rf"(?<!\d)(?<!\d\.){re.escape(old)}(?!\.?\d)").search
        named = [
            path for path in paths if old in path and holds(basename(path)) and name.is_in(basename(path))
        ]
        if named:
            yield say.named_files(old, named)


def other_lines(project: Project, tree: str, name: str, olds: Iterable[Value], new: Value) -> Iterator[str]:
    """Warns of the settings that a pick or a revert leaves at the old version, as the bump never met them."""
    versions = {old.version for old in olds if old.version and not old.agrees_with(new)}
    if not (versions and new.version and may_search(project, name)):
        return
    with suppress(Failed):  # a file that cannot be fetched must not hold up a revert
        texts = read_text(project, tree, Name(name)).documents
        for old in sorted(versions):
            found = old_version.places_of(texts, Name(name), old, new.version, with_guesses=False)
            if left := [each.address for each in found if each.is_setting and not each.doubt]:
                yield say.other_lines(name, old, list(dict.fromkeys(left)))
