"""Joins what was found in a tree with what the configuration declares."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, replace
from typing import Any

from bot.config import Config, Dependency, Variant
from bot.config.loading import is_safe
from bot.config.names import matching_names
from bot.config.selection import with_policy
from bot.core import globs
from bot.core.frozen import frozen
from bot.discovery.building import build
from bot.discovery.grouping import group
from bot.pins import Pin
from bot.pins.mentions import Found, Mention, Unplaced


@frozen
class Inventory:
    """A tree's dependencies, declared and found, and what was seen there and not understood."""

    dependencies: Mapping[str, Dependency]
    unplaced: list[Unplaced]


def take_inventory(found: list[Found], config: Config, *, trusted: bool) -> Inventory:
    """Unless `trusted`, a source that is not https is dropped, as it is refused in a repository's file."""
    declared = config.declared
    found = [each for each in found if not config.ignore.covers_path(each.location.path)]
    mentions = [each for each in found if isinstance(each, Mention)]
    groups = group(mentions)
    placed = {mention.location for members in groups.values() for mention in members}
    unplaced = [each for each in found if isinstance(each, Unplaced) and each.location not in placed]
    unplaced += [
        Unplaced(each.location, f"{each.name} {each.pinned}", "it is not what the project installs elsewhere")
        for each in mentions
        if each.location not in placed and each.places[0].kind == "requirement" and each.name in groups
    ]
    own_pins = [(name, pin) for name, each in declared.items() for pin in _pins(each)]
    built: dict[str, Dependency] = {}
    owners: dict[str, str] = {}
    for name, members in groups.items():
        dependency = build(members)
        if dependency is None or not (trusted or is_safe(dependency)):
            why = "its source is not `https://`" if dependency else "its source is no usable address"
            unplaced.append(Unplaced(members[0].location, name, why))
            continue
        built[name] = dependency
        if owner := next((other for other, own in own_pins if _overlaps(own, dependency)), None):
            owners[name] = owner
    for name in (name for name in declared if name not in owners.values()):
        if len(named := matching_names(name, built)) == 1:
            owners.setdefault(named[0], name)
    dependencies = dict(declared)
    for name, dependency in built.items():
        owner = owners.get(name, name)
        dependencies[owner] = (
            _extended(dependencies[owner], _without(dependency, owner, own_pins))
            if owner in declared
            else dependency
        )
    pinned = {name: each for name, each in dependencies.items() if _pins(each)}
    # A person who declares a pin in a file has dealt with what was not understood there.
    unplaced = [
        each
        for each in sorted(set(unplaced), key=astuple)
        if not any(
            _covers(pin, each.location.path) and name.lower() in each.what.lower() for name, pin in own_pins
        )
    ]
    return Inventory(with_policy(pinned, config.defaults, config.ignore), unplaced)


def _pins(dependency: Dependency) -> list[Pin]:
    return [pin for variant in (dependency, *dependency.variants.values()) for pin in variant.pins]


def _covers(pin: Pin, path: str) -> bool:
    return any(each == path or (globs.is_glob(each) and globs.matches(each, path)) for each in pin.paths)


def _is_alike(one: Pin, other: Pin) -> bool:
    def selector(pin: Pin) -> str:
        return (pin.selector or "").lower().replace("_", "-")

    return one.kind == other.kind and selector(one) == selector(other)


def _overlaps(declared: Pin, found: Dependency) -> bool:
    return any(
        _covers(declared, path) for pin in _pins(found) if _is_alike(declared, pin) for path in pin.paths
    )


def _without(found: Dependency, owner: str, declared: Iterable[tuple[str, Pin]]) -> Dependency:
    """A found dependency, less the files in which a declared pin speaks for it."""

    def left(variant: Variant) -> dict[str, tuple[Pin, ...]]:
        pins = []
        for pin in variant.pins:
            rivals = [own for name, own in declared if name == owner or _is_alike(own, pin)]
            if paths := tuple(path for path in pin.paths if not any(_covers(own, path) for own in rivals)):
                pins.append(replace(pin, paths=paths))
        return {"pins": tuple(pins)}

    variants = {name: each.model_copy(update=left(each)) for name, each in found.variants.items()}
    return found.model_copy(update={**left(found), "variants": variants})


def _extended(declared: Dependency, found: Dependency) -> Dependency:
    """Each key that is declared replaces the found one, except that pins and variants add up."""

    def laid_over(own: Variant, base: Variant) -> dict[str, Any]:
        said = {key: getattr(own, key) for key in own.model_fields_set}
        pins = own.pins + base.pins
        stale = {"requires": ()} if declared.source and declared.source != found.source else {}
        return stale | said | {"pins": pins} | ({} if pins or "requires" in said else {"requires": ()})

    variants = {}
    for name in {**declared.variants, **found.variants}:
        base = found.variants.get(name, Variant())
        variant = base.model_copy(update=laid_over(declared.variants.get(name, Variant()), base))
        if variant.pins:
            variants[name] = variant
    merged = found.model_copy(update=laid_over(declared, found) | {"variants": variants})
    if merged.source and merged.own_scheme:
        return merged.model_copy(update={"source": merged.source.with_scheme(merged.own_scheme)})
    return merged
