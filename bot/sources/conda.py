"""Releases of a package in a conda channel. py-rattler reads the channel, whose index may be huge."""

import asyncio
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from bot.core.errors import Failed, Outage
from bot.sources import credentials, http
from bot.sources.base import Release
from bot.sources.conda_settings import Access, access_to, condarc, without_token
from bot.sources.dates import parse_date
from bot.sources.packages import PackageSource

if TYPE_CHECKING:
    from rattler import Gateway, GatewayQueryResult

_PLATFORMS = (["noarch", "linux-64"], ["linux-aarch64", "osx-arm64", "osx-64", "win-64"])


class CondaSource(PackageSource):
    """A release is all the builds of one version. It is withdrawn once the channel has removed them all."""

    option, withdrawn = "channel", "removed"

    def _list(self, registry: str | None) -> list[Release]:
        try:
            import rattler  # noqa: F401
        except ImportError:
            raise Failed("Conda channels need an optional library: `pip install 'relbot[conda]'`.") from None
        urls = self._resources.once(condarc, condarc).addresses(registry)
        for url in urls:
            for platforms in _PLATFORMS:
                if releases := self._releases(self._query(url, platforms)):
                    return releases
        raise self._absent(without_token(urls[0]))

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

        shown = http.shown(without_token(url))
        if credentials.origin(url) is None:
            raise Failed(f"{shown} is not a valid http or https URL.")
        access = self._resources.once(("conda access", url), lambda: access_to(url))
        gateway = self._resources.once(("conda gateway", access), lambda: self._gateway(access))

        async def query() -> "GatewayQueryResult":
            asked = gateway.query([access.url], platforms, [self.name], False, channel_relations="disabled")
            return await asyncio.wait_for(asked, http.PAGE.seconds)

        try:
            return asyncio.run(query())
        except (exceptions.GatewayError, TimeoutError) as error:
            if re.search(r"\b40[13] ", str(error)):
                raise Failed(f"{shown} denied access. {credentials.ADVICE}") from None
            if "could not find subdir" in str(error):
                raise Failed(f"{shown} is not a conda channel.") from None
            raise Outage(f"The channel {shown} cannot be reached, or its index is not valid.") from None

    def _gateway(self, access: Access) -> "Gateway":
        from rattler import Client, Gateway
        from rattler.networking import AddHeadersMiddleware

        login, home = access.authorization, urlsplit(access.url).hostname
        logging_in = AddHeadersMiddleware(
            lambda host, _: {"Authorization": login} if login and host == home else None
        )
        return Gateway(self._resources.data_dir / "conda", client=Client([logging_in]))
