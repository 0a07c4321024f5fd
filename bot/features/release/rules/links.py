"""Which issues a change says it fixes."""

import re

_REFERENCE = r"(?:(?P<repo>[\w.-]+/[\w.-]+)?#|GH-|https?://[^/\s]+/(?P<path>[\w.-]+/[\w.-]+)/issues/)"
_ISSUE = rf"{_REFERENCE}(?P<number>\d{{1,9}})\b"
_CLOSING = re.compile(rf"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?[ \t]+{_ISSUE}", re.IGNORECASE)
_NOT_SAID = re.compile(r"<!--.*?-->|```.*?```|Pull Request resolved:[^\n]*", re.DOTALL)


def linked_issues(text: str, repo: str) -> list[str]:
    """Each as `#N`, or `OWNER/NAME#N` in another repository. A PR template's hints do not count."""
    return list(dict.fromkeys(_short(found, repo) for found in _CLOSING.finditer(_NOT_SAID.sub("", text))))


def issue_named(typed: str, repo: str) -> str | None:
    """The same short form, from a number, a reference or an issue's URL."""
    found = re.fullmatch(rf"{_ISSUE}(?:[/?#]\S*)?", f"#{typed}" if typed.isdecimal() else typed)
    return _short(found, repo) if found else None


def _short(found: re.Match[str], repo: str) -> str:
    named = found["repo"] or found["path"] or repo
    return f"{'' if named.lower() == repo.lower() else named}#{int(found['number'])}"
