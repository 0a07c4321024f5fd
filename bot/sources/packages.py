"""What the sources that ask a package registry have in common."""

import os
import shutil
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from bot.config import SourceConfig
from bot.core.errors import Failed, NoSuchPackage
from bot.core.markdown import code
from bot.core.once import Once
from bot.sources import http
from bot.sources.base import Release, Resources, Source
from bot.sources.index_choice import chosen_indexes

_TOOL_SECONDS = 30


class PackageSource(Source):
    """A package in the registry that the configuration, the repository's files or the user's settings name.

    Where its pins are installed from several registries, it lists the versions that they all have.
    """

    option: str  # the key of `source` that names a registry

    def __init__(self, config: SourceConfig, resources: Resources) -> None:
        self.name, self.scheme = config.subject, config.scheme
        self._config, self._resources = config, resources
        self._once = Once()

    @classmethod
    def build(cls, config: SourceConfig, resources: Resources) -> Self:
        return cls(config, resources)

    @abstractmethod
    def _list(self, registry: str | None) -> list[Release]:
        """Asks one registry, where None is the user's default. Any order will do."""

    def releases(self) -> list[Release]:
        return self._once("releases", self._common)

    def _common(self) -> list[Release]:
        first, *others = map(self._listed, self._registries())
        versions = {each.version for each in first}
        common = versions.intersection(*({each.version for each in other} for other in others))
        return sorted(
            (each for each in first if each.version in common), key=lambda r: self.scheme.order(r.version)
        )

    def _registries(self) -> list[str | None]:
        def chosen() -> list[str | None]:
            firsts = (chosen_indexes(each, self._listed, self.scheme)[0] for each in self._config.indexes)
            return list(dict.fromkeys(firsts)) or [None]

        configured = self._config.option(self.option)
        return [configured] if configured else self._once("registries", chosen)

    def _listed(self, registry: str | None) -> list[Release]:
        def ask() -> list[Release]:
            self._resources.progress(f"Looking up {self.name}")
            return self._list(registry)

        return self._resources.once((type(self), self.name, registry), ask)

    def _absent(self, url: str) -> NoSuchPackage:
        return NoSuchPackage(f"{http.shown(url)} has no package {code(self.name)}. Check its spelling.")

    def _invalid(self, url: str) -> Failed:
        return Failed(f"{http.shown(url)} sent an answer for {code(self.name)} that is not valid.")


def ask_tool(
    command: list[str], instead: str, files: Mapping[str, str] = {}, environment: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[str]:
    """Asks an ecosystem's tool about its settings, in a folder of only these files, away from any repository.

    `instead` says what to do without the tool. The answer may hold a login, so no message quotes it.
    """
    if not (program := shutil.which(command[0])):
        raise Failed(
            f"I take the default registry from {code(command[0])}, which is not installed. {instead}"
        )
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        try:
            return subprocess.run(
                [program, *command[1:]],
                cwd=folder,
                env={**os.environ, **environment},
                input="",
                capture_output=True,
                text=True,
                timeout=_TOOL_SECONDS,
                check=False,
            )
        except (OSError, subprocess.SubprocessError):
            raise Failed(f"{code(' '.join(command))} did not name the default registry. {instead}") from None
