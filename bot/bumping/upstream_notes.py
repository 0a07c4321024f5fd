"""What changed upstream between two pins. It is only there to be read, so no failure here stops a bump."""

import logging
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Thread

from bot.bumping.notes import reading
from bot.bumping.notes.cache import NotesCache
from bot.bumping.notes.packages import read_package
from bot.bumping.notes.records import UpstreamNotes
from bot.bumping.notes.rules.repositories import short_name
from bot.context import Context
from bot.core.waiting import waiting_on
from bot.dependencies.pinned import Pinned
from bot.sources.base import Release, Source
from bot.sources.git import GitSource
from bot.versions.scheme import Scheme
from bot.versions.values import Value

MOST_SECONDS = 10.0  # for all the dependencies of a PR
_AT_ONCE = 8
_MOST_RELEASES = 200

_log = logging.getLogger(__name__)


def upstream_notes(ctx: Context, spans: Sequence[tuple[Pinned, Value, Value]]) -> list[UpstreamNotes]:
    """Reads what lies between each old and new value, or as much of it as arrives in time.

    A late reader is left to finish, not stopped: other jobs may share its fetch, and it fills the caches.
    """
    every = [
        UpstreamNotes(pinned.name, old, new, pinned.scheme.is_lower(new.version or "", old.version or ""))
        for pinned, old, new in spans
    ]
    if ctx.sources.is_offline:
        return every
    unfinished = {at for at, (pinned, _, _) in enumerate(spans) if not pinned.opaque}
    waiting = deque(sorted(unfinished))

    def work() -> None:
        with suppress(IndexError):  # none is left
            while True:
                at = waiting.popleft()
                _read(ctx, spans[at][0], every[at])
                unfinished.remove(at)

    threads = [Thread(target=work, name="notes", daemon=True) for _ in range(min(_AT_ONCE, len(waiting)))]
    deadline = time.monotonic() + MOST_SECONDS
    for thread in threads:
        thread.start()
    with waiting_on(None):
        for thread in threads:
            thread.join(deadline - time.monotonic())
    waiting.clear()
    late = f"It took more than {MOST_SECONDS:g} seconds."
    return [replace(each, failure=late) if at in unfinished else each for at, each in enumerate(every)]


def upstream_ref(upstream: GitSource, value: Value) -> str | None:
    """The tag or commit that a pinned value stands for. The commit goes first: a tag may have moved."""
    if value.sha:
        return value.tag if value.tag and upstream.commit(value.tag) == value.sha else value.sha
    if value.tag:
        return value.tag
    release = upstream.find(value.version) if value.version else None
    return release.tag if release else None


def _read(ctx: Context, pinned: Pinned, notes: UpstreamNotes) -> None:
    try:
        with reading.noting_failure(notes):
            if pinned.upstream:
                _from_git(ctx, pinned.upstream, notes)
            elif pinned.dependency.source:
                _from_registry(ctx, ctx.sources.get(pinned.dependency.source), notes)
    except Exception:  # not even a fault of ours may cost the bump
        _log.exception("Could not read upstream's notes")


def _between(releases: Iterable[Release], scheme: Scheme, old: str | None, new: str | None) -> list[Release]:
    """The releases above the lower version and up to the higher one, newest first.

    Pre-releases count only on the way to one. With no old version, it is the new release alone.
    """
    if not new:
        return []
    low, high = (new, old) if old and scheme.is_lower(new, old) else (old, new)
    found = {
        each.version.partition("+")[0]: each
        for each in releases
        if (each.version == high and high != low)
        or (low and scheme.is_lower(low, each.version) and scheme.is_lower(each.version, high))
        if not each.prerelease or each.version == high or scheme.is_prerelease(high)
    }
    return list(found.values())[::-1][:_MOST_RELEASES]


def _from_registry(ctx: Context, source: Source, notes: UpstreamNotes) -> None:
    if not (new := source.find(notes.new.version) if notes.new.version else None):
        return
    notes.release_url = source.link(new)
    old = source.find(notes.old.version) if notes.old.version else None
    if old and new.requires_python and _bare(old.requires_python) != _bare(new.requires_python):
        notes.pythons = " or ".join(old.requires_python), " or ".join(new.requires_python)
    start = old.version if old else notes.old.version
    notes.versions = [each.version for each in _between(source.releases(), source.scheme, start, new.version)]
    # Another repository may take a namesake from another registry.
    cache = NotesCache(ctx.data_dir, ctx.git.git_dir, ctx.hosted, notes.name, source.name, start, new)
    if not cache.load(notes):
        with reading.noting_failure(notes):
            released = source.date(new)
            notes.released = released.date() if released else None
        read_package(ctx, source, start or "", new, notes)
        cache.save(notes)


def _bare(ranges: Iterable[str]) -> set[frozenset[str]]:
    return {frozenset(each.replace(" ", "").split(",")) for each in ranges}


def _exact_version(upstream: GitSource, value: Value) -> str | None:
    """A value's version, where a floating tag such as `v7` counts as the release that it points to."""
    release = upstream.find(value.version) if value.version else None
    if release and upstream.is_floating(release):
        release = upstream.release_before(value.sha or str(release.sha))
    return release.version if release else value.version


def _from_git(ctx: Context, upstream: GitSource, notes: UpstreamNotes) -> None:
    old, new = upstream_ref(upstream, notes.old), upstream_ref(upstream, notes.new)
    notes.web_url = upstream.web_url
    if old and new:
        notes.compare_url = upstream.compare_link(old, new)
    if notes.new.version and not upstream.branch:
        if notes.new.tag and (release := upstream.find(notes.new.tag)):
            notes.release_url = upstream.link(release)
        with reading.noting_failure(notes):
            _read_releases(ctx, upstream, notes)
    if old and new:
        comparison = upstream.compare(old, new)
        notes.diffstat = comparison.diffstat
        notes.commits = [(each.sha, each.subject) for each in comparison.commits if len(each.parents) < 2]
        if comparison.commits and comparison.commits[0].sha == new and not notes.released:
            notes.released = comparison.commits[0].committed.date()


def _read_releases(ctx: Context, upstream: GitSource, notes: UpstreamNotes) -> None:
    old, new = _exact_version(upstream, notes.old), _exact_version(upstream, notes.new)
    fixed = (each for each in upstream.releases() if each.version == new or not upstream.is_floating(each))
    if not (releases := _between(fixed, upstream.scheme, old, new)):
        return
    notes.versions = [each.version for each in releases]
    target = None if notes.new.past_tag else upstream.find(str(new))
    cache = NotesCache(ctx.data_dir, upstream.name, ctx.hosted, releases, target)
    if cache.load(notes):
        return
    tags, newest = {each.version: str(each.tag) for each in releases}, str(releases[0].sha)
    reading.from_github(ctx, upstream.upstream.remote, tags, notes)
    git = upstream.upstream.repository([newest])
    reading.from_changelog(git, newest, short_name(notes.name), notes)
    reading.from_tags(git, tags, target.tag if target else None, notes)
    cache.save(notes)
