"""A Go module proxy. It has no checksum database, so `go` needs GOSUMDB=off."""

import json
import re

from tests.index import LONG_AGO
from tests.loopback import LoopbackServer
from tests.registries.archives import zipped

PSEUDO_VERSION = re.compile(r"\d{14}-[0-9a-f]{12}")


def escaped(text):
    return re.sub("[A-Z]", lambda capital: "!" + capital[0].lower(), text)


class GoProxy(LoopbackServer):
    def __init__(self, tls=None):
        super().__init__(tls)
        self.url = self.root
        self.modules = {}

    def publish(self, module, version, requires=None, *, uploaded=LONG_AGO, go="1.21", extra=""):
        """`requires` maps modules to versions, which it also imports. `extra` is more lines of go.mod."""
        requires = requires or {}
        go_mod = f"module {module}\n\ngo {go}\n"
        go_mod += "".join(f"require {name} {needed}\n" for name, needed in requires.items()) + extra
        source = "package lib\n" + "".join(f'import _ "{name}"\n' for name in requires)
        info = json.dumps({"Version": version, "Time": uploaded.strftime("%Y-%m-%dT%H:%M:%SZ")}).encode()
        files = {f"{module}@{version}/go.mod": go_mod, f"{module}@{version}/lib.go": source}
        folder = f"/{escaped(module)}/@v"
        for suffix, content in {"info": info, "mod": go_mod.encode(), "zip": zipped(files)}.items():
            self.serve_file(f"{folder}/{escaped(version)}.{suffix}", content)
        listed = self.modules.setdefault(module, [])
        if not PSEUDO_VERSION.search(version):
            listed.append(version)
        self.serve_file(f"{folder}/list", "".join(f"{each}\n" for each in listed).encode())
        self.serve_file(f"/{escaped(module)}/@latest", info)

    def receive(self, path, headers):
        return super().receive(path.replace("%21", "!").replace("%2B", "+"), headers)
