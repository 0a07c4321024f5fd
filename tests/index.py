"""A Python package index on loopback, for the tests, the demo and the benchmarks."""

import hashlib
import json
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from html import escape

from packaging.utils import canonicalize_name

from tests.loopback import LoopbackServer, Reply, basic

JSON = "application/vnd.pypi.simple.v1+json"
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@dataclass
class File:
    name: str
    version: str
    sha256: str | None
    yanked: str | None
    uploaded: datetime
    requires_python: str | None = None


class PackageIndex(LoopbackServer):
    """Speaks JSON to clients that accept it, unless `html`. `auth` is a user and password to demand."""

    def __init__(
        self, html: bool = False, auth: tuple[str, str] | None = None, tls: ssl.SSLContext | None = None
    ):
        super().__init__(tls)
        self.html = html
        self.auth = auth
        self.url = f"{self.root}/simple/"
        self.files: dict[str, dict[str, File]] = {}
        self.unchanged: list[str] = []  # the paths that were answered with a 304

    def add(
        self,
        package: str,
        *versions: str,
        yanked: str | None = None,
        uploaded: datetime | None = None,
        requires_python: str | None = None,
        wheels: int = 1,
    ):
        """Publish wheels and an sdist of each version, replacing any before. `yanked` is the reason."""
        project = canonicalize_name(package)
        files = self.files.setdefault(project, {})
        for version in versions:
            stem = f"{project.replace('-', '_')}-{version}"
            built = (f"{stem}-cp3{minor}-abi3-linux_x86_64.whl" for minor in range(1, wheels))
            for name in (f"{stem}-py3-none-any.whl", *built, f"{stem}.tar.gz"):
                digest = hashlib.sha256(name.encode()).hexdigest()
                files[name] = File(name, version, digest, yanked, uploaded or LONG_AGO, requires_python)

    def hashes(self, package: str, version: str) -> list[str]:
        files = self.files[canonicalize_name(package)].values()
        return sorted(f"sha256:{file.sha256}" for file in files if file.version == version)

    def answer(self, path: str, headers: Message) -> Reply:
        reply = self._page(path, headers)
        etag = f'"{hashlib.sha256(reply.body).hexdigest()[:16]}"'
        if reply.status == 200 and headers["If-None-Match"] == etag:
            self.unchanged.append(path)
            return Reply(304, headers={"ETag": etag})
        return Reply(reply.status, reply.body, {**reply.headers, "ETag": etag})

    def _page(self, path: str, headers: Message) -> Reply:
        if self.auth and headers["Authorization"] != basic(self.auth):
            return Reply(401, headers={"WWW-Authenticate": 'Basic realm="index"'})
        project = path.removeprefix("/simple/").removesuffix("/")
        if project not in self.files:
            return Reply(404)
        files = list(self.files[project].values())
        if self.html or JSON not in headers.get("Accept", ""):
            page = f"<!DOCTYPE html><html><body>{''.join(map(_anchor, files))}</body></html>"
            return Reply(body=page.encode(), headers={"Content-Type": "text/html"})
        document = {"meta": {"api-version": "1.1"}, "name": project, "files": list(map(_entry, files))}
        return Reply(body=json.dumps(document).encode(), headers={"Content-Type": JSON})


def _anchor(file: File) -> str:
    fragment = f"#sha256={file.sha256}" if file.sha256 else ""
    yanked = "" if file.yanked is None else f' data-yanked="{escape(file.yanked)}"'
    uploaded = f' data-upload-time="{file.uploaded.isoformat()}"'
    python = f' data-requires-python="{escape(file.requires_python)}"' if file.requires_python else ""
    return f'<a href="/files/{file.name}{fragment}"{yanked}{uploaded}{python}>{file.name}</a><br>\n'


def _entry(file: File) -> dict:
    return {
        "filename": file.name,
        "url": f"/files/{file.name}",
        "hashes": {"sha256": file.sha256} if file.sha256 else {},
        "yanked": False if file.yanked is None else file.yanked or True,
        "requires-python": file.requires_python,
        "upload-time": file.uploaded.isoformat(),
    }
