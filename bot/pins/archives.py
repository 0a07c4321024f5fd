"""Release archives, which CMake and Bazel both pin by URL and checksum."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.pins import shapes
from bot.pins.mentions import DraftPin, DraftSource, Found, Location, Mention, Unplaced

_ENDING = r"\.(?:zip|tgz|tar\.\w+)"
_FORGE = re.compile(
    r"https://(?P<repo>github\.com/[\w.-]+/[\w.-]+|gitlab\.[\w.]+/[\w./-]+?)/"
    rf"(?:releases/download/(?P<released>[^/]+)/.+|-/archive/(?P<exported>[^/]+)/.+"
    rf"|archive/(?:refs/tags/)?(?P<archived>.+?){_ENDING})"
)
_VERSION_IN_NAME = re.compile(rf"[-_/]v?(\d+(?:\.\d+)+){_ENDING}")


@dataclass(frozen=True)
class Archive:
    name: str
    location: Location
    urls: Sequence[str]
    checksum: DraftPin | None = None  # where its SHA-256 is
    folder: DraftPin | None = None  # where the name of its top folder is


def mention(archive: Archive) -> Found:
    url = next((url for url in archive.urls if _FORGE.fullmatch(url)), archive.urls[0])
    upstream, version, commit = _release_of(url)
    if any(not each.startswith("https://") or shapes.has_login(each) for each in archive.urls):
        return Unplaced(archive.location, archive.name, "its URL is not plain https")
    held = commit or version
    if not held or not all(held in each for each in archive.urls):
        return Unplaced(archive.location, archive.name, "its URL shows no version or commit")

    def template(text: str) -> str:
        return re.sub(
            rf"(?<!\d)(?<!\d\.){re.escape(held)}(?!\.?\d)", "{sha}" if commit else "{version}", text
        )

    places = [_url_place(each, template(each)) for each in archive.urls]
    if archive.folder and held in archive.folder.holds:
        places.append(archive.folder.with_options(value=template(archive.folder.holds)))
    if archive.checksum:
        places.append(archive.checksum.with_options(value="{sha256}", of=template(url)))
    name = shapes.project_name(upstream.location) if upstream else archive.name
    return Mention(name, archive.location, tuple(places), upstream, version, commit)


def _release_of(url: str) -> tuple[DraftSource | None, str | None, str | None]:
    """An archive's upstream, version and commit, as far as its URL tells."""
    if found := _FORGE.fullmatch(url):
        ref = found["released"] or found["exported"] or found["archived"]
        location = f"https://{found['repo']}"
        if shapes.COMMIT.fullmatch(ref):
            return DraftSource("git", location), None, ref
        if shape := shapes.shape_of(ref):
            return DraftSource("git", location, shape.source_template), shape.version, None
    named = _VERSION_IN_NAME.search(url)
    return None, named[1] if named else None, None


def _url_place(url: str, template: str) -> DraftPin:
    start = template.partition("{")[0]
    pattern = rf"{shapes.escape(start)}(?P<value>[\w./+%?=&~-]+)"
    return DraftPin.of("regex", url.removeprefix(start), pattern=pattern, value=template.removeprefix(start))
