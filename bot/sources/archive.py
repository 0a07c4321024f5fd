"""Checksums of release archives."""

import hashlib

from bot.core.errors import Refused
from bot.sources import credentials, http

DOWNLOAD = http.HttpLimits(silence=30, seconds=600, size=2 * 2**30)


def sha256_of(
    url: str, limits: http.HttpLimits = DOWNLOAD, connections: http.Connections | None = None
) -> str:
    """The hex digest of the file at `url`, which is streamed and not kept."""
    login = credentials.login_for(url)
    connections = connections or http.Connections()
    with http.request(connections, url, {"Accept-Encoding": "identity"}, login, limits=limits) as answer:
        if answer.status in (404, 410):
            raise Refused(f"There is no archive at {http.shown(url)}, so its checksum cannot be refreshed.")
        answer.require_success()
        digest = hashlib.sha256()
        # Some servers label a .tar.gz as gzip-encoded. Build tools hash it as it is served.
        for chunk in answer.chunks(decode=False):
            digest.update(chunk)
    return digest.hexdigest()
