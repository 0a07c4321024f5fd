"""Releases of a package on a Python index."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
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
from bot.sources.index_choice import HiddenPackage, chosen_indexes
from bot.versions.scheme import Scheme
from bot.versions.schemes import PEP440

_ALGORITHMS = ("sha256", "sha384", "sha512")  # what pip accepts after --hash
_HEX = re.compile(r"[0-9a-f]{64,128}")


class PypiSource(Source):
    """A package, on one index or on those that the repository's files name."""

    scheme: Scheme = PEP440

    def __init__(self, package: str, index: str | None = None) -> None:
        self.name = package
        self._pages: Callable[[], list[_Page]] = lambda: [_Page(package, index, http.Connections())]
        self._once = Once()

    @classmethod
    def build(cls, config: SourceConfig, resources: Resources) -> Self:
        """Builds a package's source. Each spelling of a name is shown as it is, and all share one answer."""
        name = config.subject

        def new_page(index: str | None) -> _Page:
            resources.progress(f"Looking up {name}")
            return _Page(name, index, resources.connections())

        def page(index: str | None) -> _Page:
            key = cls, canonicalize_name(name), index and index.rstrip("/")
            return resources.once(key, partial(new_page, index))

        def pages() -> list[_Page]:
            chosen = (
                chosen_indexes(each, lambda url: page(url).releases(), PEP440) for each in config.indexes
            )
            return list(map(page, [url for urls in chosen for url in urls] or [config.option("index")]))

        source = cls(name)
        source.scheme, source._pages = config.scheme, pages
        return source

    def releases(self) -> list[Release]:
        return self._once("releases", self._merged)

    def _merged(self) -> list[Release]:
        pages = list(dict.fromkeys(self._once("pages", self._pages)))
        if len(pages) == 1 and self.scheme is PEP440:
            return pages[0].releases()
        by_version: dict[str, Release] = {}
        for release in (release for page in pages for release in page.releases()):
            first = by_version.setdefault(release.version, release)
            if first.hashes and first is not release:  # pip may take a file from either
                by_version[release.version] = replace(
                    first, hashes=tuple(sorted({*first.hashes, *release.hashes}))
                )
        return [by_version[version] for version in sorted(by_version, key=self.scheme.order)]

    def candidates(self, pinned: str | None) -> list[Release]:
        """The releases that a pin could move to.

        A pin keeps its local label: `2.1.0+cu118` moves to other `+cu118` builds only.
        """
        label = (pinned or "").partition("+")[2].lower()
        return [release for release in self.releases() if release.version.partition("+")[2] == label]

    def link(self, release: Release) -> str | None:
        return next(filter(None, (page.link(release) for page in self._once("pages", self._pages))), None)


class _Page:
    """What one index lists of one package."""

    def __init__(self, package: str, index: str | None, connections: http.Connections) -> None:
        self.name = package
        index = index or os.environ.get("PIP_INDEX_URL", "").strip() or pypi_simple.PYPI_SIMPLE_ENDPOINT
        self._index = index.rstrip("/") + "/"
        self._project = canonicalize_name(package)
        self._connections = connections
        self._once = Once()

    def releases(self) -> list[Release]:
        return self._once("releases", self._list)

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
            if answer.status == 403 and not answer.header("WWW-Authenticate"):  # as a storage bucket answers
                raise HiddenPackage(
                    f"The index {index} has no package {code(self.name)}, or hides it (HTTP 403). "
                    "Check its spelling and, if the index is private, `RELBOT_CREDENTIALS`."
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
        requires_python=tuple(sorted({file.requires_python for file in files if file.requires_python})),
    )


def _hash(file: DistributionPackage) -> str:
    for algorithm in _ALGORITHMS:
        if _HEX.fullmatch(digest := file.digests.get(algorithm, "").lower()):
            return f"{algorithm}:{digest}"
    return ""
