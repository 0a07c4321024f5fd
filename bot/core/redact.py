"""Keeps credentials out of replies and logs, and the server's paths out of replies."""

import base64
import re
from pathlib import Path

from bot.core.regexes import lazy_regex

_URL_CREDENTIALS = lazy_regex(r"(?<=://)[^/@\s]+@")
_SHORTEST_SECRET = 6  # anything shorter would blank out ordinary words
_WORD = lazy_regex(r"[A-Za-z][a-z]{0,11}")
_MOST_SECRETS = 2000  # installation tokens expire hourly, so the oldest can go
_secrets: dict[str, None] = {}
_lasting: set[str] = set()


def basic_credentials(token: str) -> str:
    """A token as git sends it in an Authorization header."""
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


def remember(secret: str | None, *, lasting: bool = False) -> None:
    """Notes a secret to redact.

    Tokens have no fixed shape, so they are redacted by value.

    A `lasting` secret is the operator's own, and is never forgotten. If it is a plain word it is left alone:
    blanking out `relbot` would give the password away, and break every marker.
    """
    if not secret or len(secret) < _SHORTEST_SECRET or (lasting and _WORD.fullmatch(secret)):
        return
    forms = (secret, basic_credentials(secret))
    if lasting:
        _lasting.update(forms)
        return
    for form in forms:
        _secrets.pop(form, None)
        _secrets[form] = None
    for expired in list(_secrets)[:-_MOST_SECRETS]:
        _secrets.pop(expired, None)


def redact(text: str) -> str:
    for secret in [*_secrets, *_lasting]:
        text = text.replace(secret, "***")
    return _URL_CREDENTIALS.sub("", text)


def without_folders(text: str, *folders: Path) -> str:
    """Makes the paths inside these folders relative, so that a reply does not show the server's layout."""
    spellings = {str(form) for folder in folders for form in (folder.absolute(), folder.resolve())} - {"/"}
    for folder in sorted(spellings, key=len, reverse=True):
        text = re.sub(
            rf"(?<![\w.-]){re.escape(folder)}(/|(?![\w-]))", lambda found: "" if found[1] else ".", text
        )
    return text
