"""The dependencies whose versions differ between two releases."""

from collections.abc import Mapping
from contextlib import suppress

from bot.config import Dependency
from bot.context import Project
from bot.core import globs
from bot.core.errors import Failed
from bot.dependencies.pin_changes import path_patterns
from bot.dependencies.pinned import Pinned, read_pins
from bot.features.make_release.messages.notes import Move
from bot.versions.values import Value, distinct

_Held = dict[str, tuple[Pinned, list[Value]]]


def moved_pins(project: Project, before: str, after: str) -> list[Move]:
    """Reads each commit by the pins that it has, since a dependency may have moved to another file."""
    found_now = project.config_at(after).dependencies
    sides = _under_later_names(project.config_at(before).dependencies, found_now), found_now
    edited = {change.path for change in project.git.changes(before, after)}
    touched = {name for side in sides for name in side if _is_in(side[name], edited)}
    old, new = (
        _held(project, commit, {name: each for name, each in side.items() if name in touched})
        for commit, side in zip((before, after), sides, strict=True)
    )
    titles = sorted(old.keys() | new.keys(), key=str.lower)
    written = {title: [side[title][1] if title in side else [] for side in (old, new)] for title in titles}
    return [
        Move(title, _named(project, old, title), _named(project, new, title))
        for title, (was, now) in written.items()
        if list(map(str, was)) != list(map(str, now))
    ]


def _under_later_names(old: Mapping[str, Dependency], new: Mapping[str, Dependency]) -> dict[str, Dependency]:
    """A found dependency's name changes when a namesake from another source comes or goes."""

    def origins(side: Mapping[str, Dependency]) -> dict[tuple[str, str], str]:
        return {
            (each.source.kind_name, each.source.subject): name for name, each in side.items() if each.source
        }

    later = origins(new)
    renamed = {
        name: later[key] for key, name in origins(old).items() if key in later and later[key] not in old
    }
    return {renamed.get(name, name): each for name, each in old.items()}


def _is_in(dependency: Dependency, paths: set[str]) -> bool:
    return any(each in paths or globs.is_glob(each) for each in path_patterns(dependency))


def _held(project: Project, commit: str, dependencies: Mapping[str, Dependency]) -> _Held:
    """The values by title. Only declared variants stand apart: found ones are named after their files."""
    held: _Held = {}
    for name, pinned in read_pins(project, commit, dependencies).items():
        for variant in pinned.dependency.all_variants:
            title = pinned.title(variant) if name in project.config.declared else name
            values = [*held.get(title, (pinned, []))[1], *pinned.values(variant, ask_upstream=False)]
            held[title] = pinned, distinct(values, pinned.scheme)
    return held


def _named(project: Project, held: _Held, title: str) -> list[Value]:
    """Asks a declared dependency's upstream for its commits' versions. Asking all would be slow."""
    pinned, values = held.get(title, (None, []))
    if pinned and pinned.name in project.config.declared:
        with suppress(Failed):
            return distinct(map(pinned.identified, values), pinned.scheme)
    return values
