"""Reads a repository's registry settings, which are not trusted."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from bot.config.sources import IndexChoice, SourceConfig, is_safe_registry
from bot.context import Project
from bot.core.errors import Failed
from bot.core.markdown import code
from bot.dependencies.pinned import Pinned, PinnedFile
from bot.dependencies.python.files import PythonFile, PythonTree
from bot.sources.credentials import without_login

_MOST_REGISTRIES = 20


class RegistryInstallation:
    """An `Installation` whose pins each name their registries, or none."""

    def __init__(self, project: Project, tree: str, pinned: Pinned, config: SourceConfig) -> None:
        self._project, self._pinned, self._config = project, pinned, config
        self._tree = PythonTree(project, tree)

    def indexes(self) -> list[IndexChoice]:
        choices = {
            IndexChoice(tuple(self._checked(*each) for each in named) or (None,), place.matches[0].text): None
            for place in self._pinned.places
            for named in [self._named(place)]
        }
        if len({url for choice in choices for url in choice.urls}) > _MOST_REGISTRIES:
            raise Failed(
                f"The files that pin {code(self._pinned.name)} name over {_MOST_REGISTRIES} registries."
            )
        return list(choices)

    def objection(self, variants: Collection[str], version: str, only_from: str | None) -> str | None:
        return None

    def _named(self, place: PinnedFile) -> Sequence[tuple[str, str]]:
        """The registries of a pin in order of preference, each after the path of the file that names it."""
        return []

    def _above(self, path: str, *names: str) -> Iterator[PythonFile]:
        """Yields the files of these names beside a path and in the folders above it, nearest first."""
        while path:
            path = posixpath.dirname(path)
            yield from filter(None, (self._tree.file(posixpath.join(path, name)) for name in names))

    def _checked(self, path: str, registry: str) -> str:
        """No variable is ever expanded: a repository could send the environment to any host that way."""
        if re.search(r"[${]", registry):
            registry = without_login(registry)
        is_local_use = not self._project.hosted and re.match(r"(?:sparse\+)?http://", registry)
        if re.search(r"[${]", registry):
            why = "has a variable in it"
        elif is_safe_registry(registry) or is_local_use:
            return registry
        else:
            why = "is not `https://`"
        raise Failed(
            f"{code(path)} names the registry {code(without_login(registry))}, which {why}, "
            f"so I did not look for {code(self._config.subject)} anywhere. "
            f"Set the {code(next(iter(self._config.kind.options)))} of its source."
        )
