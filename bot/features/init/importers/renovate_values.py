"""Translates Renovate's values: presets, name patterns, schedules, ages and version ranges."""

import re
from typing import Any

from bot.core.regexes import lazy_regex
from bot.features.init.importers.settings import WEEKDAYS, NoEquivalent, number, texts

KINDS = {
    **dict.fromkeys(["pypi", "python", "pip_requirements", "pip_setup", "pip-compile", "pep621"], "pypi"),
    **dict.fromkeys(["poetry", "pipenv", "setup-cfg"], "pypi"),
    **dict.fromkeys(["docker", "dockerfile", "docker-compose"], "image"),
    **dict.fromkeys(["github-tags", "github-releases", "git-tags", "git-refs"], "git"),
    **dict.fromkeys(["npm", "js"], "npm"),
    **dict.fromkeys(["gomod", "go", "golang"], "go"),
    **dict.fromkeys(["cargo", "crate", "rust"], "cargo"),
    "conda": "conda",
    "github-actions": "action",
    "git-submodules": "submodule",
    "pre-commit": "pre-commit",
}
"""By manager, data source or category, the kind of dependency."""

REASONS = {
    "automerge": "turn on automerge yourself, once relbot's merge rules are set",
    "timezone": "relbot's schedule is in UTC",
    "schedule": "relbot has one schedule",
    **dict.fromkeys(["customManagers", "regexManagers"], "declare regex pins for any that status lacks"),
}

_PRESETS: dict[str, dict[str, Any]] = {
    "config:base": {},
    "config:recommended": {},
    ":gitSignOff": {"commitBody": "Signed-off-by:"},
    ":semanticCommits": {"semanticCommits": "enabled"},
    ":semanticCommitsDisabled": {"semanticCommits": "disabled"},
    ":dependencyDashboard": {"dependencyDashboard": True},
    ":disableDependencyDashboard": {"dependencyDashboard": False},
    ":disableMajorUpdates": {"major": {"enabled": False}},
    ":separateMajorReleases": {"separateMajorMinor": True},
    ":separatePatchReleases": {"separateMinorPatch": True},
    ":prConcurrentLimit10": {"prConcurrentLimit": 10},
    ":prConcurrentLimit20": {"prConcurrentLimit": 20},
    "group:all": {"groupName": "all", "separateMajorMinor": False},
    "group:allNonMajor": {"groupName": "all-minor-patch"},
    "schedule:daily": {"schedule": "* 0 * * *"},
    "schedule:weekly": {"schedule": "* 0 * * 1"},
    "schedule:earlyMondays": {"schedule": "* 0 * * 1"},
    "schedule:weekdays": {"schedule": "* 0 * * 1-5"},
    "schedule:weekends": {"schedule": "* 0 * * 0,6"},
    "schedule:monthly": {"schedule": "* 0 1 * *"},
    "schedule:quarterly": {"schedule": "* 0 1 */3 *"},
}
_PRESETS_WITH_ARGUMENTS = {
    ":label": "labels",
    ":labels": "labels",
    ":reviewer": "reviewers",
    ":semanticCommitType": "semanticCommitType",
    ":semanticCommitTypeAll": "semanticCommitType",
    ":semanticCommitScope": "semanticCommitScope",
}
_DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_TIME = r"(\d\d?)(?::(\d\d))? ?(am|pm)?"
_PHRASES = lazy_regex(
    rf"\b(?:after {_TIME}|before {_TIME}|first day of the month|weekdays?|weekends?"
    rf"|(?:{'|'.join(WEEKDAYS)})s?|at any time|every|on|and|the|day|month)\b|[ ,]"
)


def preset(name: str) -> dict[str, Any] | None:
    """What a built-in preset sets, or None if it is not known here."""
    word, _, arguments = name.removesuffix(")").partition("(")
    if key := _PRESETS_WITH_ARGUMENTS.get(word):
        return {key: arguments if key.startswith("semantic") else arguments.split(",")}
    return _PRESETS.get(name)


def kinds(value: Any) -> list[str]:
    known = list(dict.fromkeys(KINDS[each] for each in texts(value) if each in KINDS))
    if not known:
        raise NoEquivalent(f"relbot has no kind of dependency for {', '.join(texts(value))}")
    return known


