"""Reads a Python index's page for a package, in JSON or HTML.

A page lists hundreds of files, so each stays a plain dictionary in the JSON form's shape.
`pypi_simple` is slow to import, and is used only for HTML and for unusual file names.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from bot.core.regexes import lazy_regex
from bot.sources.base import Release
from bot.sources.dates import parse_date

File = dict[str, Any]

ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.5, text/html;q=0.01"
_ALGORITHMS = ("sha256", "sha384", "sha512")  # what pip accepts after --hash
_HEX = lazy_regex(r"[0-9a-f]{64,128}")
_SDIST_END = lazy_regex(r"(\d+(?:(?:\.|a|b|rc|\.post|\.dev)\d+)*)\.(?:tar\.gz|zip)")


def from_json(page: dict[str, Any], project: str) -> list[Release]:
    """Lists a page's releases, lowest first. Raises ValueError if the page is not valid."""
    try:
        if Version(page["meta"]["api-version"]).major > 1:
            raise ValueError("a later version of the format")
        if not isinstance(page["files"], list):
            raise TypeError
        return _releases(page["files"], project)
    except (KeyError, TypeError, AttributeError):
        raise ValueError("a field is missing, or has the wrong type") from None


def from_html(page: str, project: str) -> list[Release]:
    """Lists a page's releases, lowest first. Raises ValueError if the page is not valid."""
    import pypi_simple

    try:  # the streaming parser builds no tree, and keeps the upload time that some indexes add
        links = list(pypi_simple.parse_links_stream([page]))
    except pypi_simple.UnsupportedRepoVersionError:
        raise ValueError("a later version of the format") from None
    files = []
    for link in links:
        algorithm, _, digest = link.url.partition("#")[2].partition("=")
        files.append(
            {
                "filename": link.text.rpartition("/")[2],
                "url": link.url,
                "core-metadata": "data-core-metadata" in link.attrs
                or "data-dist-info-metadata" in link.attrs,
                "hashes": {algorithm: digest},
                "yanked": link.attrs.get("data-yanked"),
                "upload-time": link.attrs.get("data-upload-time"),
                "requires-python": link.attrs.get("data-requires-python"),
            }
        )
    return _releases(files, project)


def _releases(files: Iterable[File], project: str) -> list[Release]:
    by_spelling: dict[str, list[File]] = defaultdict(list)
    for file in files:
        by_spelling[_version_in(file["filename"], project)].append(file)
    by_version: dict[Version, list[File]] = defaultdict(list)
    for spelling, same in by_spelling.items():
        try:
            version = Version(spelling)
        except InvalidVersion:
            continue  # pip ignores these too
        by_version[version] += same
        if version.local:  # `==2.1.0` is met by 2.1.0+cu118
            by_version[Version(version.public)] += same
    return [_release(version, by_version[version]) for version in sorted(by_version)]


def _version_in(filename: str, project: str) -> str:
    """The version in a file's name. It is empty if the file is no distribution."""
    if filename.endswith(".whl"):
        parts = filename.split("-")
        return parts[1] if len(parts) >= 5 else ""
    name, _, end = filename.rpartition("-")
    if (sdist := _SDIST_END.fullmatch(end)) and canonicalize_name(name) == project:
        return sdist[1]
    import pypi_simple

    try:
        return pypi_simple.parse_filename(filename, project)[1]
    except pypi_simple.UnparsableFilenameError:
        return ""


def _release(version: Version, files: list[File]) -> Release:
    pythons = set(_column(files, "requires-python"))
    return Release(
        version=str(version),
        prerelease=version.is_prerelease,
        yanked=_yanked(files),
        date=min(filter(None, map(parse_date, set(_column(files, "upload-time")))), default=None),
        hashes=_hashes(files),
        requires_python=tuple(sorted(map(str.strip, filter(None, pythons)))),
        wheel=_described_wheel(files),
    )


def _column(files: Iterable[File], key: str) -> Iterator[Any]:
    return map(dict.get, files, repeat(key))


def _yanked(files: list[File]) -> str | None:
    """Why all the files are yanked, or None if one is not. A file's mark is true, or the reason."""
    longest = ""
    for mark in _column(files, "yanked"):
        if isinstance(mark, str):
            longest = max(longest, mark, key=len)
        elif mark is not True:
            return None
    return longest


def _described_wheel(files: list[File]) -> str | None:
    """The link to a wheel that has its metadata beside it: for Linux, if there is one."""
    first = None
    for file in files:
        if file.get("core-metadata", file.get("dist-info-metadata")) not in (None, False):
            if "linux" in file["filename"]:
                return str(file["url"])
            first = first or file
    return str(first["url"]) if first else None


def _hashes(files: list[File]) -> tuple[str, ...]:
    """A hash of each file. Empty if one has none, since a partial list would break some platform."""
    usual = sorted({file["hashes"].get("sha256", "") for file in files})
    not_hex = "".join(usual).encode(errors="replace").translate(None, b"0123456789abcdef")
    if set(map(len, usual)) == {64} and not not_hex:  # far quicker than a regex for each file
        return tuple(["sha256:" + digest for digest in usual])
    hashes = {_hash(file["hashes"]) for file in files}
    return () if "" in hashes else tuple(sorted(hashes))


def _hash(digests: dict[str, str]) -> str:
    for algorithm in _ALGORITHMS:
        if _HEX.fullmatch(digest := digests.get(algorithm, "").lower()):
            return f"{algorithm}:{digest}"
    return ""
