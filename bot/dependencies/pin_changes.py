"""Which dependencies moved between two commits, and from what to what."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from bot.config import Dependency
from bot.context import Project
from bot.core import globs
from bot.core.errors import Failed
from bot.core.frozen import frozen
from bot.dependencies.pinned import Pinned, read_pins
from bot.pins import Match, Pin
from bot.versions.values import Value, distinct

MOST_PATHS = 200  # that git is given on one command line

_Matches = dict[tuple[str, str | None], dict[str, Match]]  # by text and digest, then by path


@frozen
class PinChange:
    """What one variant's changed pins held, lowest first. Empty: not pinned, or only a checksum."""

    variant: str
    old: tuple[Value, ...]
    new: tuple[Value, ...]
    before: Pinned
    after: Pinned

    @property
    def name(self) -> str:
        return self.after.name

    @property
    def title(self) -> str:
        return self.after.title(self.variant)


def pin_changes(
    project: Project,
    before: str,
    after: str,
    dependencies: Mapping[str, Dependency],
    *,
    ask_upstream: bool = True,
) -> list[PinChange]:
    """Lists the pins that differ between two trees.

    Upstream is asked only to name bare commits, which stay unnamed while it is down.
    """
    if dependencies:
        dependencies = declared_in(
            dependencies, [change.path for change in project.git.changes(before, after)]
        )
    if not dependencies:
        return []
    was, now = (read_pins(project, tree, dependencies) for tree in (before, after))
    return [change for name in dependencies for change in changes_of(was[name], now[name], ask_upstream)]


def declared_in(dependencies: Mapping[str, Dependency], paths: Collection[str]) -> dict[str, Dependency]:
    """The dependencies that have a pin in any of these files."""
    return {
        name: dependency
        for name, dependency in dependencies.items()
        if any(
            pattern in paths
            or (globs.is_glob(pattern) and any(globs.matches(pattern, path) for path in paths))
            for pattern in path_patterns(dependency)
        )
    }


def path_patterns(dependency: Dependency) -> set[str]:
    return {
        path for variant in dependency.all_variants.values() for pin in variant.pins for path in pin.paths
    }


def changes_of(before: Pinned, after: Pinned, ask_upstream: bool) -> Iterator[PinChange]:
    """Yields the pin changes of one dependency, read at two commits."""
    for name, variant in after.dependency.all_variants.items():
        left: list[Match] = []
        arrived: list[Match] = []
        for pin in variant.pins:
            old, new = _matches(before, name, pin), _matches(after, name, pin)
            if old.keys() != new.keys():
                left += _only_in(old, new)
                arrived += _only_in(new, old)
        if left or arrived:
            old_values, new_values = (
                _values(before, left, ask_upstream),
                _values(after, arrived, ask_upstream),
            )
            yield PinChange(name, old_values, new_values, before, after)


def _matches(pinned: Pinned, variant: str, pin: Pin) -> _Matches:
    found: _Matches = {}
    for place in (place for place in pinned.places_of(variant) if place.pin == pin):
        for match in place.matches:
            found.setdefault((match.text, match.fields.get("digest")), {})[place.path] = match
    return found


def _only_in(ours: _Matches, theirs: _Matches) -> list[Match]:
    """The values that the other side lacks; else those that it lacks in some file; else all."""
    lacking = [key for key in ours if key not in theirs]
    lacking = lacking or [key for key in ours if ours[key].keys() - theirs[key].keys()] or list(ours)
    return [match for key in lacking for match in ours[key].values()]


def _values(pinned: Pinned, matches: list[Match], ask_upstream: bool) -> tuple[Value, ...]:
    written = list(dict.fromkeys(map(pinned.written, matches)))
    if ask_upstream:
        with suppress(Failed):
            written = list(map(pinned.identified, written))
    return tuple(distinct(written))
