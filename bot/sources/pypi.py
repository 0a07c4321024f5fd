"""Releases of a package on a Python index."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from packaging.utils import canonicalize_name

from bot.config import SourceConfig
from bot.core.errors import Failed, NoSuchPackage
from bot.core.markdown import code
from bot.core.once import Once
from bot.sources import credentials, http, pypi_pages, python_metadata
from bot.sources.base import Release, Requirement, Resources, Source
from bot.sources.index_choice import HiddenPackage, chosen_indexes
from bot.sources.page_cache import PageCache
from bot.versions.scheme import Scheme
from bot.versions.schemes import PEP440

if TYPE_CHECKING:
    from packaging.metadata import RawMetadata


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
            return _Page(name, index, resources.connections(), resources.data_dir)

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

    def requirements(self, release: Release) -> list[Requirement] | None:
        answers = (page.requirements(release.version) for page in self._once("pages", self._pages))
        return next((each for each in answers if each is not None), None)

    def project_links(self, release: Release) -> dict[str, str]:
        answers = (page.metadata(release.version) for page in self._once("pages", self._pages))
        return next(map(python_metadata.links, filter(None, answers)), {})

    def link(self, release: Release) -> str | None:
        return next(filter(None, (page.link(release) for page in self._once("pages", self._pages))), None)


class _Page:
    """What one index lists of one package. With a `data_dir`, it is asked only whether that has changed."""

    def __init__(
        self, package: str, index: str | None, connections: http.Connections, data_dir: Path | None = None
    ) -> None:
        self.name = package
        index = index or os.environ.get("PIP_INDEX_URL", "").strip() or _public_index()
        self._index = index.rstrip("/") + "/"
        self._project = canonicalize_name(package)
        self._connections = connections
        self._data_dir = data_dir
        self._once = Once()

    def releases(self) -> list[Release]:
        return self._once("releases", self._list)

    def requirements(self, version: str) -> list[Requirement] | None:
        def parse() -> list[Requirement] | None:
            metadata = self.metadata(version)
            return None if metadata is None else python_metadata.declared(metadata)

        return self._once(("requirements", version), parse)

    def metadata(self, version: str) -> "RawMetadata | None":
        def read() -> "RawMetadata | None":
            for release in self.releases():
                if release.version == version and release.wheel:
                    page = f"{self._index}{self._project}/"
                    return python_metadata.read(self._connections, page, release.wheel)
            return None

        return self._once(version, read)

    def link(self, release: Release) -> str | None:
        if not self._index.startswith("https:") or self._index != _public_index():
            return None
        return f"{self._index.removesuffix('simple/')}project/{self._project}/{release.version}/"

    def _list(self, conditionally: bool = True) -> list[Release]:
        url, login = f"{self._index}{self._project}/", credentials.login_for(self._index)
        cache = PageCache(self._data_dir, url, login) if self._data_dir else None
        kept = cache.load() if cache and conditionally else None
        headers = {"Accept": pypi_pages.ACCEPT, **(kept.conditions if kept else {})}
        with http.request(self._connections, url, headers, login) as answer:
            if not kept or answer.status != 304:
                releases = self._read(answer)
                if cache:
                    cache.save(answer, releases)
                return releases
            answer.body()  # it is empty, and reading it frees the connection for the next request
        return kept.releases if kept.is_confirmed_by(answer) else self._list(conditionally=False)

    def _read(self, answer: http.OpenResponse) -> list[Release]:
        index = http.shown(self._index)
        if answer.status in (404, 410):
            raise NoSuchPackage(f"The index {index} has no package {code(self.name)}. Check its spelling.")
        if answer.status == 403 and not answer.header("WWW-Authenticate"):  # as a storage bucket answers
            raise HiddenPackage(
                f"The index {index} has no package {code(self.name)}, or hides it (HTTP 403). "
                "Check its spelling and, if the index is private, `RELBOT_CREDENTIALS`."
            )
        answer.require_success()
        try:
            if "json" in answer.header("Content-Type"):
                return pypi_pages.from_json(answer.json(), self._project)
            releases = pypi_pages.from_html(answer.body().decode(errors="replace"), self._project)
        except ValueError:
            raise Failed(f"The index {index} sent a page for {code(self.name)} that is not valid.") from None
        if not releases:  # such as a login page, which is not "up to date"
            raise Failed(f"The index {index} lists no files of {code(self.name)}.")
        return releases


def _public_index() -> str:
    import pypi_simple  # slow to import

    return pypi_simple.PYPI_SIMPLE_ENDPOINT
