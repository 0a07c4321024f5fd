"""Runs every format over the files of a tree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bot.core.errors import RelbotError
from bot.core.regexes import lazy_regex
from bot.discovery import paths
from bot.discovery.cache import FileScan, ScanCache
from bot.discovery.confirming import confirmed
from bot.git import Clone, Mirror, Repository, TreeEntry
from bot.git.objects import GITLINK, SYMLINK
from bot.pins import formats, shapes
from bot.pins.document import Document
from bot.pins.formats import requirement, submodule
from bot.pins.mentions import DraftSource, Found, Location, Mention, TextFile, Unplaced

_LARGEST_FILE = 2**20
_BATCH = 2000  # files in memory at once
_NOT_READ = (".md", ".rst", "-lock.json", "-lock.yaml", "relbot.yaml")
_CLONED = lazy_regex(r"https://github\.com/[\w-]+/[\w.-]*\w")


def scan_tree(git: Repository, entries: Mapping[str, TreeEntry], data_dir: Path) -> list[Found]:
    """Everything that the formats see in a tree's files. Reads only the files that no earlier run read."""
    files = {path: entry.oid for path, entry in entries.items() if entry.mode not in (GITLINK, SYMLINK)}
    cache = ScanCache(data_dir, git.git_dir)
    if unseen := {path: oid for path, oid in files.items() if not cache.has(path, oid)}:
        cache.add(_scan_files(git, unseen), files)
    scans = cache.scans(files)
    projects = paths.SubProjects(files)
    found = [
        replace(each, scope=scope)
        if isinstance(each, Mention) and (scope := projects.of(each.location.path))
        else each
        for each in _with_guessed_upstreams(scans)
    ]
    if gitlinks := {path: entry.oid for path, entry in entries.items() if entry.mode == GITLINK}:
        listed = git.blobs([files[".gitmodules"]]).popitem()[1] if ".gitmodules" in files else b""
        found[:0] = submodule.scan(listed.decode("utf-8-sig", errors="replace"), gitlinks, _origin(git))
    return found


def _origin(git: Repository) -> str:
    """What a submodule's relative URL starts from."""
    if isinstance(git, Mirror):
        return git.remote.url
    folder = git.work_tree if isinstance(git, Clone) else None
    return git.git("config", "remote.origin.url", accept=(0, 1)).text or str(folder or git.git_dir)


def _scan_files(git: Repository, files: Mapping[str, str]) -> Iterator[tuple[str, FileScan]]:
    scanners = formats.scanners()
    wanted = {}
    for path in files:
        is_ours = not (path.endswith(_NOT_READ) or paths.is_example(path))
        if is_ours and (interested := [each for each in scanners if each.wants(path)]):
            wanted[path] = interested
        else:
            yield path, FileScan()
    sizes = git.sizes(files[path] for path in wanted)  # a mirror fetches them all here, in one request
    here = [path for path in wanted if files[path] in sizes]  # a stripped copy lacks some
    for start in range(0, len(here), _BATCH):
        batch = here[start : start + _BATCH]
        blobs = git.blobs((files[path] for path in batch), _LARGEST_FILE)
        for path in batch:
            data = blobs.get(files[path])
            yield (
                path,
                _unread(path, "it is over 1 MB") if data is None else scan_file(path, data, wanted[path]),
            )


def _unread(path: str, why: str) -> FileScan:
    """The scan of a file that cannot be read. Any but a list of requirements is most likely data."""
    unread = Unplaced(Location(path, 1), "requirements file", why)
    return FileScan(unplaced=(unread,) if requirement.is_list(path) else ())


def scan_file(path: str, data: bytes, scanners: Sequence[formats.Scanner]) -> FileScan:
    try:
        file = TextFile(path, Document(path, data).text.removeprefix("\ufeff"))
    except RelbotError:
        return _unread(path, "it cannot be read as text")
    found = list(confirmed((each for scanner in scanners for each in scanner.scan(file)), path, data))
    if paths.is_oldest(path) and any(isinstance(each, Mention) and not each.is_echo for each in found):
        found = [Unplaced(file.at(0), file.name, "it keeps the oldest supported versions")]
    return FileScan(
        tuple(each for each in found if isinstance(each, Mention)),
        tuple(each for each in found if isinstance(each, Unplaced)),
        tuple(dict.fromkeys(_CLONED.findall(file.content))),
    )


def _with_guessed_upstreams(scans: Sequence[FileScan]) -> Iterator[Found]:
    """Guesses the upstreams of pin files.

    A pin file names no upstream, but the script that reads it mostly clones one of the same name.
    """
    urls: dict[str, Counter[str]] = defaultdict(Counter)
    for url in (url for scan in scans for url in scan.repositories):
        urls[shapes.project_name(url).lower()][url] += 1
    for scan in scans:
        yield from scan.unplaced
        for each in scan.mentions:
            if each.places[0].kind == "file" and not (each.upstream or each.is_tool) and urls[each.name]:
                shape = shapes.shape_of(each.places[0].holds)
                url = shapes.git_url(urls[each.name].most_common(1)[0][0])
                upstream = DraftSource("git", url, shape and shape.source_template)
                yield replace(each, upstream=upstream, is_guess=True)
            else:
                yield each
