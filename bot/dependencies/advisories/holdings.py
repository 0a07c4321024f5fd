"""Lists every version that a tree holds, in its pins and in its locks."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from bot.config import Config, Dependency, SourceConfig
from bot.config.names import plain_name
from bot.config.selection import with_policy
from bot.context import Project
from bot.core.errors import Refused
from bot.dependencies.advisories import messages as say
from bot.dependencies.advisories.privacy import (
    every_lock,
    is_locked_privately,
    is_pinned_privately,
    origins_in,
)
from bot.dependencies.pin_changes import declared_in
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.ranges import only_bounds
from bot.dependencies.spelling import sources_of
from bot.discovery.locked import ecosystem_of, source_of
from bot.discovery.paths import is_foreign
from bot.locks.cargo import CARGO
from bot.locks.files import table
from bot.locks.origins import Origin
from bot.locks.tool import Lock
from bot.pins.formats.lock import Locked
from bot.versions.values import Value

_UNREAD = {
    *("bun.lock", "bun.lockb", "conda-lock.yml", "Pipfile.lock", "pylock.toml", "Gemfile.lock"),
    *("composer.lock", "gradle.lockfile", "packages.lock.json", "Podfile.lock", "Package.resolved"),
}


@dataclass(frozen=True)
class Holding:
    """One version of a dependency in one variant. A lock's has no `pinned`, and its path as the variant."""

    name: str
    variant: str
    value: Value
    sources: tuple[SourceConfig, ...] = field(compare=False)
    is_private: Callable[[], bool] = field(default=bool, compare=False)  # whether it has an index of its own
    pinned: Pinned | None = field(default=None, compare=False)
    bounds: str | None = field(default=None, compare=False)  # the range that `value` is the lowest of
    problem: str | None = field(default=None, compare=False)  # why its pins cannot be read
    is_detached: bool = field(default=False, compare=False)  # a lock has it from git or a path

    def __str__(self) -> str:
        return self.bounds or str(self.value)

    def at(self, value: Value) -> "Holding":
        return replace(self, value=value, bounds=None, problem=None)


def holding_of(project: Project, pinned: Pinned, variant: str, value: Value) -> Holding:
    sources = tuple(sources_of(pinned, variant))

    def is_private() -> bool:
        return any(is_pinned_privately(project, pinned.tree, each) for each in sources)

    return Holding(pinned.name, variant, value, sources, is_private, pinned)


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
    pinned = [each for one in read.values() for each in _pinned(project, one, locks)]
    # A lock in which a person has declared a pin is never refreshed, but its other packages count too.
    declared = {(one.name, place.path) for one in read.values() for place in one.places}
    followed = {lock.path for lock in locks}
    locks = [lock for lock in every_lock(project, tree) if paths is None or lock.path in paths]
    locked = (
        each
        for each in _locked(project, tree, locks, config, wanted)
        if each.variant in followed or (each.name, each.variant) not in declared
    )
    unread = _unread_locks(project, tree, config) if names is None and paths is None else ()
    return list(dict.fromkeys([*pinned, *locked, *unread]))


def _pinned(project: Project, pinned: Pinned, locks: list[Lock]) -> Iterator[Holding]:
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
            yield replace(holding_of(project, pinned, variant, value), bounds=bounds if is_one else None)
        for problem in [each for each in pinned.problems if each.variant == variant][:1]:
            yield replace(holding_of(project, pinned, variant, Value()), problem=problem.message)


def _locked(
    project: Project, tree: str, locks: list[Lock], config: Config, wanted: Collection[str] | None
) -> Iterator[Holding]:
    known = _by_package(config.dependencies) if locks else {}
    if locks:
        locks[0].files.load(lock.path for lock in locks)

    def name_of(ecosystem: str, package: str) -> str | None:
        name = known.get((ecosystem, plain_name(package))) or package.lower().removeprefix("@")
        return name if wanted is None or plain_name(name) in wanted else None

    def counts(name: str, source: SourceConfig | None) -> bool:
        return bool(with_policy({name: Dependency.model_construct(source=source)}, (), config.ignore))

    for lock in locks:
        try:
            registered, detached = _entries(project, lock)
        except Refused as problem:
            yield from [_unread(lock.path, str(problem))] if wanted is None else []
            continue
        for package in registered:
            if name := name_of(ecosystem := ecosystem_of(lock, package), package.name):
                own = config.dependencies.get(name)
                is_same = own and own.source and own.source.kind_name == ecosystem
                source = own.source if own and is_same else source_of(lock, package, trusted=True)
                if source and counts(name, source):
                    is_private = partial(is_locked_privately, project, tree, lock, source)
                    yield Holding(name, lock.path, Value(package.version), (source,), is_private)
        for entry in detached:
            if (name := name_of(lock.tool.ecosystem, entry.name)) and counts(name, None):
                yield _detached(project, name, lock.path, entry)


def _entries(project: Project, lock: Lock) -> tuple[list[Locked], list[Origin]]:
    """A lock's packages that have a name and a version in a registry, and its other entries."""
    if lock.path.rpartition("/")[2] in _UNREAD:
        return [], []
    every = [each for own in origins_in(project, lock).values() for each in own]
    # Cargo's lock has no mark for the project itself.
    root = table(lock.files.parsed(lock.beside("Cargo.toml")), "package") if lock.tool is CARGO else {}
    detached = [e for e in every if (e.kind != "registry" or not e.version) and e.name != root.get("name")]
    named = dict.fromkeys((each.name, each.version) for each in every if each.kind == "registry")
    others = {(each.name, each.version) for each in detached} - named.keys()
    read = {(each.name, each.version) for each in lock.packages}
    # These are under an alias, or come from a URL, so no bump could move them.
    aliased = [Locked(name, version, 0) for name, version in named if version and (name, version) not in read]
    return [each for each in lock.packages if (each.name, each.version) not in others] + aliased, detached


def _detached(project: Project, name: str, path: str, entry: Origin) -> Holding:
    """A git entry counts by its commit. No advisory could name any other."""
    value = Value(sha=entry.commit) if entry.kind == "git" else Value(entry.version or None)
    holding = Holding(name, path, value, (), is_detached=True)
    if entry.kind != "git" or not entry.commit:
        return replace(holding, problem=say.detached(entry.kind))
    with suppress(ValueError):
        source = SourceConfig(git=entry.repository)
        if source.repository_may_set or not project.hosted:
            return replace(holding, sources=(source,))
    return replace(holding, problem=say.UNSAFE_REPOSITORY)


def _unread(path: str, why: str) -> Holding:
    return Holding(path, path, Value(), (), problem=why)


def _unread_locks(project: Project, tree: str, config: Config) -> Iterator[Holding]:
    for path in project.entries(tree):
        if path.rpartition("/")[2] in _UNREAD and not (is_foreign(path) or config.ignore.covers_path(path)):
            yield _unread(path, say.UNREAD_LOCK)


def _by_package(dependencies: Mapping[str, Dependency]) -> dict[tuple[str, str], str]:
    sources = ((name, each.source) for name, each in dependencies.items() if each.source)
    return {(source.kind_name, plain_name(source.subject)): name for name, source in sources}