def names(key: str, value: Any) -> list[str]:
    """The globs that a rule's key stands for, if it selects by name."""
    found = re.fullmatch(r"(?i)(match|exclude|)(?:package|dep)(name|pattern|prefixe)s?", key)
    if not found:
        return []
    globs = []
    for text in texts(value):
        sign, text = "!" if text.startswith("!") != (found[1] == "exclude") else "", text.removeprefix("!")
        if found[2].lower() == "prefixe":
            globs.append(f"{sign}{text}*")
        elif found[2].lower() == "pattern" or text.startswith("/"):
            globs += [sign + glob for glob in _globs(re.sub(r"^/(.*)/i?$", r"\1", text))]
        else:
            globs.append(sign + re.sub(r"\{/,\}\*\*|\*\*", "*", text))
    if not globs or any("{" in glob for glob in globs):
        raise NoEquivalent(f"no glob does what {key} does here")
    return globs


def _globs(regex: str) -> list[str]:
    """Rewrites a regular expression that is only text, anchors, `.*` and alternatives."""
    group = re.fullmatch(r"([^()|]*)\((?:\?:)?([^()]*)\)([^()|]*)", regex)
    choices = [group[1] + each + group[3] for each in group[2].split("|")] if group else regex.split("|")
    globs = []
    for choice in choices:
        glob = re.sub(r"\\([./-])", r"\1", re.sub(r"\.[*+]", "*", choice.removeprefix("^").removesuffix("$")))
        if not re.fullmatch(r"[\w./@*-]+", glob) or (choice != "*" and re.search(r"(?<!\.)\*", choice)):
            raise NoEquivalent(f"no glob does what the pattern {regex} does")
        glob = ("" if choice.startswith("^") else "*") + glob + ("" if choice.endswith("$") else "*")
        globs.append(re.sub(r"\*+", "*", glob))
    return globs


def reviewers(value: Any, owner: str | None) -> list[str]:
    """Rewrites `team:NAME` as `OWNER/NAME`. With no owner, `/NAME` means the repository's own team too."""
    return [re.sub(r"^team:", f"{owner or ''}/", name) for name in texts(value)]


def days(age: Any) -> int | float:
    if not age:
        return 0
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]+?)s?", str(age).strip().lower())
    unit = found and next((unit for unit in _DAYS_IN if unit.startswith(found[2])), None)
    if not (found and unit):
        raise NoEquivalent("expected an age such as 3 days")
    return number(f"{float(found[1]) * _DAYS_IN[unit]:.3f}")


def specifier(allowed: Any) -> str:
    """Rewrites a range as Python does: `>=1 <2` with a comma, `3.x` as `==3.*`, `^1.2` with both ends."""
    text = str(allowed).strip()
    if text.startswith(("/", "!/")) or "||" in text:
        raise NoEquivalent("relbot takes one range, and no regular expression")
    if caret := re.fullmatch(r"([\^~])v?((\d{1,9})(?:\.(\d{1,9}))?[\d.]*)", text):
        keeps_minor = caret[4] and (caret[1] == "~" or caret[3] == "0")
        return f">={caret[2]},=={caret[3]}{f'.{caret[4]}' if keeps_minor else ''}.*"
    return re.sub(r"(?<=[\w*]) +(?=[<>!=~])", ",", re.sub(r"(\.[xX])+$", ".*", text))


def cron_line(schedule: Any) -> str:
    """Turns a window of time, in cron or in words, into the moment at which it opens."""
    first, *others = texts(schedule) or ["at any time"]
    if others:
        raise NoEquivalent("relbot takes one cron line, and this has several windows")
    fields = first.split()
    if len(fields) == 5 and fields[0] == "*":
        return " ".join(["0", re.split(r"[-,/]", fields[1])[0].replace("*", "0"), *fields[2:]])
    text = first.lower()
    if _PHRASES.sub("", text):
        raise NoEquivalent(f'write "{first}" as a cron line')
    if text == "at any time":
        return "0 * * * *"
    after = re.search(f"after {_TIME}", text)
    hour = (int(after[1]) % 12 + 12 * (after[3] == "pm") if after[3] else int(after[1])) if after else 0
    weekdays = [str(index) for index, day in enumerate(WEEKDAYS) if day in text]
    weekdays += ["1-5"] * ("weekday" in text) + ["0,6"] * ("weekend" in text)
    minute = int(after[2] or 0) if after else 0
    return f"{minute} {hour} {'1' if 'month' in text else '*'} * {','.join(weekdays) or '*'}"
