"""Collects imported settings, and what could not be imported."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import dropwhile
from typing import Any

from pydantic_core import ValidationError

from bot.config import Config, cron

_LIMITS = ("none", "patch", "minor", "major")
WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")


class NoEquivalent(Exception):
    """A setting cannot be imported. The message says why."""

    def __init__(self, why: str = "relbot has no such setting") -> None:
        super().__init__(why)


@dataclass
class ImportedSettings:
    """`keys` is a configuration as it would be written. It is valid after every call."""

    keys: dict[str, Any] = field(default_factory=dict)
    owner: str | None = None  # of the repository on GitHub
    own_branches: tuple[str, ...] = ()  # the names of the branch that is read
    files: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def leave_out(self, what: str, why: object) -> None:
        """Notes something of the file being read."""
        line = f"{self.files[-1]}: {what}: {why}"
        if line not in self.left_out:
            self.left_out.append(line)

    def set(self, key: str, value: Any) -> None:
        self.keys[key] = _checked(key, value)

    def set_commit(self, **keys: Any) -> None:
        self.set("commit", self.keys.get("commit", {}) | keys)

    def set_schedule(self, line: str) -> None:
        if mistake := cron.mistake_in(cron.tidied(line)):
            raise NoEquivalent(mistake)
        self.set("schedule", line)

    def ignore(self, section: str, patterns: list[str]) -> None:
        _checked("ignore", {section: patterns})
        if patterns:
            known = self.keys.setdefault("ignore", {}).setdefault(section, [])
            known += [each for each in dict.fromkeys(patterns) if each not in known]

    def add_group(self, name: str, patterns: list[str], *, overrides: bool = False) -> None:
        """Of relbot's groups the first wins, so one that `overrides` the earlier ones goes before them."""
        name = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")
        _checked("groups", {name: patterns})
        groups = self.keys.setdefault("groups", {})
        if overrides:
            earlier = {key: [each for each in own if each not in patterns] for key, own in groups.items()}
            groups.clear()
            groups[name] = [*earlier.pop(name, []), *patterns]
            groups |= {key: own for key, own in earlier.items() if any(each[0] != "!" for each in own)}
            return
        taken = {each for members in groups.values() for each in members if not each.startswith("!")}
        fresh = [each for each in patterns if each not in taken]
        if not all(each.startswith("!") for each in fresh):
            groups[name] = list(dict.fromkeys([*groups.get(name, []), *fresh]))

    def add_defaults(self, match: list[str], **policy: Any) -> None:
        """Adds to `defaults`, where a later entry wins."""
        scope = {} if match == ["*"] else {"match": list(match)}
        _checked("defaults", scope | policy)
        entries = self.keys.setdefault("defaults", [])
        if _is_said(entries, scope.get("match"), policy):
            return
        if entries and entries[-1].get("match") == scope.get("match"):
            entries[-1].update(policy)
        else:
            entries.append(scope | policy)

    def limit_step(self, match: list[str], step: str) -> None:
        """Adds a `max_step`. Stricter ones move behind it, with the exceptions that followed them."""
        entries = [each for each in self.keys.get("defaults", []) if "max_step" in each]
        strict = _LIMITS[: _LIMITS.index(step)]
        rivals = [each for each in entries if _may_overlap(each.get("match"), match)]
        later = list(dropwhile(lambda each: each["max_step"] not in strict, rivals))
        moved = [(each.get("match", ["*"]), each.pop("max_step")) for each in later]
        self.keys["defaults"] = [each for each in self.keys.get("defaults", []) if each.keys() - {"match"}]
        self.add_defaults(match, max_step=step)
        for patterns, own in moved:
            self.add_defaults(
                patterns, max_step=step if own not in strict and _covers(match, patterns) else own
            )

    def limit_versions(self, match: list[str], specifier: str) -> None:
        """Adds to `allowed`, and keeps what earlier entries said of these dependencies."""
        narrower = [
            (each["match"], each["allowed"])
            for each in self.keys.get("defaults", [])
            if "allowed" in each and each.get("match", match) != match and _covers(match, each["match"])
        ]
        for patterns, earlier in [(match, self.default(match, "allowed")), *narrower]:
            self.add_defaults(patterns, allowed=",".join(filter(None, (earlier, specifier))))

    def default(self, match: list[str], key: str) -> Any:
        """What earlier entries give to all that `match` selects, as far as their patterns show."""
        kinds = {pattern.rpartition(":")[0] + ":*" for pattern in match}
        for entry in reversed(self.keys.get("defaults", [])):
            patterns = entry.get("match", ["*"])
            if key in entry and (patterns in (["*"], match) or kinds <= {*patterns}):
                return entry[key]
        return None


def _is_said(entries: list[dict[str, Any]], match: list[str] | None, policy: dict[str, Any]) -> bool:
    """Whether an entry gives these dependencies this policy already, and no later one may override it."""
    for entry in reversed(entries):
        if entry.get("match") == match and all(entry.get(key) == policy[key] for key in policy):
            return True
        if any(entry.get(key, policy[key]) != policy[key] for key in policy) and _may_overlap(
            entry.get("match"), match
        ):
            return False
    return False


def _covers(wide: list[str], narrow: list[str]) -> bool:
    return all(any(fnmatchcase(each, pattern) for pattern in wide) for each in narrow)


def _may_overlap(one: list[str] | None, other: list[str] | None) -> bool:
    kinds = [
        {each.rpartition(":")[0] for each in patterns or () if not each.startswith("!")} or {""}
        for patterns in (one, other)
    ]
    return "" in kinds[0] | kinds[1] or not kinds[0].isdisjoint(kinds[1])


def _checked(key: str, value: Any) -> Any:
    try:
        Config.model_validate({key: value})
    except ValidationError as invalid:
        raise NoEquivalent(
            invalid.errors()[0]["msg"].removeprefix("Value error, ").replace("`", "")
        ) from None
    return value


def mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise NoEquivalent("expected keys and values")
    return value


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def texts(value: Any) -> list[str]:
    if not all(isinstance(each, str) for each in items(value)):
        raise NoEquivalent("expected text")
    return [each.strip() for each in items(value)]


def number(value: Any) -> int | float:
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", str(value).strip(), re.ASCII):
        raise NoEquivalent("expected a number")
    return int(float(value)) if float(value).is_integer() else round(float(value), 3)


def scoped(kinds: list[str], globs: list[str]) -> list[str]:
    """Patterns for these names within these kinds of dependency, or within any if there is none."""
    wanted = [glob for glob in globs if not glob.startswith("!")] or ["*"]
    prefixes = [f"{kind}:" for kind in kinds] or [""]
    return [prefix + glob for prefix in prefixes for glob in wanted] + [g for g in globs if g.startswith("!")]


def cooldown(days: Mapping[str, int | float]) -> object:
    """Writes days by step as one number where they are all the same."""
    return days["patch"] if len({*days.values()}) == 1 else days


def largest_step(disabled: set[str]) -> str:
    """The `max_step` that rules out these steps."""
    for step, steps in (("minor", {"major"}), ("patch", {"major", "minor"})):
        if disabled == steps:
            return step
    raise NoEquivalent("relbot cannot skip a small step and take a larger one")
