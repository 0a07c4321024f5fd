"""A sparse Cargo registry."""

import hashlib
import json

from tests.index import LONG_AGO
from tests.loopback import LoopbackServer
from tests.registries.archives import tar_gz


def index_path(name):
    name = name.lower()
    folder = {1: "1", 2: "2", 3: f"3/{name[0]}"}.get(len(name), f"{name[:2]}/{name[2:4]}")
    return f"{folder}/{name}"


class CargoRegistry(LoopbackServer):
    """`config` is a `.cargo/config.toml` that puts this registry in the place of the default one."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.url = f"sparse+{self.root}/index/"
        self.config = f'[source.crates-io]\nreplace-with = "own"\n\n[registries.own]\nindex = "{self.url}"\n'
        self.crates = {}
        self.serve_file("/index/config.json", json.dumps({"dl": f"{self.root}/crates"}).encode())

    def publish(self, name, version, requires=None, *, uploaded=LONG_AGO, yanked=False, build=None):
        """`requires` maps names to ranges. `build` is the text of a build script."""
        requires = requires or {}
        manifest = f'[package]\nname = "{name}"\nversion = "{version}"\n\n[dependencies]\n'
        manifest += "".join(f'{needed} = "{allowed}"\n' for needed, allowed in requires.items())
        files = {"Cargo.toml": manifest, "src/lib.rs": ""} | ({"build.rs": build} if build else {})
        packed = tar_gz({f"{name}-{version}/{path}": text for path, text in files.items()})
        self.serve_file(f"/crates/{name}/{version}/download", packed)
        plain = {"features": [], "optional": False, "default_features": True, "kind": "normal"}
        self.crates.setdefault(name, {})[version] = {
            "name": name,
            "vers": version,
            "deps": [{"name": needed, "req": allowed, **plain} for needed, allowed in requires.items()],
            "cksum": hashlib.sha256(packed).hexdigest(),
            "features": {},
            "yanked": yanked,
            "pubtime": uploaded.strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        lines = "".join(json.dumps(entry) + "\n" for entry in self.crates[name].values())
        self.serve_file(f"/index/{index_path(name)}", lines.encode())
