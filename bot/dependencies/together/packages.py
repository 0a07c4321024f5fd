"""The pinned packages of a tree, and which of them are installed with one another.

Every bump loads this module, so the readers of Python's files are imported only where they are used.
"""

import posixpath
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bot.config import Dependency, SourceConfig
from bot.context import Project
from bot.core.regexes import lazy_regex
from bot.dependencies.pinned import Pinned, PinnedFile, read_pins
from bot.dependencies.ranges import within
from bot.dependencies.spelling import sources_of
from bot.sources.base import Source
from bot.versions.values import highest

if TYPE_CHECKING:
    from bot.dependencies.python.environments import Environments
    from bot.dependencies.python.files import PythonTree

_LOCAL_LABEL = lazy_regex(r"\+[\w.]+")


@dataclass(eq=False)
class Package:
    """One variant's pins, as the package that one of its sources lists."""

    project: Project
    tree: "PythonTree"
    pinned: Pinned
    variant: str
    config: SourceConfig
    places: list[PinnedFile]

    @property
    def name(self) -> str:
        return self.config.kind.canonical(self.config.subject)

    @property
    def source(self) -> Source:
        return self.project.sources.get(self.config)

    @cached_property
    def paths(self) -> set[str]:
        return {place.path for place in self.places}

    @cached_property
    def installed_with(self) -> set[str]:
        """Its files, and those that they include."""
        from bot.pins.formats.requirement import is_list

        lists = filter(None, (self.tree.file(path) for path in self.paths if is_list(path)))
        return self.paths | {each.path for file in lists for each in self.tree.installed_with(file)}

    @cached_property
    def version(self) -> str:
        """The highest version that it pins, or its highest lower bound."""
        return highest(self.pinned.values(self.variant, ask_upstream=False), self.config.scheme) or ""

    def held(self) -> list[str]:
        """The versions that an installer may pick, newest first: one, unless every pin is a range."""
        matches = [match for place in self.places for match in place.matches]
        values = [self.pinned.written(match) for match in matches]
        limits = [
            m.span.bounds or (v.series and f"=={v.version}.*") for m, v in zip(matches, values, strict=True)
        ]
        if not all(limits):
            return [self.version]
        offered = (
            each.version for each in reversed(self.source.candidates(self.version)) if not each.prerelease
        )
        fitting = [each for each in offered if all(within(self.pinned, str(one), each) for one in limits)]
        return fitting or [self.version]

    def requires(self, version: str, other: "Package") -> list[str] | None:
        """The ranges that a release puts on another package. None if the source does not tell."""
        release = self.source.find(version)
        declared = self.source.requirements(release) if release else None
        if declared is None:
            return None
        return [
            _LOCAL_LABEL.sub("", each.range)
            for each in declared
            if each.package == other.name and self.config.scheme.is_range(each.range)
            if not each.marker or self._environment.where(each.marker).pairs
        ]

    def is_within(self, version: str, ranges: list[str] | None) -> bool:
        return all(self.config.scheme.satisfies(version, each) for each in ranges or ())

    @cached_property
    def _environment(self) -> "Environments":
        """Linux, with the oldest Python that the project declares, or else with relbot's own."""
        from bot.dependencies.python.environments import Environments, declared_pythons

        file = self.tree.file(self.places[0].path)
        declared = declared_pythons(self.tree, file) if file else ""
        pairs = Environments.of(declared, "").pairs if declared else ()
        return Environments(pairs[:1] or (((*sys.version_info[:2], 0), 0),))


def declares_requirements(dependency: Dependency) -> bool:
    variants = dependency.all_variants.values()
    sources = (dependency.source, *(source for each in variants for source in each.requires))
    return any(source and source.kind.has_requirements for source in sources)


def read_packages(project: Project, base: str) -> list[Package]:
    from bot.dependencies.python.files import PythonTree

    dependencies = project.config_on(base).dependencies
    wanted = {name: each for name, each in dependencies.items() if declares_requirements(each)}
    tree = PythonTree(project, project.tip(base))
    read = read_pins(project, tree.id, wanted) if len(wanted) > 1 else {}
    return [package for pinned in read.values() for package in _packages(project, tree, pinned)]


def _packages(project: Project, tree: "PythonTree", pinned: Pinned) -> Iterator[Package]:
    for variant in pinned.dependency.all_variants:
        places = [place for place in pinned.places_of(variant) if not place.pin.on_request]
        config = next((each for each in sources_of(pinned, variant) if each.kind.has_requirements), None)
        if config and places and (package := Package(project, tree, pinned, variant, config, places)).version:
            yield package


def share_a_file(one: Package, other: Package) -> bool:
    return bool(one.paths & other.installed_with or other.paths & one.installed_with)


def are_declared(*packages: Package) -> bool:
    return all(any(not place.pin.is_discovered for place in each.places) for each in packages)


def neighbours(package: Package, every: list[Package]) -> list[Package]:
    """The packages that may be installed with this one: in one file, in one folder, or both declared.

    Of a dependency's variants, those that share a file with it stand for the rest.
    """
    others = [
        each
        for each in every
        if each.config.kind is package.config.kind and each.pinned is not package.pinned
    ]
    sure = [each for each in others if share_a_file(package, each)]
    folders, named = set(map(posixpath.dirname, package.paths)), {each.pinned.name for each in sure}
    return sure + [
        each
        for each in others
        if each.pinned.name not in named
        if are_declared(package, each) or not folders.isdisjoint(map(posixpath.dirname, each.paths))
    ]
