"""Finds the login for a host. A repository's config can name any host, so no login is a catch-all."""

import base64
import json
import netrc
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bot.core import redact
from bot.core.errors import Failed
from bot.core.markdown import code

_URL_VARIABLES = ("RELBOT_CREDENTIALS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL")
_DOCKER_HUB = ("registry-1.docker.io", "index.docker.io", "docker.io")

ADVICE = "Give relbot a login for that host in `RELBOT_CREDENTIALS` or netrc."


def origin(url: str) -> tuple[str, str, int] | None:
    """Scheme, host and port. None unless it is a web address."""
    try:
        parts = urlsplit(url)
        # Parsers disagree on where a host with a backslash ends, which could misdirect a login.
        if parts.scheme not in ("http", "https") or not parts.hostname or "\\" in parts.netloc:
            return None
        return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None


def without_login(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    if not separator:
        return url.rpartition("@")[2]
    if origin(url) is None:  # an unescaped password may hold any character
        return f"{scheme}://{rest.rpartition('@')[2]}"
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def login_for(url: str) -> str | None:
    """An Authorization header: from the URL itself, one of its origin in the environment, or netrc."""
    wanted = origin(url)
    if wanted is None:
        return None
    known = (entry for name in _URL_VARIABLES for entry in os.environ.get(name, "").split())
    for entry in (url, *known):
        if origin(entry) == wanted and (parts := urlsplit(entry)).username is not None:
            return basic(unquote(parts.username), unquote(parts.password or ""))
    return _from_netrc(wanted[1])


def registry_login(url: str) -> str | None:
    """Finds a registry's login: as `login_for`, then what `docker login` stored.

    Docker Hub goes by several names.
    """
    parts = urlsplit(url)
    hosts = _DOCKER_HUB if parts.netloc in _DOCKER_HUB else (parts.netloc,)
    logins = (login_for(f"{parts.scheme}://{host}") for host in hosts)
    return next(filter(None, logins), None) or _from_docker(hosts)


def basic(user: str, password: str) -> str:
    """An Authorization header for this login, which is redacted from then on."""
    encoded = base64.b64encode(f"{user}:{password}".encode(errors="replace")).decode()
    redact.remember(password or user)  # some indexes take a token as the user name
    redact.remember(encoded)
    return f"Basic {encoded}"


def _from_netrc(host: str) -> str | None:
    path = Path(os.environ.get("NETRC") or "~/.netrc").expanduser()
    try:
        entry = netrc.netrc(path).hosts.get(host)
    except OSError:
        return None
    except (netrc.NetrcParseError, UnicodeError):  # the parser's message quotes the file
        raise Failed(f"The netrc file {code(path.name)} is malformed.") from None
    return basic(entry[0], entry[2]) if entry and host != "default" else None


def _from_docker(hosts: tuple[str, ...]) -> str | None:
    path = Path(os.environ.get("DOCKER_CONFIG") or "~/.docker").expanduser() / "config.json"
    try:
        for address, entry in json.loads(path.read_bytes()).get("auths", {}).items():
            if address.split("://")[-1].split("/")[0] in hosts and entry.get("auth"):
                user, _, password = base64.b64decode(entry["auth"]).decode().partition(":")
                return basic(user, password)
    except OSError:
        return None
    except (ValueError, AttributeError, TypeError):
        raise Failed(f"Docker's config file {code(path.name)} is malformed.") from None
    return None
