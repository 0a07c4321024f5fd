"""Releases of a package on a Python index."""

import copy
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Self

import pypi_simple
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage

from bot.config import SourceConfig
from bot.core.errors import Failed, NoSuchPackage
from bot.core.markdown import code
from bot.core.once import Once
from bot.sources import credentials, http
from bot.sources.base import Release, Resources, Source
from bot.sources.dates import parse_date
from bot.versions.scheme import Scheme
from bot.versions.schemes import PEP440

_ALGORITHMS = ("sha256", "sha384", "sha512")  # what pip accepts after --hash
_HEX = re.compile(r"[0-9a-f]{64,128}")


class PypiSource(Source):
    scheme: Scheme = PEP440

    def __init__(
        self, package: str, index: str | None = None, connections: http.Connections | None = None
    ) -> None:
        self.name = package
        index = index or os.environ.get("PIP_INDEX_URL", "").strip() or pypi_simple.PYPI_SIMPLE_ENDPOINT
        self._index = index.rstrip("/") + "/"
        self._project = canonicalize_name(package)
        self._connections = connections or http.Connections()
        self._once = Once()

    @classmethod
    def build(cls, config: SourceConfig, resources: Resources) -> Self:
        """Builds a package's source. Each spelling of a name is shown as it is, and all share one answer."""
        name, index = config.subject, config.option("index")
        resources.progress(f"Looking up {name}")
        key = cls, canonicalize_name(name), index
        source = copy.copy(resources.once(key, lambda: cls(name, index, resources.connections())))
        source.name, source.scheme = name, config.scheme
        return source

    def releases(self) -> list[Release]:
        listed = self._once("releases", self._list)
        if self.scheme is PEP440:
            return listed
        return sorted(listed, key=lambda release: self.scheme.order(release.version))

    def candidates(self, pinned: str | None) -> list[Release]:
        """The releases that a pin could move to.

        A pin keeps its local label: `2.1.0+cu118` moves to other `+cu118` builds only.
        """
        label = (pinned or "").partition("+")[2].lower()
        return [release for release in self.releases() if release.version.partition("+")[2] == label]

    def link(self, release: Release) -> str | None:
        if self._index != pypi_simple.PYPI_SIMPLE_ENDPOINT:
            return None
        return f"{self._index.removesuffix('simple/')}project/{self._project}/{release.version}/"

    def _list(self) -> list[Release]:
        files: dict[Version, list[DistributionPackage]] = defaultdict(list)
        for file in self._files():
            try:
                version = Version(file.version or "")
            except InvalidVersion:
                continue  # pip ignores these too
            files[version].append(file)
            if version.local:  # `==2.1.0` is met by 2.1.0+cu118
                files[Version(version.public)].append(file)
        return [_release(version, files[version]) for version in sorted(files)]

    def _files(self) -> list[DistributionPackage]:
        login = credentials.login_for(self._index)
        accept = {"Accept": pypi_simple.ACCEPT_JSON_PREFERRED}
        index = http.shown(self._index)
        with http.request(self._connections, f"{self._index}{self._project}/", accept, login) as answer:
            if answer.status in (404, 410):
                raise NoSuchPackage(
                    f"The index {index} has no package {code(self.name)}. Check its spelling."
                )
            answer.require_success()
            try:
                if "json" in answer.header("Content-Type"):
                    return pypi_simple.ProjectPage.from_json_data(answer.json()).packages
                files = list(self._linked_files(answer.body().decode(errors="replace")))
            except (ValueError, pypi_simple.UnsupportedRepoVersionError):
                raise Failed(
                    f"The index {index} sent a page for {code(self.name)} that is not valid."
                ) from None
        if not any(file.version for file in files):  # such as a login page, which is not "up to date"
            raise Failed(f"The index {index} lists no files of {code(self.name)}.")
        return files

    def _linked_files(self, page: str) -> Iterator[DistributionPackage]:
        # The streaming parser builds no tree, and keeps the upload time that some indexes add.
        for link in pypi_simple.parse_links_stream([page]):
            link.text = link.text.strip().rpartition("/")[2]
            file = DistributionPackage.from_link(link, self._project)
            file.upload_time = parse_date(link.attrs.get("data-upload-time"))
            yield file


def _release(version: Version, files: list[DistributionPackage]) -> Release:
    reasons = [file.yanked_reason or "" for file in files if file.is_yanked]
    dates: list[datetime] = list(filter(None, (parse_date(file.upload_time) for file in files)))
    hashes = {_hash(file) for file in files}
    return Release(
        version=str(version),
        prerelease=version.is_prerelease,
        yanked=max(reasons, key=len) if len(reasons) == len(files) else None,
        date=min(dates, default=None),
        hashes=() if "" in hashes else tuple(sorted(hashes)),  # a partial list would break some platform
    )


def _hash(file: DistributionPackage) -> str:
    for algorithm in _ALGORITHMS:
        if _HEX.fullmatch(digest := file.digests.get(algorithm, "").lower()):
            return f"{algorithm}:{digest}"
    return ""
