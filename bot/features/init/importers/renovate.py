"""Imports Renovate's configuration, under any of its names."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import json5

from bot.core.frozen import frozen
from bot.features.init.importers import renovate_values as values
from bot.features.init.importers.settings import (
    ImportedSettings,
    NoEquivalent,
    cooldown,
    items,
    largest_step,
    mapping,
    number,
    scoped,
    texts,
)
from bot.versions.steps import STEPS

_STEMS = ("renovate", ".github/renovate", ".gitlab/renovate", ".renovaterc")
PACKAGE = "package.json"
PATHS = (*(f"{stem}.{end}" for stem in _STEMS for end in ("json", "jsonc", "json5")), ".renovaterc", PACKAGE)

_NO_SETTINGS = {"$schema", "description", "extends", "groupSlug"}
_TITLE_KEYS = {"semanticCommits", "semanticCommitType", "semanticCommitScope", "commitMessagePrefix"}


def read(data: bytes, settings: ImportedSettings) -> None:
    _read_content(_parsed(data), settings)


def is_in_package(data: bytes) -> bool:
    return bool(re.search(rb'"renovate"\s*:\s*\{', data))


def read_package(data: bytes, settings: ImportedSettings) -> None:
    """Imports the `renovate` key of a `package.json`."""
    _read_content(_parsed(data).get("renovate"), settings)


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        return mapping(json5.loads(data.decode(json.detect_encoding(data))))
    except (ValueError, RecursionError) as error:
        raise NoEquivalent(f"not valid JSON5: {str(error).replace('<string>:', 'line ')}") from None


def _read_content(content: Any, settings: ImportedSettings) -> None:
    keys = _with_presets(mapping(content), settings)
    if keys.get("separateMajorMinor") is not False:  # Renovate's default
        settings.add_defaults(["*"], separate="major")
    top = _Rule(settings)
    whole: dict[str, Callable[[Any], None]] = {
        "ignoreDeps": lambda value: settings.ignore("names", texts(value)),
        "ignorePaths": lambda value: settings.ignore("paths", texts(value)),
        "schedule": lambda value: settings.set_schedule(values.cron_line(value)),
        "prConcurrentLimit": lambda value: settings.set("max_open_prs", number(value) or 1000),
        "dependencyDashboard": lambda value: settings.set("dashboard", value),
        "commitBody": lambda value: _sign_off(value, settings),
        **dict.fromkeys(_TITLE_KEYS, lambda _: _title(keys, settings)),
    }
    for key in [key for key in keys if key in whole]:
        top.attempt(key, whole[key], keys[key])
    top.apply({key: value for key, value in keys.items() if key not in whole and key != "packageRules"})
    for position, rule in enumerate(items(keys.get("packageRules")), 1):
        named = replace(top, label=f"packageRules {position}: ")
        top.attempt(f"packageRules {position}", named.package_rule, rule)


def _with_presets(own: dict[str, Any], settings: ImportedSettings) -> dict[str, Any]:
    """Lays the file's keys over those of its presets."""
    keys: dict[str, Any] = {}
    for name in map(str, items(own.get("extends"))):
        preset = values.preset(name)
        if preset is None:
            settings.leave_out(f"preset {name}", "relbot does not fetch presets")
        keys |= preset or {}
    return keys | own


def _sign_off(body: Any, settings: ImportedSettings) -> None:
    if "Signed-off-by:" not in str(body):
        raise NoEquivalent
    settings.set_commit(sign_off=True)


def _title(keys: dict[str, Any], settings: ImportedSettings) -> None:
    if prefix := keys.get("commitMessagePrefix"):
        settings.set_commit(title=f"{str(prefix).strip()} {{title}}")
    elif keys.get("semanticCommits") in ("enabled", True):
        scope = keys.get("semanticCommitScope", "deps")
        kind = str(keys.get("semanticCommitType", "chore")) + (f"({scope})" if scope else "")
        settings.set_commit(title=kind + ": {lower_title}")


