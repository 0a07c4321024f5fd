"""Release archives and git refs, which CMake, Bazel and scripts all pin in the same ways."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.assignments import Assignments, has_variable
from bot.pins.mentions import DraftPin, DraftSource, Found, Location, Mention, Unplaced

ENDING = r"\.(?:zip|tgz|tar(?:\.\w+)?|7z|whl|deb|rpm|exe|msi|pkg|jar|run|sh)"
COMPUTED = "it comes from a variable that has no single value in this file"
_LONGEST_URL = 1000
_FORGE = lazy_regex(
    r"https://(?P<repo>github\.com/[\w.-]+/[\w.-]+|gitlab\.[\w.]+/[\w./-]+?)/"
    rf"(?:releases/download/(?P<released>[^/]+)/.+|-/archive/(?P<exported>[^/]+)/.+"
    rf"|archive/(?:refs/tags/)?(?P<archived>.+?){ENDING})"
)
_NAMED = lazy_regex(
    r"/(?!v\d)(?P<name>[A-Za-z][\w+-]*?)(?:[-_/]v?|(?<=[a-z])\.?)(?P<version>\d+(?:\.\d+)+)(?![\da-z])[^/]*$"
)
_OF_SCRIPT = lazy_regex(  # a script's own name, such as `install.sh`, says little
    r"[^/]/(?!(?:download|release|tag|dist)s?/)(?P<name>[A-Za-z][\w-]*+)(?:/refs/tags|/raw)?"
    r"/v?(?P<version>\d+(?:\.\d+)+)/[\w/-]++\.sh$"
)
_IN_FOLDER = lazy_regex(r"/v?(?P<version>\d+(?:\.\d+)+)/(?:[^/]+/)*(?P<name>[A-Za-z][A-Za-z\d]*)[^/]*$")


@frozen
class Archive:
    """A download, as it is written: any part may use variables."""

    name: str | None
    location: Location
    urls: Sequence[str]
    checksum: DraftPin | None = None  # where its SHA-256 is
    folder: DraftPin | None = None  # where the name of its top folder is


def mention(archive: Archive, variables: Assignments) -> Found:
    urls = [variables.expanded(url) for url in archive.urls]
    url = next((url for url in urls if _FORGE.fullmatch(url[:_LONGEST_URL])), urls[0])[:_LONGEST_URL]
    name, upstream, version, commit = _release_of(url)
    name = name if upstream else archive.name or name
    held, placeholder = commit or version, "{sha}" if commit else "{version}"

    def unplaced(why: str) -> Unplaced:
        return Unplaced(archive.location, name, why)

    if any(not each.startswith(("https://", "$")) or shapes.has_login(each) for each in urls):
        return unplaced("its URL is not plain https")
    if not held or not all(held in each for each in urls):
        return unplaced(COMPUTED if has_variable(url) else "its URL shows no version or commit")
    if held in shapes.template_of(url, held, placeholder):
        return unplaced("its URL also has the version as part of another number")
    places = []
    for written in archive.urls:
        found = variables.places(written, held, placeholder) + _url_places(written, held, placeholder)
        if not found:
            return unplaced("its version is put together from several variables")
        places += found
    if folder := archive.folder:
        places += variables.places(folder.holds, held, placeholder)
        if held in folder.holds:
            places.append(folder.with_options(value=shapes.template_of(folder.holds, held, placeholder)))
    if archive.checksum:
        checksum = _checksum_place(archive.checksum, variables)
        if has_variable(url) or checksum is None:
            return unplaced(COMPUTED)
        places.append(checksum.with_options(value="{sha256}", of=shapes.template_of(url, held, placeholder)))
    return Mention(name, archive.location, tuple(dict.fromkeys(places)), upstream, version, commit)


def _checksum_place(written: DraftPin, variables: Assignments) -> DraftPin | None:
    if not has_variable(written.holds):
        return written
    digest = variables.expanded(written.holds)
    return next((each for each in variables.places(written.holds, digest, "") if each.holds == digest), None)


def _release_of(url: str) -> tuple[str, DraftSource | None, str | None, str | None]:
    """An archive's name, upstream, version and commit, as far as its URL tells."""
    if found := _FORGE.fullmatch(url):
        ref = found["released"] or found["exported"] or found["archived"]
        location, name = f"https://{found['repo']}", shapes.project_name(found["repo"])
        if shapes.COMMIT.fullmatch(ref):
            return name, DraftSource("git", location), None, ref
        if shape := shapes.shape_of(ref):
            return name, DraftSource("git", location, shape.source_template), shape.version, None
        return name, None, None, None
    if named := _NAMED.search(url) or _OF_SCRIPT.search(url) or _IN_FOLDER.search(url):
        return named["name"].lower(), None, named["version"], None
    return shapes.project_name(url), None, None, None


def _url_places(url: str, held: str, placeholder: str) -> list[DraftPin]:
    start, found, rest = shapes.template_of(url, held, placeholder).partition(placeholder)
    if not found:
        return []
    # The end is matched as it is written, so that whatever follows the URL is no part of it.
    tail = shapes.escape(rest).replace(shapes.escape(placeholder), r"[\w.+-]+?")
    pattern = rf"{shapes.escape(start)}(?P<value>\w[\w.+-]*{'?' * bool(tail)}{tail})"
    return [DraftPin.of("regex", url.removeprefix(start), pattern=pattern, value=placeholder + rest)]


def ref_mention(location: Location, url: str, place: DraftPin, variables: Assignments) -> Found:
    """Makes the mention for a git URL and a ref, which `place` holds. Either may use variables."""
    url, ref = variables.expanded(url), variables.expanded(place.holds)
    if has_variable(url + ref):
        return Unplaced(location, shapes.project_name(url), COMPUTED)
    found = shapes.git_mention(location, url, ref, place)
    if ref == place.holds or isinstance(found, Unplaced):
        return found
    whole = variables.places(place.holds, ref, "{sha}" if found.commit else "{tag}")
    places = whole or variables.places(place.holds, found.version or ref, "{version}")
    return replace(found, places=tuple(places)) if places else Unplaced(location, found.name, COMPUTED)
