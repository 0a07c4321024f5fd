"""A stand-in for an OCI registry, with its token service."""

import hashlib
import json
from urllib.parse import parse_qs, urlsplit

from tests.loopback import LoopbackServer, Reply, basic

INDEX = "application/vnd.oci.image.index.v1+json"
MANIFEST = "application/vnd.oci.image.manifest.v1+json"


def digest_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def image_documents(tag: str, created: str) -> tuple[bytes, bytes, bytes]:
    """The config, the manifest and the multi-platform index of an image with no layers."""

    def described(kind, content):
        return {"mediaType": kind, "digest": digest_of(content), "size": len(content)}

    platform = {"os": "linux", "architecture": "amd64"}
    config = json.dumps({"created": created, "author": tag, **platform}).encode()
    parts = {"config": described("application/vnd.oci.image.config.v1+json", config), "layers": []}
    manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, **parts}).encode()
    entries = [{**described(MANIFEST, manifest), "platform": platform}]
    return (
        config,
        manifest,
        json.dumps({"schemaVersion": 2, "mediaType": INDEX, "manifests": entries}).encode(),
    )


class ImageRegistry(LoopbackServer):
    """Holds the one image `name`. `scheme` is None, "Basic" or "Bearer"; `login` is what either demands."""

    PAGE = 3

    def __init__(self, scheme: str | None = None, login: tuple[str, str] | None = None):
        super().__init__()
        self.name = f"{self.host}/acme/base"
        self.scheme = scheme
        self.login = login
        self.token = "first-token"
        self.states_digests = True
        self.challenge = "{}"  # the header, around the scheme's own challenge
        self.linked_path = "acme/base"
        self.tags: dict[str, str] = {}  # to their digests
        self._content: dict[str, bytes] = {}

    def add(self, *tags: str, created: str = "2024-05-01T12:00:00.123456789Z"):
        for tag in tags:
            documents = image_documents(tag, created)
            self._content |= {digest_of(document): document for document in documents}
            self.tags[tag] = digest_of(documents[-1])

    def answer(self, path, headers):
        url = urlsplit(path)
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        if url.path == "/token":
            return self._grant(query, headers["Authorization"])
        if self.scheme and headers["Authorization"] != self._expected():
            challenge = f'{self.scheme} realm="{self.root}/token",service="stand-in"'
            return Reply(401, headers={"WWW-Authenticate": self.challenge.format(challenge)})
        if url.path == "/v2/acme/base/tags/list":
            return self._page(query.get("last", ""))
        reference = url.path.rpartition("/")[2]
        content = self._content.get(self.tags.get(reference, reference))
        if content is None or (reference in self.tags and INDEX not in headers["Accept"]):
            return Reply(404)
        return Reply(
            200, content, {"Docker-Content-Digest": digest_of(content)} if self.states_digests else {}
        )

    def _expected(self):
        return basic(self.login) if self.scheme == "Basic" else f"Bearer {self.token}"

    def _grant(self, query, authorization):
        if self.login and authorization != basic(self.login):
            return Reply(401)
        right = query == {"service": "stand-in", "scope": "repository:acme/base:pull"}
        return Reply(body=json.dumps({"token": self.token if right else "good-for-nothing"}).encode())

    def _page(self, last):
        rest = sorted(tag for tag in self.tags if tag > last)
        page = rest[: self.PAGE]
        link = (
            {"Link": f'</v2/{self.linked_path}/tags/list?last={page[-1]}>; rel="next"'}
            if page != rest
            else {}
        )
        return Reply(body=json.dumps({"tags": page or None}).encode(), headers=link)
