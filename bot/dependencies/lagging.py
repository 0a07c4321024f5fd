"""Follows the locked version of a dependency whose manifests only give ranges."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.config import Variant
from bot.context import Project
from bot.core.frozen import frozen
from bot.dependencies.choose import Choice, Objection, choose
from bot.dependencies.locked import locks_of
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.ranges import within
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.moves import Move
from bot.dependencies.tag_series import narrowed
from bot.pins import Pin
from bot.versions.steps import Step
from bot.versions.values import Value


@frozen
class LockedCopy:
    """The copy of a package in a lock that the manifests' ranges stand for."""

    path: str
    version: str
    pinned: Pinned  # has this copy alone, as the variant named by `path`
    variants: tuple[str, ...]  # of the manifests
    bounds: tuple[str, ...]

    def admits(self, value: Value) -> bool:
        return all(within(self.pinned, each, str(value.version)) for each in self.bounds)

    def move_to(self, target: Value) -> Move:
        return Move(self.pinned.name, self.path, target, only_from=self.version)

    def choices(
        self, project: Project, base: str, holds: Sequence[Hold], objection: Objection, steps: Sequence[Step]
    ) -> list[Choice]:
        """Chooses as for any pin, but only among the releases that the ranges admit."""

        def objects(name: str, _: Sequence[str], value: Value) -> str | None:
            return objection(name, (self.path, *self.variants), value) if self.admits(value) else "outside"

        return [
            replace(each, skipped=tuple(skip for skip in each.skipped if self.admits(skip.value)))
            for each in choose(project, base, self.pinned, [self.path], holds, objects, steps)
        ]


def locked_copies(project: Project, tree: str, pinned: Pinned) -> Iterator[LockedCopy]:
    """One copy for each lock whose manifests leave the version to it: the highest that they all admit."""
    if not ((source := pinned.dependency.source) and (locks := locks_of(project, tree, pinned.places))):
        return
    from bot.discovery.locked import ecosystem_of  # most repositories have no lock

    for lock in locks:
        places = [place for place in pinned.places if lock.is_made_from([place.path])]
        bounds = tuple(match.span.bounds or "" for place in places for match in place.matches)
        is_followed = all(place.variant in pinned.unfrozen and not place.pin.on_request for place in places)
        if not (is_followed and all(bounds) and lock.tool.refresh):
            continue
        fitting = [
            each
            for each in lock.copies(source.subject)
            if ecosystem_of(lock, each) == source.kind_name
            and all(within(pinned, one, each.version) for one in bounds)
        ]
        if copy := max(fitting, key=lambda each: pinned.scheme.order(each.version), default=None):
            variants = tuple(dict.fromkeys(place.variant for place in places))
            alone = _read_alone(project, tree, pinned, Pin("lock", (lock.path,), copy.name), copy.version)
            yield LockedCopy(lock.path, copy.version, alone, variants, bounds)


def _read_alone(project: Project, tree: str, pinned: Pinned, pin: Pin, version: str) -> Pinned:
    own = {"pins": (), "requires": (), "variants": {pin.paths[0]: Variant.model_construct(pins=(pin,))}}
    read = read_pins(project, tree, {pinned.name: pinned.dependency.model_copy(update=own)})
    return narrowed(read[pinned.name], lambda _, match: match.text == version)
