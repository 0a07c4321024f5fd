"""Tells whether a package comes from an index of its own, so that its name may be private."""

import os

from bot.config import Dependency, SourceConfig
from bot.context import Project
from bot.core.errors import Failed, Refused
from bot.dependencies.advisories.public_registries import is_public_registry
from bot.dependencies.pinned import read_pins
from bot.discovery.locked import locks_in
from bot.locks.origins import Origin, origins
from bot.locks.tool import Lock
from bot.pins import Pin
from bot.pins.formats.lock import plain_name
from bot.sources.credentials import origin, without_login


def every_lock(project: Project, tree: str) -> list[Lock]:
    """A tree's locks, with those that are never refreshed because a person has declared a pin in them."""
    config = project.declared_config
    if not config.declared:
        return project.locks(tree)
    return project.once(("every lock", tree), lambda: locks_in(project.git, tree, config, pinned_too=True))


def origins_in(project: Project, lock: Lock) -> dict[str, list[Origin]]:
    """A lock's entries by name. Raises Refused if it cannot be read."""

    def read() -> dict[str, list[Origin]]:
        found: dict[str, list[Origin]] = {}
        for each in origins(lock.path, lock.text):
            found.setdefault(plain_name(lock.path, each.name), []).append(each)
        return found

    return project.once(("origins", lock.path, lock.files.entries[lock.path].oid), read)


def is_pinned_privately(project: Project, tree: str, source: SourceConfig) -> bool:
    """Whether its source or the files name an index for it, or the locks have it only from elsewhere."""
    if not source.kind.installation:
        return False
    if _has_own_index(source) or _is_private_module(project, source):
        return True
    verdicts = [
        not any(_is_public(project, each) for each in entries)
        or is_locked_privately(project, tree, lock, source)
        for lock in every_lock(project, tree)
        if source.kind_name == lock.tool.ecosystem.replace("conda", "pypi")  # a pixi lock has both
        if (entries := _entries_of(project, lock, source))
    ]
    return bool(verdicts) and all(verdicts)


def is_locked_privately(project: Project, tree: str, lock: Lock, source: SourceConfig) -> bool:
    """Reads the settings around a lock once for each npm scope, since a lock holds thousands of packages."""
    entries = [each for each in _entries_of(project, lock, source) if each.kind == "registry"]
    if _is_private_module(project, source) or (entries and not any(_is_public(project, e) for e in entries)):
        return True
    if source.kind_name == "cargo":  # each entry names its registry
        return False

    def ask() -> bool:
        alone = Dependency.model_construct(source=source, pins=(Pin("lock", (lock.path,), source.subject),))
        installed = read_pins(project, tree, {source.subject: alone})[source.subject].dependency.source
        return installed is None or _has_own_index(installed)

    scope = source.subject.partition("/")[0] if source.subject.startswith("@") else ""
    options = tuple(map(source.option, source.kind.options))
    return project.once(("private", tree, lock.path, source.kind_name, scope, options), ask)


def _is_private_module(project: Project, source: SourceConfig) -> bool:
    """Go names no index in a repository's files: `GOPRIVATE` says what is private."""
    if source.kind_name != "go":
        return False
    from bot.sources.go import is_kept_private  # loads the HTTP stack

    return is_kept_private(source.subject, project.sources.once)


def _entries_of(project: Project, lock: Lock, source: SourceConfig) -> list[Origin]:
    try:
        return origins_in(project, lock).get(plain_name(lock.path, source.subject), [])
    except Refused:
        return []


def _is_public(project: Project, entry: Origin) -> bool:
    """Whether it is from a public registry, or from the one that stands for that on this machine."""
    if entry.kind != "registry" or not entry.address:
        return entry.kind == "registry"
    mirrors = project.sources.once(_mirrors, _mirrors)
    return _comparable(entry.address).startswith(mirrors) or is_public_registry(entry.address)


def _mirrors() -> tuple[str, ...]:
    from bot.sources.npm import user_settings  # loads the HTTP stack

    mirrors = (os.environ.get("PIP_INDEX_URL", "").strip(), user_settings().get("registry", ""))
    return tuple(map(_comparable, filter(origin, mirrors)))


def _comparable(url: str) -> str:
    return without_login(url).partition("://")[2].rstrip("/") + "/"


def _has_own_index(source: SourceConfig) -> bool:
    """Whether anything names one, be it only a command that installs its list, or an unknown address."""
    try:
        choices = source.indexes
    except Failed:  # the files name one that may not be asked
        return True
    named = [
        *map(source.option, source.kind.options),
        *(url for e in choices for url in (*e.urls, *e.fallbacks)),
    ]
    return any(each.doubt for each in choices) or any(url and not is_public_registry(url) for url in named)
