"""A Python index with real wheels and source archives."""

import hashlib

from packaging.utils import canonicalize_name

from tests.index import LONG_AGO, File, PackageIndex
from tests.registries.archives import tar_gz, zipped


class WheelIndex(PackageIndex):
    def publish(self, name, version, requires=(), *, uploaded=LONG_AGO, yanked=None):
        """Publishes a wheel. `requires` is requirement lines."""
        stem = f"{canonicalize_name(name).replace('-', '_')}-{version}"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        metadata += "".join(f"Requires-Dist: {line}\n" for line in requires)
        files = {
            f"{stem}.dist-info/METADATA": metadata,
            f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{stem}.dist-info/RECORD": "",
        }
        self.serve_file(f"/files/{stem}-py3-none-any.whl.metadata", metadata.encode())
        self._list(name, version, f"{stem}-py3-none-any.whl", zipped(files), yanked, uploaded)

    def publish_source(self, name, version, files):
        """Publishes a source archive of these files, and no wheel."""
        stem = f"{name}-{version}"
        packed = tar_gz({f"{stem}/{path}": text for path, text in files.items()})
        self._list(name, version, f"{stem}.tar.gz", packed, None, LONG_AGO)

    def _list(self, name, version, filename, packed, yanked, uploaded):
        self.serve_file(f"/files/{filename}", packed)
        file = File(filename, version, hashlib.sha256(packed).hexdigest(), yanked, uploaded)
        self.files.setdefault(canonicalize_name(name), {})[filename] = file
