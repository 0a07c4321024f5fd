"""Lists every version that a tree holds, in its pins and in its locks."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from bot.config import Config, Dependency, SourceConfig
from bot.config.names import plain_name
from bot.config.selection import with_policy
from bot.context import Project
from bot.core.errors import Failed
from bot.dependencies.pin_changes import declared_in
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.ranges import only_bounds
from bot.dependencies.spelling import sources_of
from bot.discovery.locked import ecosystem_of, locked_packages, locks_in, source_of
from bot.pins import Pin
from bot.pins.formats.lock import Locked
from bot.versions.values import Value

if TYPE_CHECKING:
    from bot.locks.tool import Lock


@dataclass(frozen=True)
class Holding:
    """One version of a dependency in one variant. A lock's has no `pinned`, and its path as the variant."""

    name: str
    variant: str
    value: Value
    sources: tuple[SourceConfig, ...] = field(compare=False)
    is_private: Callable[[], bool] = field(compare=False)  # whether it comes from an index of its own
    pinned: Pinned | None = field(default=None, compare=False)
    bounds: str | None = field(default=None, compare=False)  # the range that `value` is the lowest of
    problem: str | None = field(default=None, compare=False)  # why its pins cannot be read

    def __str__(self) -> str:
        return self.bounds or str(self.value)

    def at(self, value: Value) -> "Holding":
        return replace(self, value=value, bounds=None, problem=None)


def holding_of(pinned: Pinned, variant: str, value: Value) -> Holding:
    sources = tuple(sources_of(pinned, variant))
    return Holding(pinned.name, variant, value, sources, lambda: any(map(_has_own_index, sources)), pinned)


def holdings_in(
    project: Project,
    tree: str,
    config: Config,
    *,
    names: Collection[str] | None = None,
    paths: Collection[str] | None = None,
) -> list[Holding]:
    """Lists a tree's holdings: all, those of some dependencies, or those in some files. Asks no source.

    A lock says what a range comes to, so there the range's lower bound does not count.
    """
    wanted = None if names is None else {plain_name(name.removeprefix("@")) for name in names}
    dependencies = {
        name: each
        for name, each in config.dependencies.items()
        if wanted is None or plain_name(name) in wanted
    }
    locks = project.locks(tree)
    read = read_pins(project, tree, dependencies if paths is None else declared_in(dependencies, paths))
    pinned = [each for one in read.values() for each in _pinned(one, locks)]
    # A lock in which a person has declared a pin is never refreshed, but its other packages count too.
    declared = {(one.name, place.path) for one in read.values() for place in one.places}
    followed = {lock.path for lock in locks}
    if project.declared_config.declared:
        locks = locks_in(project.git, tree, project.declared_config, pinned_too=True)
    locks = [lock for lock in locks if paths is None or lock.path in paths]
    locked = (
        each
        for each in _locked(project, tree, locks, config, wanted)
        if each.variant in followed or (each.name, each.variant) not in declared
    )
    return list(dict.fromkeys([*pinned, *locked]))


def _pinned(pinned: Pinned, locks: "list[Lock]") -> Iterator[Holding]:
    source = pinned.dependency.source
    for variant, declared in pinned.dependency.all_variants.items():
        if any(pin.kind == "lock" for pin in declared.pins):
            continue
        bounds = " ".join(only_bounds(pinned, variant)[-1:]) or None
        paths = {place.path for place in pinned.places_of(variant)}
        if bounds and source and any(e.versions(source.subject) and e.is_made_from(paths) for e in locks):
            continue
        for value in pinned.values(variant, ask_upstream=False):
            is_one = len(only_bounds(pinned, variant)) == 1
            yield replace(holding_of(pinned, variant, value), bounds=bounds if is_one else None)
        for problem in [each for each in pinned.problems if each.variant == variant][:1]:
            yield replace(holding_of(pinned, variant, Value()), problem=problem.message)


def _locked(
    project: Project, tree: str, locks: "list[Lock]", config: Config, wanted: Collection[str] | None
) -> Iterator[Holding]:
    known = _by_package(config.dependencies) if locks else {}
    for lock, package in locked_packages(locks):
        name = known.get((ecosystem_of(lock, package), plain_name(package.name)))
        name = name or package.name.lower().removeprefix("@")
        if wanted is not None and plain_name(name) not in wanted:
            continue
        own = config.dependencies.get(name)
        is_same = own and own.source and own.source.kind_name == ecosystem_of(lock, package)
        source = own.source if own and is_same else source_of(lock, package, trusted=True)
        if source and with_policy({name: Dependency.model_construct(source=source)}, (), config.ignore):
            is_private = partial(_is_locked_privately, project, tree, lock, package, source)
            yield Holding(name, lock.path, Value(package.version), (source,), is_private)


def _by_package(dependencies: Mapping[str, Dependency]) -> dict[tuple[str, str], str]:
    sources = ((name, each.source) for name, each in dependencies.items() if each.source)
    return {(source.kind_name, plain_name(source.subject)): name for name, source in sources}


def _is_locked_privately(
    project: Project, tree: str, lock: "Lock", package: Locked, source: SourceConfig
) -> bool:
    """Reads the settings around a lock once for each npm scope, since a lock holds thousands of packages."""

    path = lock.path
    if source.kind_name == "cargo":  # the line after the version names the registry
        return "crates.io" not in lock.text[package.start : package.start + 300].split("\n")[1]

    def ask() -> bool:
        alone = Dependency.model_construct(source=source, pins=(Pin("lock", (path,), source.subject),))
        installed = read_pins(project, tree, {source.subject: alone})[source.subject].dependency.source
        return installed is None or _has_own_index(installed)

    scope = source.subject.partition("/")[0] if source.subject.startswith("@") else ""
    options = tuple(map(source.option, source.kind.options))
    return project.once(("private", tree, path, source.kind_name, scope, options), ask)


def _has_own_index(source: SourceConfig) -> bool:
    if not source.kind.installation:
        return False
    try:
        named = [*map(source.option, source.kind.options), *(url for e in source.indexes for url in e.urls)]
    except Failed:  # the files name one that may not be asked
        return True
    if source.kind_name == "pypi" and any(named):
        from pypi_simple import PYPI_SIMPLE_ENDPOINT  # slow to import

        return any(url and url.rstrip("/") != PYPI_SIMPLE_ENDPOINT.rstrip("/") for url in named)
    return any(named)
