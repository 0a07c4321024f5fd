"""Patterns that select dependencies, and the sections that use them: `defaults`, `ignore` and `groups`."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any

from bot.config.base import OneOrMany
from bot.config.dependencies import Dependency, Policy
from bot.config.names import full_names, plain_name
from bot.config.section import Section
from bot.config.sources import KINDS as SOURCE_KINDS
from bot.core import globs
from bot.core.markdown import code, codes
from bot.core.regexes import lazy_regex
from bot.core.schemas import After

KINDS = (*SOURCE_KINDS, "action", "pre-commit", "submodule")
_SOURCE_OF_PIN = {kind.pin_kind: name for name, kind in SOURCE_KINDS.items()}
_PATTERN = lazy_regex(r"(?P<negated>!?)(?:(?P<kind>[\w-]+):)?(?P<glob>[^\s:]{1,200})")


def _pattern(text: str) -> str:
    found = _PATTERN.fullmatch(text)
    if not found:
        raise ValueError("expected a name, or a pattern such as `torch*` or `action:*`")
    if found["kind"] and found["kind"] not in KINDS:
        raise ValueError(f"{code(found['kind'])} is no kind of dependency. There are {codes(KINDS)}")
    return text


Pattern = Annotated[str, After(_pattern)]


def is_plain_name(pattern: str) -> bool:
    return not (globs.is_glob(pattern) or ":" in pattern or pattern.startswith("!"))


def selects(patterns: Sequence[str], name: str, dependency: Dependency) -> bool:
    """Whether a pattern fits the dependency, and none that starts with `!` does."""
    fitting = [pattern for pattern in patterns if _fits(pattern.removeprefix("!"), name, dependency)]
    is_included = fitting or (patterns and all(pattern.startswith("!") for pattern in patterns))
    return bool(is_included) and not any(pattern.startswith("!") for pattern in fitting)


def _fits(pattern: str, name: str, dependency: Dependency) -> bool:
    kind, _, glob = pattern.rpartition(":")
    if kind and kind not in _kinds(dependency):
        return False
    if glob == "*":
        return True
    names = {plain_name(name), *full_names(dependency)}
    if is_plain_name(glob):  # a short name will do, as in a command
        names |= {each.rpartition("/")[2] for each in names}
    return any(fnmatchcase(each, plain_name(glob)) for each in names)


def _kinds(dependency: Dependency) -> set[str]:
    pins = [pin for variant in (dependency, *dependency.variants.values()) for pin in variant.pins]
    kinds = {_SOURCE_OF_PIN.get(pin.kind, pin.kind) for pin in pins}
    if any(".pre-commit-config." in path for pin in pins for path in pin.paths):
        kinds.add("pre-commit")
    return kinds | (dependency.source.model_fields_set if dependency.source else set())


class Defaults(Policy):
    match: OneOrMany[Pattern] = ("*",)


def _path(text: str) -> str:
    return text.replace("\\", "/").removeprefix("./").strip("/")


class Ignore(Section):
    names: OneOrMany[Pattern] = ()
    paths: OneOrMany[Annotated[str, After(_path)]] = ()

    @classmethod
    def prepared(cls, given: Any) -> object:
        """Reads a plain list, whose entries may be names or paths. `torch*` is not taken for a folder."""
        if isinstance(given, dict):
            return super().prepared(given)
        entries = given if isinstance(given, list) else [given]
        if not all(isinstance(entry, str) for entry in entries):
            raise ValueError("expected a list of names and paths, or the keys `names` and `paths`")
        paths = [each for each in entries if is_plain_name(each) or "/" in each or "." in each]
        return {"names": [each for each in entries if " " not in each], "paths": paths}

    def covers_path(self, path: str) -> bool:
        """Whether the file is ignored, or a folder that holds it."""
        return any(globs.matches(each, path) or globs.matches(f"{each}/**", path) for each in self.paths)


def with_policy(
    dependencies: Mapping[str, Dependency], defaults: Sequence[Defaults], ignore: Ignore
) -> dict[str, Dependency]:
    """Drops the dependencies that are ignored by name, and gives the rest the defaults that they lack."""
    return {
        name: _with_defaults(name, dependency, defaults)
        for name, dependency in dependencies.items()
        if not selects(ignore.names, name, dependency)
    }


def _with_defaults(name: str, dependency: Dependency, defaults: Sequence[Defaults]) -> Dependency:
    lacking = {
        key: getattr(each, key)
        for each in defaults
        if selects(each.match, name, dependency)
        for key in each.model_fields_set - dependency.model_fields_set - {"match"}
    }
    return dependency.model_copy(update=lacking) if lacking else dependency


def group_of(groups: Mapping[str, Sequence[str]], name: str, dependency: Dependency) -> str | None:
    """The group that lists the dependency by name, or else the first whose patterns select it."""
    fitting = [group for group, patterns in groups.items() if selects(patterns, name, dependency)]
    return min(fitting, key=lambda group: name not in groups[group], default=None)
