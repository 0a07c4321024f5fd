"""Makes dependencies of the packages that lock files hold."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from pydantic_core import ValidationError

from bot.config import Config, Dependency, SourceConfig, Variant
from bot.config.loading import is_safe
from bot.config.names import plain_name
from bot.config.selection import with_policy
from bot.core import globs
from bot.discovery.paths import is_foreign
from bot.git import Repository
from bot.locks.files import TreeFiles
from bot.locks.table import find_locks
from bot.locks.tool import Lock
from bot.pins import Pin
from bot.pins.formats.lock import Locked


def locks_in(git: Repository, tree: str, config: Config, *, pinned_too: bool = False) -> list[Lock]:
    """A tree's locks, less the ignored ones, and by default those in which a person has declared a pin."""
    pinned = [
        pattern
        for dependency in config.declared.values()
        for variant in dependency.all_variants.values()
        for pin in variant.pins
        if pin.kind != "lock"
        for pattern in pin.paths
    ]

    def is_wanted(path: str) -> bool:
        is_pinned = not pinned_too and any(globs.matches(pattern, path) for pattern in pinned)
        return not (is_pinned or is_foreign(path) or config.ignore.covers_path(path))

    return find_locks(TreeFiles(git, tree), is_wanted)


def locked_packages(locks: Sequence[Lock]) -> Iterator[tuple[Lock, Locked]]:
    if locks:
        locks[0].files.load(lock.path for lock in locks)
    return ((lock, each) for lock in locks for each in lock.packages)


def ecosystem_of(lock: Lock, package: Locked) -> str:
    """The kind of source that a package comes from. A pixi lock has two."""
    return "pypi" if lock.tool.ecosystem == "conda" and not lock.is_conda(package) else lock.tool.ecosystem


def holders(locks: Sequence[Lock], name: str, known: Dependency | None) -> list[tuple[Lock, Locked]]:
    """Each lock that has a dependency, with its first copy there. Namesakes in other ecosystems are left."""
    source = known.source if known else None
    wanted = plain_name((source.subject if source else name).removeprefix("@"))
    named = [
        (lock, each)
        for lock, each in locked_packages(locks)
        if plain_name(each.name.removeprefix("@")) == wanted
        and (source is None or source.kind_name == ecosystem_of(lock, each))
    ]
    first = min(named, key=lambda pair: (pair[1].name != name, pair[0].path.count("/")), default=None)
    return [
        (lock, copy)
        for lock in dict.fromkeys(lock for lock, _ in named)
        for copy in (lock.copies(first[1].name)[:1] if first else ())
        if first and ecosystem_of(lock, copy) == ecosystem_of(*first)
    ]


def with_locked(
    found: Mapping[str, Dependency],
    names: Collection[str],
    locks: Sequence[Lock],
    config: Config,
    *,
    trusted: bool,
) -> dict[str, Dependency]:
    """Gives each named dependency one more variant for each lock that holds it, named by the lock's path."""
    joined = dict(found)
    for name in names:
        known = found.get(name) or config.declared.get(name)
        if not (held := holders(locks, name, known)):
            continue
        dependency = known or Dependency.model_construct()
        variants = {lock.path: _variant(lock, each, is_alone=len(held) == 1) for lock, each in held}
        update = {
            "variants": dependency.variants | variants,
            "source": dependency.source or source_of(*held[0], trusted=trusted),
        }
        own = {name: dependency.model_copy(update=update)}
        joined |= own if name in found else with_policy(own, config.defaults, config.ignore)
    return joined


def _variant(lock: Lock, package: Locked, *, is_alone: bool) -> Variant:
    pin = Pin("lock", (lock.path,), package.name, scope="" if is_alone else lock.folder)
    return Variant.model_construct(pins=(pin,))


def source_of(lock: Lock, package: Locked, *, trusted: bool) -> SourceConfig | None:
    """Unless `trusted`, a source that is not https is dropped, as it is refused in a repository's file."""
    try:
        source = SourceConfig(**{ecosystem_of(lock, package): package.name}, **_address(lock, package))
    except ValidationError:
        return None
    return source if trusted or is_safe(Dependency.model_construct(source=source)) else None


def _address(lock: Lock, package: Locked) -> dict[str, str]:
    """The channel that a package was locked from; or its Python index, if the project itself names that."""
    if ecosystem_of(lock, package) == "conda":
        url = lock.text[: package.start].rpartition(" ")[2]
        return {"channel": url.rsplit("/", 2)[0]}
    if lock.tool.ecosystem != "pypi":
        return {}
    entry = lock.text[package.start : package.start + 200_000].partition("[[package]]")[0]
    found = re.search(r'(?:registry = |"legacy"\nurl = )"(https?://[^"\s]+)"', entry)
    found = found or re.search(r"^--index-url (https?://\S+)", lock.text, re.MULTILINE)
    is_named = found and any(found[1].rstrip("/") in lock.files.text(path) for path in lock.members)
    return {"index": found[1]} if found and is_named else {}
