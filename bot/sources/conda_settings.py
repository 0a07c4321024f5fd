"""The addresses and logins that the user's own settings give conda channels."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import yaml
from pydantic import BaseModel

from bot.core import redact
from bot.core.errors import Failed
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.sources import credentials

_FOLDERS = (
    *("/etc/conda", "/var/lib/conda", "$CONDA_ROOT", "$XDG_CONFIG_HOME/conda"),
    *("~/.config/conda", "~/.conda", "~", "$CONDA_PREFIX"),
)
_SUBDIR = lazy_regex(r"/(?:noarch|(?:linux|osx|win)-(?:32|64|(?:arm|aarch|ppc|s390|riscv)\w+))/?$")
_TOKEN = lazy_regex(r"/t/([\w-]+)(?=/|$)")


class Condarc(BaseModel):
    """The settings that say where a channel is."""

    channels: list[str] = []
    default_channels: list[str] = []
    channel_alias: str = ""
    custom_channels: dict[str, str] = {}
    custom_multichannels: dict[str, list[str]] = {}

    def over(self, other: "Condarc") -> "Condarc":
        return Condarc(
            channels=self.channels + other.channels,
            default_channels=self.default_channels + other.default_channels,
            channel_alias=self.channel_alias or other.channel_alias,
            custom_channels=other.custom_channels | self.custom_channels,
            custom_multichannels=other.custom_multichannels | self.custom_multichannels,
        )

    def addresses(self, channel: str | None) -> list[str]:
        """The addresses that a channel stands for, or all the user's channels, in order of priority."""
        groups = {"defaults": self.default_channels or ["main"], "nodefaults": []} | self.custom_multichannels
        names = [channel] if channel else self.channels
        members = [member for name in names for member in groups.get(name, [name])] or ["conda-forge"]
        return list(dict.fromkeys(map(self._address, members)))

    def _address(self, channel: str) -> str:
        from rattler import Channel

        name = _SUBDIR.sub("", channel)
        if "://" in name:
            return name
        parents = [each for each in self.custom_channels if f"{name}/".startswith(f"{each}/")]
        base = self.custom_channels[max(parents, key=len)] if parents else self.channel_alias
        return f"{base.rstrip('/')}/{name}" if base else Channel(name).base_url


def condarc() -> Condarc:
    """Merges the files of conda's search path, where later ones prevail, and then its variable."""
    settings = Condarc()
    for path in _files():
        try:
            found = dict(yaml.safe_load(path.read_bytes()) or {})
            given = {key: _expanded(found[key]) for key in Condarc.model_fields if found.get(key)}
            settings = Condarc(**given).over(settings)
        except OSError:
            continue
        except (yaml.YAMLError, ValueError, TypeError, RecursionError):
            raise Failed(f"Conda's file {code(path.name)} is malformed.") from None
    return Condarc(channel_alias=os.environ.get("CONDA_CHANNEL_ALIAS", "")).over(settings)


def _files() -> Iterator[Path]:
    for name in _FOLDERS:
        if (folder := Path(os.path.expandvars(name)).expanduser()).is_absolute():
            yield folder / ".condarc"
            if name != "~":
                yield folder / "condarc"
                yield from sorted(folder.glob("condarc.d/*.y*ml"))
    if named := os.environ.get("CONDARC"):
        yield Path(named).expanduser()


def _expanded(value: object) -> Any:
    if isinstance(value, dict):
        return {key: _expanded(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_expanded, value))
    return os.path.expandvars(value) if isinstance(value, str) else value


class Access(NamedTuple):
    url: str  # a conda token is a part of it
    authorization: str | None


def access_to(url: str) -> Access:
    """How to log in: as the address says, or relbot's own settings, or else rattler's file."""
    authorization, url = credentials.login_for(url), credentials.without_login(url)
    parts = urlsplit(url)
    if token := _TOKEN.match(parts.path):
        redact.remember(token[1])
    if token or authorization:
        return Access(url, authorization)
    match _stored_login(parts.hostname or ""):
        case {"BearerToken": str(secret)}:
            redact.remember(secret)
            return Access(url, f"Bearer {secret}")
        case {"BasicHTTP": {"username": str(user), "password": str(password)}}:
            return Access(url, credentials.basic(user, password))
        case {"CondaToken": str(secret)}:
            redact.remember(secret)
            return Access(parts._replace(path=f"/t/{secret}{parts.path}").geturl(), None)
    return Access(url, None)


def without_token(url: str) -> str:
    return re.sub(rf"(://[^/]*){_TOKEN.pattern}", r"\1", url)


def _stored_login(host: str) -> object:
    """The host's entry in rattler's file, or that of the nearest `*.DOMAIN`."""
    path = Path(os.environ.get("RATTLER_AUTH_FILE") or "~/.rattler/credentials.json").expanduser()
    labels = host.split(".")
    keys = [host, *(".".join(["*", *labels[start:]]) for start in range(len(labels) - 1))]
    with suppress(OSError, ValueError, AttributeError):
        return next(filter(None, map(json.loads(path.read_bytes()).get, keys)), None)
    return None
