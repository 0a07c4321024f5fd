"""An npm registry."""

import base64
import hashlib
import json
from urllib.parse import unquote

from tests.index import LONG_AGO
from tests.loopback import LoopbackServer, Reply
from tests.registries.archives import json_reply, tar_gz


def abbreviated(package):
    """The document that installers ask for. It has no date of a version, and nothing that describes one."""
    versions = {
        version: {key: value for key, value in manifest.items() if key not in ("repository", "homepage")}
        for version, manifest in package["versions"].items()
    }
    modified = max(package["time"].values())
    return {
        "name": package["name"],
        "modified": modified,
        "dist-tags": package["dist-tags"],
        "versions": versions,
    }


class NpmRegistry(LoopbackServer):
    """`token` is a bearer token to demand. The version published last is `latest`, unless it has a `tag`."""

    def __init__(self, token=None, tls=None):
        super().__init__(tls)
        self.url = f"{self.root}/"
        self.token = token
        self.packages = {}

    def publish(self, name, version, requires=None, *, uploaded=LONG_AGO, tag="latest", **fields):
        """`requires` maps names to ranges. `fields` go into package.json: `deprecated`, `scripts`..."""
        manifest = {"name": name, "version": version, "dependencies": requires or {}, **fields}
        packed = tar_gz({"package/package.json": json.dumps(manifest)})
        dist = {
            "tarball": self.serve_file(f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz", packed),
            "shasum": hashlib.sha1(packed).hexdigest(),
            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(packed).digest()).decode(),
        }
        package = self.packages.setdefault(name, {"name": name, "versions": {}, "time": {}, "dist-tags": {}})
        package["versions"][version] = manifest | {"dist": dist}
        package["time"][version] = uploaded.strftime("%Y-%m-%dT%H:%M:%S.000Z")
        package["dist-tags"][tag] = version

    def answer(self, path, headers):
        if self.token and headers["Authorization"] != f"Bearer {self.token}":
            return Reply(401)
        name = unquote(path).strip("/")
        if name in self.packages:
            is_install = "vnd.npm.install-v1" in headers.get("Accept", "")
            return json_reply(abbreviated(self.packages[name]) if is_install else self.packages[name])
        name, _, version = name.rpartition("/")
        manifest = self.packages.get(name, {}).get("versions", {}).get(version)
        return json_reply(manifest) if manifest else Reply(404, b"{}")
