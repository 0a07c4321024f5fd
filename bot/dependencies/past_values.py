"""What pins said in earlier versions of their files, read a few versions at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from threading import Lock

from bot import pins
from bot.context import Project
from bot.core.errors import Refused
from bot.core.patterns import PatternStopped
from bot.dependencies.pinned import Pinned, PinnedFile, contents, document_of
from bot.git import TreeEntry
from bot.pins import Match
from bot.pins.document import Document
from bot.pins.surroundings import Surroundings
from bot.versions.values import Value

MOST_BYTES = 2**30
_BATCH_BYTES = 8 * 2**20
_SHARED_BYTES = 2 * 2**20  # up to which the dependencies in one file share what was read

_Version = tuple[str, TreeEntry]  # a path, and what it held


def past_values(
    project: Project, pinned: Pinned, places: Sequence[PinnedFile], versions: Sequence[_Version]
) -> dict[tuple[int, TreeEntry | None], Counter[Value]]:
    """The values of each place, by its index, in each version. Give the newest first, for the limit."""
    oids = frozenset(entry.oid for _, entry in versions if entry.kind == "blob")
    sizes = project.once(("sizes", oids), partial(project.git.sizes, oids))
    is_small = sum(sizes.values()) <= _SHARED_BYTES
    readers = [_Reader(pinned, place, project if is_small else None) for place in places]
    values: dict[tuple[int, TreeEntry | None], Counter[Value]] = {}
    # The threads of a check take turns at large histories, so that their batches do not add up.
    with nullcontext() if is_small else project.once("large history", Lock):
        for batch in _batches(list(dict.fromkeys(versions)), sizes):
            wanted = {entry.oid for _, entry in batch} & oids
            read = partial(project.git.blobs, wanted, pins.MAX_FILE_BYTES)
            blobs = project.once(("blobs", *sorted(wanted)), read) if is_small else read()
            for path, entry in batch:
                for index, reader in enumerate(readers):
                    if reader.place.path == path:
                        values[index, entry] = reader.values(entry, blobs)
            del blobs
    return values


def _batches(versions: Sequence[_Version], sizes: Mapping[str, int]) -> Iterator[list[_Version]]:
    batch: list[_Version] = []
    held = total = 0
    for version in versions:
        size = sizes.get(version[1].oid, 0)
        if (total := total + size) > MOST_BYTES:
            break
        if batch and held + size > _BATCH_BYTES:
            yield batch
            batch, held = [], 0
        batch.append(version)
        held += size
    yield batch


class _Reader:
    """Reads one place in one version after another. Readers with one `sharing` parse each version once."""

    def __init__(self, pinned: Pinned, place: PinnedFile, sharing: Project | None) -> None:
        self._sharing = sharing
        self.place = place
        self._pinned = pinned
        self._surroundings = Surroundings.of(place.pin, place.data, place.matches)
        self._is_stopped = False

    def values(self, entry: TreeEntry, blobs: Mapping[str, bytes]) -> Counter[Value]:
        try:
            matches = [] if self._is_stopped else self._matches(entry, blobs)
        except Refused as refusal:  # the file was broken, or something else, at that commit
            self._is_stopped = isinstance(refusal, PatternStopped)
            return Counter()
        return Counter(value for value in map(self._pinned.written, matches) if value.is_known)

    def _matches(self, entry: TreeEntry, blobs: Mapping[str, bytes]) -> list[Match]:
        pin, path, opaque = self.place.pin, self.place.path, self._pinned.opaque
        data = contents(pin, path, entry, blobs.get)
        if self._surroundings and (same := self._surroundings.find(data, opaque=opaque)):
            return [same]
        document = document_of(self._sharing, pin, path, data) if self._sharing else Document(path, data)
        matches = pins.find_in(document, pin, opaque=opaque)
        del document  # two texts of a large file would not fit
        self._surroundings = Surroundings.of(pin, data, matches)
        return matches
