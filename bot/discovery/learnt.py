"""Holds the pins that one request has learnt from a search, and adds them to the dependencies of a tree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bot import pins
from bot.config import Config, Dependency
from bot.config.selection import with_policy
from bot.git import Repository
from bot.pins import Pin


@dataclass
class LearntPins:
    """`dependencies` have these pins alone. Each pin names one file."""

    dependencies: dict[str, Dependency] = field(default_factory=dict)

    def add(self, name: str, learnt: Iterable[Pin], config: Config) -> None:
        known = self.dependencies.get(name) or config.declared.get(name) or Dependency.model_construct()
        own = {name: known.model_copy(update={"pins": tuple(dict.fromkeys((*known.pins, *learnt)))})}
        self.dependencies |= own | with_policy(own, config.defaults, config.ignore)

    def added_to(
        self, found: Mapping[str, Dependency], git: Repository, tree: str
    ) -> Mapping[str, Dependency]:
        """A tree's dependencies, with those of the pins that match there."""
        if not self.dependencies:
            return found
        entries = git.entries(
            tree, {pin.paths[0] for each in self.dependencies.values() for pin in each.pins}
        )
        blobs = git.blobs((each.oid for each in entries.values() if each.kind == "blob"), pins.MAX_FILE_BYTES)

        def matches(pin: Pin) -> bool:
            entry = entries.get(pin.paths[0])
            if entry is None or pin.kind == "submodule":
                return entry is not None and entry.kind == "commit"
            return bool(pins.find(pin, pin.paths[0], blobs.get(entry.oid, b""), opaque=True))

        joined = dict(found)
        for name, own in self.dependencies.items():
            if here := tuple(filter(matches, own.pins)):
                earlier = found[name].pins if name in found else ()
                joined[name] = found.get(name, own).model_copy(update={"pins": earlier + here})
        return joined
