"""A conda channel."""

import bz2
import hashlib
import json

from tests.index import LONG_AGO
from tests.loopback import LoopbackServer, Reply
from tests.registries.archives import json_reply, tar


class CondaChannel(LoopbackServer):
    """Serves a plain `repodata.json` for every platform, and no compressed or sharded one."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.url = f"{self.root}/channel"
        self.packages = {}

    def publish(
        self, name, version, requires=(), *, uploaded=LONG_AGO, build="0", subdir="noarch", files=None
    ):
        """`requires` is match specs, such as `leaf >=1.0`. `files` is what the package installs."""
        record = {
            "name": name,
            "version": version,
            "build": build,
            "build_number": 0,
            "depends": list(requires),
            "subdir": subdir,
            "timestamp": int(uploaded.timestamp() * 1000),
        } | ({"noarch": "generic"} if subdir == "noarch" else {})
        files = files or {}
        info = {"info/index.json": json.dumps(record), "info/files": "".join(f"{path}\n" for path in files)}
        packed = bz2.compress(tar(info | files))
        filename = f"{name}-{version}-{build}.tar.bz2"
        self.serve_file(f"/channel/{subdir}/{filename}", packed)
        digests = {"md5": hashlib.md5(packed).hexdigest(), "sha256": hashlib.sha256(packed).hexdigest()}
        self.packages.setdefault(subdir, {})[filename] = record | digests | {"size": len(packed)}

    def answer(self, path, headers):
        subdir, _, filename = path.removeprefix("/channel/").partition("/")
        if filename != "repodata.json":
            return Reply(404)
        packages = self.packages.get(subdir, {})
        return json_reply({"info": {"subdir": subdir}, "packages": packages, "packages.conda": {}})
