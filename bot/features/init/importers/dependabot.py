"""Imports `dependabot.yml`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bot.config.document import ConfigDocument
from bot.features.init.importers.settings import (
    WEEKDAYS,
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

PATHS = (".github/dependabot.yml", ".github/dependabot.yaml")

_KINDS = {
    "pip": "pypi",
    "uv": "pypi",
    "npm": "npm",
    "gomod": "go",
    "cargo": "cargo",
    "conda": "conda",
    "docker": "image",
    "docker-compose": "image",
    "github-actions": "action",
    "gitsubmodule": "submodule",
    "pre-commit": "pre-commit",
}
_DAYS = {  # most frequent first
    "daily": "* * 1-5",
    "weekly": "* * {weekday}",
    "monthly": "1 * *",
    "quarterly": "1 1,4,7,10 *",
    "semiannually": "1 1,7 *",
    "yearly": "1 1 *",
}
_OPPOSITES = {">=": "<", ">": "<=", "<=": ">", "<": ">="}
_DEFAULT_LIMIT = 5


def read(data: bytes, settings: ImportedSettings) -> None:
    document = ConfigDocument.read(data)
    for mistake in document.mistakes:
        settings.leave_out(f"line {mistake.line}", mistake.message)
    content = mapping(document.content or {})
    for key in sorted(content.keys() - {"version", "updates"}):
        settings.leave_out(key, NoEquivalent())
    updates = []
    for entry in map(mapping, items(content.get("updates"))):
        ecosystem = str(entry.get("package-ecosystem")).strip().lower()
        branch = entry.get("target-branch")
        if branch and branch not in settings.own_branches:
            settings.leave_out(f"target-branch {branch}", "the check updates only the default branch")
        elif ecosystem in _KINDS:
            updates.append(_Update(settings, ecosystem, entry))
        else:
            settings.leave_out(ecosystem, "relbot does not update this ecosystem")
    for update in updates:
        update.read([other for other in updates if other.kind == update.kind])
    for key, read_shared in _SHARED.items():
        try:
            read_shared(updates, settings)
        except NoEquivalent as why:
            settings.leave_out(key, why)


@dataclass
class _Update:
    """One entry of `updates`. Its settings go to every dependency of its kind, in whichever folder."""

    settings: ImportedSettings
    ecosystem: str
    entry: dict[str, Any]

    @property
    def kind(self) -> str:
        return _KINDS[self.ecosystem]

    @property
    def is_off(self) -> bool:
        return self.entry.get("open-pull-requests-limit") == "0"

    def read(self, same_kind: list["_Update"]) -> None:
        readers: dict[str, Callable[[Any], None]] = {
            "labels": lambda value: self._add("labels", value),
            "reviewers": lambda value: self._add("reviewers", value),
            "cooldown": self._cooldown,
            "allow": self._allow,
            "exclude-paths": self._exclude,
        }
        for key, value in self.entry.items():
            if key in readers and value is not None:
                self._try(key, readers[key], value)
            elif key not in {*_SHARED, *readers, *_PLACES, *_RULES}:
                self.settings.leave_out(f"{self.ecosystem}: {key}", NoEquivalent())
        for rule in items(self.entry.get("ignore")):
            self._try(
                f"ignore {rule.get('dependency-name') if isinstance(rule, dict) else rule}",
                self._ignore,
                rule,
            )
        self._try("groups", self._groups, self.entry.get("groups") or {})
        if all(other.is_off for other in same_kind):
            self.settings.add_defaults([f"{self.kind}:*"], max_step="none")
        elif any(other.is_off != self.is_off or other._policy != self._policy for other in same_kind):
            self.settings.leave_out(self.ecosystem, "settings that differ by folder now hold in all folders")

    @property
    def _policy(self) -> list[Any]:
        return [self.entry.get(key) for key in ("labels", "reviewers", "cooldown", "allow", *sorted(_RULES))]

    def _try(self, what: str, reader: Callable[[Any], None], value: Any) -> None:
        try:
            reader(value)
        except NoEquivalent as why:
            self.settings.leave_out(f"{self.ecosystem}: {what}", why)

    def _match(self, globs: list[str]) -> list[str]:
        return scoped([self.kind], globs)

    def _add(self, key: str, value: Any) -> None:
        match = self._match([])
        known = [each for each in self.settings.keys.get("defaults", []) if each.get("match") == match]
        earlier = [name for each in known for name in each.get(key, [])]
        if texts(value):
            self.settings.add_defaults(match, **{key: list(dict.fromkeys([*earlier, *texts(value)]))})

    def _cooldown(self, value: Any) -> None:
        given = mapping(value)
        days: dict[str, int | float] = {
            step: number(given.get(f"semver-{step}-days", given.get("default-days", 0))) for step in STEPS
        }
        globs = [*texts(given.get("include")), *(f"!{name}" for name in texts(given.get("exclude")))]
        match = self._match(globs)
        if any(days.values()) or self.settings.default(match, "cooldown_days"):
            self.settings.add_defaults(match, cooldown_days=cooldown(days))

    def _allow(self, value: Any) -> None:
        rules = list(map(mapping, items(value)))
        if {"dependency-type": "all"} in rules:
            return
        if not all("dependency-name" in rule for rule in rules):
            raise NoEquivalent("relbot does not tell types of dependency apart")
        names = [name for rule in rules for name in texts(rule["dependency-name"])]
        self.settings.add_defaults(self._match([f"!{name}" for name in names]), max_step="none")

    def _exclude(self, value: Any) -> None:
        folders = texts(self.entry.get("directories") or self.entry.get("directory") or "/")
        paths = [f"{folder.strip('/')}/{path}".lstrip("/") for folder in folders for path in texts(value)]
        self.settings.ignore("paths", paths)

    def _ignore(self, value: Any) -> None:
        rule = mapping(value)
        match = self._match(texts(rule.get("dependency-name")))
        steps = {each.rpartition("-")[2] for each in texts(rule.get("update-types"))}
        ranges = texts(rule.get("versions"))
        if steps >= {*STEPS} or not (steps or ranges):
            self.settings.ignore("names", match)
            return
        if steps:
            self.settings.limit_step(match, largest_step(steps))
        if ranges:
            self.settings.limit_versions(match, ",".join(map(_all_but, ranges)))

    def _groups(self, value: Any) -> None:
        for name, group in mapping(value).items():
            self._try(f"group {name}", self._group, (name, group))

    def _group(self, named: tuple[str, Any]) -> None:
        name, group = named[0], mapping(named[1])
        if group.get("applies-to") == "security-updates" or "dependency-type" in group:
            raise NoEquivalent("relbot groups by name only")
        excluded = [f"!{each}" for each in texts(group.get("exclude-patterns"))]
        match = self._match([*texts(group.get("patterns")), *excluded])
        apart = {*STEPS} - {*(texts(group.get("update-types")) or STEPS)}
        if apart and apart not in ({"major"}, {"major", "minor"}):
            raise NoEquivalent("a group always takes the smaller steps")
        self.settings.add_group(name, match)
        if apart:
            self.settings.add_defaults(match, separate="minor" if "minor" in apart else "major")


def _all_but(ignored: str) -> str:
    """The specifier that admits all but an ignored range. `>=2` gives `<2`, and `4.x` gives `!=4.*`."""
    found = re.fullmatch(r"([<>]=?|==?|) *v?(\d[\w.*-]*)", ignored)
    if not found:
        raise NoEquivalent(f"no specifier admits all but {ignored}")
    version = re.sub(r"(\.[xX*])+$", ".*", found[2])
    if found[1] in _OPPOSITES:
        return _OPPOSITES[found[1]] + version.removesuffix(".*")
    return f"!={version}"


def _schedule(updates: list[_Update], settings: ImportedSettings) -> None:
    schedules = [mapping(each.entry["schedule"]) for each in updates if each.entry.get("schedule")]
    if not schedules:
        return
    ranks = {interval: rank for rank, interval in enumerate(["cron", *_DAYS])}
    chosen = min(schedules, key=lambda each: ranks.get(str(each.get("interval")), len(ranks)))
    settings.set_schedule(_cron_line(chosen))
    if any(each != chosen for each in schedules):
        settings.leave_out("schedule", "relbot has one schedule, so it takes the most frequent")
    if str(chosen.get("timezone", "UTC")).removeprefix("Etc/") != "UTC":
        settings.leave_out("timezone", "relbot's schedule is in UTC")


def _cron_line(schedule: dict[str, Any]) -> str:
    interval, day = str(schedule.get("interval")), str(schedule.get("day", "monday")).lower()
    if interval == "cron":
        return str(schedule.get("cronjob"))
    time = re.fullmatch(r"(\d\d?):(\d\d)", str(schedule.get("time", "05:00")))
    if not (time and interval in _DAYS and day in WEEKDAYS):
        raise NoEquivalent("its interval, day or time is not one that Dependabot takes")
    return f"{int(time[2])} {int(time[1])} {_DAYS[interval].format(weekday=WEEKDAYS.index(day))}"


def _limit(updates: list[_Update], settings: ImportedSettings) -> None:
    """Adds the limits up, since each is for one ecosystem and relbot's is for all."""
    limits = [each.entry.get("open-pull-requests-limit") for each in updates if not each.is_off]
    if any(limits):
        settings.set("max_open_prs", sum(number(limit or _DEFAULT_LIMIT) for limit in limits))


def _title(updates: list[_Update], settings: ImportedSettings) -> None:
    given = [mapping(each.entry.get("commit-message") or {}) for each in updates]
    prefixes = {(str(each.get("prefix") or ""), each.get("include") == "scope") for each in given}
    if len(prefixes) > 1:
        raise NoEquivalent("relbot has one title for all ecosystems")
    for prefix, has_scope in prefixes:
        if "dependabot" in prefix.lower():
            raise NoEquivalent("its prefix names Dependabot")
        if prefix:
            prefix += "(deps)" if has_scope else ""
            # Dependabot adds a colon only after a letter, a digit or a closing bracket.
            gap = ": " if re.search(r"[\w)\]]$", prefix) else "" if prefix.endswith(" ") else " "
            settings.set_commit(title=prefix + gap + "{title}")


_PLACES = {"package-ecosystem", "directory", "directories", "target-branch"}
_RULES = {"ignore", "groups"}
_SHARED = {"schedule": _schedule, "open-pull-requests-limit": _limit, "commit-message": _title}
