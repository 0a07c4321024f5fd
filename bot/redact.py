"""Keeps credentials out of replies and logs."""

import base64
import re

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")
_SHORTEST_SECRET = 6  # anything shorter would blank out ordinary words
_MOST_SECRETS = 2000  # installation tokens expire hourly, so the oldest can go
_secrets: dict[str, None] = {}


def basic_credentials(token: str) -> str:
    """A token as git sends it in an Authorization header."""
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


def remember(secret: str | None) -> None:
    """Tokens have no fixed shape, so they are redacted by value."""
    if not secret or len(secret) < _SHORTEST_SECRET:
        return
    for form in (secret, basic_credentials(secret)):
        _secrets.pop(form, None)
        _secrets[form] = None
    for expired in list(_secrets)[:-_MOST_SECRETS]:
        _secrets.pop(expired, None)


def redact(text: str) -> str:
    for secret in list(_secrets):
        text = text.replace(secret, "***")
    return _URL_CREDENTIALS.sub("", text)
