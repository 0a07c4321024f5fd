"""Releases of a package in a conda channel. py-rattler reads the channel, whose index may be huge."""

import asyncio
import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import yaml

from bot.core import redact
from bot.core.errors import Failed, Outage
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.sources import credentials, http
from bot.sources.base import Release
from bot.sources.dates import parse_date
from bot.sources.packages import PackageSource

if TYPE_CHECKING:
    from rattler import Gateway, GatewayQueryResult

_PLATFORMS = (["noarch", "linux-64"], ["linux-aarch64", "osx-arm64", "osx-64", "win-64"])
_SUBDIR = lazy_regex(r"/(?:noarch|(?:linux|osx|win)-\w+)/?$")


def _condarc() -> dict[str, Any]:
    path = Path(os.environ.get("CONDARC") or "~/.condarc").expanduser()
    try:
        settings = dict(yaml.safe_load(path.read_bytes()) or {})
    except OSError:
        settings = {}
    except (yaml.YAMLError, ValueError, TypeError):
        raise Failed(f"Conda's file {code(path.name)} is malformed.") from None
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    return settings | ({"channel_alias": alias} if alias else {})


def _address(channel: str | None, settings: dict[str, Any]) -> str:
    from rattler import Channel

    name = channel or str(next(iter(settings.get("channels") or ()), "conda-forge"))
    if name == "defaults":
        name = str(next(iter(settings.get("default_channels") or ()), "main"))
    name = _SUBDIR.sub("", name)
    if "://" in name:
        return name
    base = (settings.get("custom_channels") or {}).get(name.partition("/")[0]) or settings.get(
        "channel_alias"
    )
    return f"{str(base).rstrip('/')}/{name}" if base else Channel(name).base_url


def _login(url: str) -> str | None:
    """The login for the channel's host: relbot's own, or the bearer token in rattler's file."""
    path = Path(os.environ.get("RATTLER_AUTH_FILE") or "~/.rattler/credentials.json").expanduser()
    if login := credentials.login_for(url):
        return login
    with suppress(OSError, ValueError, KeyError, TypeError):
        token = json.loads(path.read_bytes())[urlsplit(url).hostname]["BearerToken"]
        redact.remember(token)
        return f"Bearer {token}"
    return None


class CondaSource(PackageSource):
    """A release is all the builds of one version. It is withdrawn once the channel has removed them all."""

    option, withdrawn = "channel", "removed"

    def _list(self, registry: str | None) -> list[Release]:
        try:
            import rattler  # noqa: F401
        except ImportError:
            raise Failed("Conda channels need an optional library: `pip install 'relbot[conda]'`.") from None
        url = _address(registry, self._resources.once(_condarc, _condarc))
        for platforms in _PLATFORMS:
            if releases := self._releases(self._query(url, platforms)):
                return releases
        raise self._absent(url)

    def _releases(self, found: "GatewayQueryResult") -> list[Release]:
        builds = defaultdict(list)
        for record in (record for records in found for record in records):
            builds[str(record.version)].append(record)
        removed = {str(each.version) for listed in found.removed for each in listed}
        return [
            Release(
                version,
                prerelease=self.scheme.is_prerelease(version),
                yanked=None if builds[version] else "",
                date=min(
                    filter(None, (parse_date(each.timestamp) for each in builds[version])), default=None
                ),
                builds=tuple(sorted({str(each.build) for each in builds[version]})),
            )
            for version in removed | builds.keys()
        ]

    def _query(self, url: str, platforms: list[Any]) -> "GatewayQueryResult":
        from rattler import exceptions

        if credentials.origin(url) is None:
            raise Failed(f"{http.shown(url)} is not a valid http or https URL.")
        gateway = self._resources.once(("conda gateway", url), lambda: self._gateway(url))

        async def query() -> "GatewayQueryResult":
            channels = [credentials.without_login(url)]
            asked = gateway.query(channels, platforms, [self.name], False, channel_relations="disabled")
            return await asyncio.wait_for(asked, http.PAGE.seconds)

        try:
            return asyncio.run(query())
        except (exceptions.GatewayError, TimeoutError) as error:
            if re.search(r"\b40[13] ", str(error)):
                raise Failed(f"{http.shown(url)} denied access. {credentials.ADVICE}") from None
            if "could not find subdir" in str(error):
                raise Failed(f"{http.shown(url)} is not a conda channel.") from None
            raise Outage(
                f"The channel {http.shown(url)} cannot be reached, or its index is not valid."
            ) from None

    def _gateway(self, url: str) -> "Gateway":
        from rattler import Client, Gateway
        from rattler.networking import AddHeadersMiddleware

        login, home = _login(url), urlsplit(url).hostname
        logging_in = AddHeadersMiddleware(
            lambda host, _: {"Authorization": login} if login and host == home else None
        )
        return Gateway(self._resources.data_dir / "conda", client=Client([logging_in]))
