"""How a dependency's pins have moved on a branch. Kept on disk, so that only new commits are read."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from bot import pins
from bot.context import Project
from bot.core.errors import Refused
from bot.dependencies.history_cache import HistoryCache
from bot.dependencies.past_values import past_values
from bot.dependencies.pinned import Pinned, PinnedFile
from bot.dependencies.rules.rollbacks import Transition, rollback_of
from bot.git import FileChange, TreeEntry
from bot.git.history import raw_change
from bot.git.runner import decode
from bot.pins import Pin
from bot.versions.values import Value

MOST_COMMITS = 300
_MOST_MOVES = 100  # of one pin in one commit
_LARGEST_BUILD_FILE = 2**18  # all its versions are in memory at once
_FILES_PER_PIN = 3  # a pin's files move together, and generated ones are large

_Edit = tuple[str, str, FileChange]  # a commit, its subject, and what it did to one file


def rollback(
    project: Project, base: str, pinned: Pinned, variants: Collection[str], wanted: Value
) -> Transition | None:
    """The commit that took these variants back from `wanted`, if that is the last that happened to it."""

    def precedes(older: str, newer: str) -> bool:
        return pinned.upstream is not None and pinned.upstream.is_ancestor(older, newer)

    def named(value: Value) -> Value:
        release = pinned.upstream.release_at(value.sha) if pinned.upstream and value.sha else None
        return replace(value, version=release.version) if release and not value.version else value

    steps = [step for step in pin_history(project, base, pinned) if step.variant in variants]
    return rollback_of(
        wanted,
        [replace(step, old=named(step.old), new=named(step.new)) for step in steps],
        precedes,
        pinned.scheme,
    )


def build_rollback(
    project: Project, base: str, pinned: Pinned, variant: str, wanted: Value
) -> Transition | None:
    """The commit that took a variant back from a build of its version: a digest, or a tag with a revision."""

    def holding(place: PinnedFile, entry: TreeEntry | None) -> list[bool]:
        data = blobs.get(entry.oid, b"") if entry else b""
        with suppress(Refused):
            found = pins.find(place.pin, place.path, data, opaque=pinned.opaque)
            return [bool(build.search(f"{each.text} {each.fields.get('digest', '')}")) for each in found]
        return []

    build = re.compile(rf"(?<![\w.-]){re.escape(str(wanted.build).removeprefix('sha256:'))}(?![\w.-])")
    places = _watched(pinned.places_of(variant))
    edits = list(_edits(project, project.tip(base), sorted({place.path for place in places})))
    oids = {side.oid for *_, change in edits for side in (change.old, change.new) if side}
    blobs = project.git.blobs(oids, _LARGEST_BUILD_FILE)
    for sha, subject, change in edits:
        for place in (place for place in places if place.path == change.path):
            before, after = holding(place, change.old), holding(place, change.new)
            if any(before) and not any(after) and len(after) >= len(before):  # a dropped line is no roll-back
                return Transition(sha, subject, variant, wanted, replace(wanted, build=None))
    return None


def pin_history(project: Project, base: str, pinned: Pinned) -> list[Transition]:
    """Lists how a dependency's pins have moved on a branch.

    Newest first, along first parents, over the last MOST_COMMITS commits that touched the pins' files.
    """
    tip, places = project.tip(base), _watched(pinned.places)
    identity: list[object] = [project.name, base, pinned.dependency.source, project.git.is_shallow()]
    identity += [(place.variant, place.pin, place.path) for place in places]
    cache = HistoryCache(project.data_dir, identity)
    known_tip, known = cache.load()
    if known_tip == tip or not places:
        return known
    if not (known_tip and _leads_to(project, known_tip, tip)):
        known_tip, known = None, []
    project.progress(f"Reading the history of {pinned.name}")
    history = [*_read(project, f"{known_tip}..{tip}" if known_tip else tip, pinned, places), *known]
    cache.save(tip, history)
    return history


def _watched(places: list[PinnedFile]) -> list[PinnedFile]:
    seen: Counter[Pin] = Counter()
    watched = []
    for place in places:
        seen[place.pin] += 1
        if seen[place.pin] <= _FILES_PER_PIN:
            watched.append(place)
    return watched


def _leads_to(project: Project, older: str, newer: str) -> bool:
    return project.git.resolve(older) is not None and project.git.is_ancestor(older, newer)


def _read(project: Project, commits: str, pinned: Pinned, places: list[PinnedFile]) -> list[Transition]:
    paths = tuple(sorted({place.path for place in places}))
    edits = project.once(("edits", commits, paths), lambda: list(_edits(project, commits, paths)))
    versions = [(change.path, side) for *_, change in edits for side in (change.new, change.old) if side]
    values = past_values(project, pinned, places, versions)
    transitions = []
    for sha, subject, change in edits:
        for index, place in enumerate(places):
            if place.path == change.path:
                before, after = (values.get((index, side), Counter()) for side in (change.old, change.new))
                arrived = list(after - before)  # none where a line was only dropped
                left = [value for value in before if value not in after]
                moves = islice(product(left, arrived), _MOST_MOVES)
                transitions += [Transition(sha, subject, place.variant, old, new) for old, new in moves]
    return list(dict.fromkeys(transitions))


def _edits(project: Project, commits: str, paths: Sequence[str]) -> Iterator[_Edit]:
    """Yields the edits that these commits made to these files.

    Adding or deleting a file moves no pin. A renamed file's earlier edits count as its own.
    """
    options = ("--first-parent", "--diff-merges=first-parent", "--raw", "--no-abbrev", "--no-renames", "-z")
    listing = project.git.git("log", *options, f"-{MOST_COMMITS}", "--format=%H %P:%s", commits, "--", *paths)
    fields = iter(decode(listing.output).split("\0"))
    lineage = subject = ""
    for text in fields:
        if not text.lstrip().startswith(":"):
            lineage, _, subject = text.strip().partition(":")
            continue
        (sha, *parents), change = lineage.split(), raw_change(text, next(fields))
        if change.old and change.new:
            yield sha, subject, change
        elif change.new and parents and (was := _renamed_from(project, parents[0], sha, change)):
            yield sha, subject, replace(change, old=was.old)
            for earlier, words, edit in _edits(project, parents[0], [was.path]):
                yield earlier, words, replace(edit, path=change.path)


def _renamed_from(project: Project, parent: str, sha: str, added: FileChange) -> FileChange | None:
    """Finds the file that an added one was renamed from.

    It goes by contents or name: git's own look for likeness would fetch every file of the commit.
    """
    gone = project.once(
        ("gone", sha), lambda: [each for each in project.git.changes(parent, sha) if not each.new]
    )
    name = posixpath.basename(added.path)
    same = [each for each in gone if each.old == added.new]
    return next(iter(same or (each for each in gone if posixpath.basename(each.path) == name)), None)
