"""Which issues a change says it fixes."""

import re

from bot.core.prose import without_code
from bot.core.regexes import lazy_regex

_REFERENCE = r"(?:(?P<repo>[\w.-]+/[\w.-]+)?#|GH-|https?://[^/\s]+/(?P<path>[\w.-]+/[\w.-]+)/issues/)"
_ISSUE = rf"{_REFERENCE}(?P<number>\d{{1,9}})\b"
_CLOSING = lazy_regex(rf"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?[ \t]+{_ISSUE}", re.IGNORECASE)
_OWN_NUMBER = lazy_regex(r"Pull Request resolved:.*")


def linked_issues(text: str, repo: str) -> list[str]:
    """Lists the issues that a text says it fixes.

    Each as `#N`, or `OWNER/NAME#N` in another repository. A PR template's hints do not count.
    """
    said = _OWN_NUMBER.sub("", without_code(text))
    return list(dict.fromkeys(_short(found, repo) for found in _CLOSING.finditer(said)))


def issue_named(typed: str, repo: str) -> str | None:
    """An issue as `#N` or `OWNER/NAME#N`, from a number, a reference or its URL."""
    found = re.fullmatch(rf"{_ISSUE}(?:[/?#]\S*)?", f"#{typed}" if typed.isdecimal() else typed)
    return _short(found, repo) if found else None


def _short(found: re.Match[str], repo: str) -> str:
    named = found["repo"] or found["path"] or repo
    return f"{'' if named.lower() == repo.lower() else named}#{int(found['number'])}"