@frozen
class _Rule:
    """Settings for the dependencies, steps and paths that a rule matches."""

    settings: ImportedSettings
    label: str = ""
    kinds: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    steps: frozenset[str] = frozenset(STEPS)
    paths: tuple[str, ...] = ()

    @property
    def _match(self) -> list[str]:
        if self.paths:
            raise NoEquivalent("relbot selects by path only to ignore")
        return scoped(list(self.kinds), list(self.names))

    def attempt(self, what: str, reader: Callable[[Any], None], value: Any) -> None:
        try:
            reader(value)
        except NoEquivalent as why:
            self.settings.leave_out(self.label + what, why)

    def package_rule(self, given: Any) -> None:
        """Applies a rule. One with a condition that relbot lacks is left out whole, not applied to more."""
        rule, rest = self, {}
        for key, value in mapping(given).items():
            if names := values.names(key, value):
                rule = replace(rule, names=(*rule.names, *names))
            elif re.fullmatch(r"(?i)(match)?(managers|datasources|categories|languages)", key):
                kinds = values.kinds(value)
                if rule.kinds and not {*kinds} & {*rule.kinds}:
                    raise NoEquivalent("it matches by both manager and source")
                rule = replace(rule, kinds=tuple(each for each in kinds if each in (rule.kinds or kinds)))
            elif key in ("matchUpdateTypes", "updateTypes"):
                rule = replace(rule, steps=frozenset(texts(value)).intersection(STEPS))
            elif key in ("matchFileNames", "matchPaths", "matchFiles", "paths"):
                rule = replace(rule, paths=tuple(texts(value)))
            elif key.startswith(("match", "exclude")) or key in ("depTypeList", "extends"):
                raise NoEquivalent(f"relbot cannot select by {key}")
            else:
                rest[key] = value
        if not rule.steps:
            raise NoEquivalent("relbot's steps are major, minor and patch")
        rule.apply(rest)

    def apply(self, keys: dict[str, Any]) -> None:
        owner = self.settings.owner
        readers: dict[str, Callable[[Any], None]] = {
            "enabled": self._enabled,
            "groupName": self._group,
            "labels": lambda value: self._set(labels=texts(value)),
            "addLabels": lambda value: self._add("labels", texts(value)),
            "reviewers": lambda value: self._set(reviewers=values.reviewers(value, owner)),
            "additionalReviewers": lambda value: self._add("reviewers", values.reviewers(value, owner)),
            "allowedVersions": lambda value: self._set(allowed=values.specifier(value)),
            "minimumReleaseAge": lambda value: self._cooldown(values.days(value)),
            "stabilityDays": lambda value: self._cooldown(number(value)),
            "separateMajorMinor": lambda value: self._set(separate="major" if value else "none"),
            "separateMinorPatch": lambda value: self._set(separate="minor") if value else None,
        }
        for key, reader in readers.items():
            if key in keys:
                self.attempt(key, reader, keys[key])
        for key, value in keys.items():
            inner = replace(self, label=f"{self.label}{key}: ")
            if key in STEPS and isinstance(value, dict):
                replace(inner, steps=frozenset([key])).apply(value)
            elif key in values.KINDS and isinstance(value, dict):
                replace(inner, kinds=(values.KINDS[key],)).apply(value)
            elif key not in readers and key not in _NO_SETTINGS:
                self.settings.leave_out(self.label + key, values.REASONS.get(key, NoEquivalent()))

    def _set(self, **policy: Any) -> None:
        if self.steps != {*STEPS}:
            raise NoEquivalent("relbot cannot set this by step")
        self.settings.add_defaults(self._match, **policy)

    def _add(self, key: str, more: list[str]) -> None:
        self._set(**{key: list(dict.fromkeys([*(self.settings.default(self._match, key) or []), *more]))})

    def _cooldown(self, days: int | float) -> None:
        earlier = self.settings.default(self._match, "cooldown_days") or 0
        by_step = earlier if isinstance(earlier, dict) else dict.fromkeys(STEPS, earlier)
        self.settings.add_defaults(
            self._match, cooldown_days=cooldown(by_step | dict.fromkeys(self.steps, days))
        )

    def _enabled(self, is_enabled: Any) -> None:
        if is_enabled:
            if self.names and self.settings.default(self._match, "max_step"):
                self._set(max_step="major")
            elif self.names and "ignore" in self.settings.keys:
                raise NoEquivalent("it does not lift an ignore")
        elif self.steps != {*STEPS}:
            self.settings.limit_step(self._match, largest_step({*self.steps}))
        elif self.paths and not (self.kinds or {*self.names} - {"*"}):
            self.settings.ignore("paths", list(self.paths))
        elif not self.names or "*" in self.names or any(name.startswith("!") for name in self.names):
            self._set(max_step="none")  # a named bump should still work
        else:
            self.settings.ignore("names", self._match)

    def _group(self, name: Any) -> None:
        if not name or "{{" in str(name):
            raise NoEquivalent("a group needs a plain name")
        if "patch" not in self.steps:
            raise NoEquivalent("a group always takes the smaller steps")
        self.settings.add_group(str(name), self._match, overrides=True)
        apart = "minor" if "minor" not in self.steps else "major" if "major" not in self.steps else None
        if apart and self.settings.default(self._match, "separate") != apart:
            self.settings.add_defaults(self._match, separate=apart)
