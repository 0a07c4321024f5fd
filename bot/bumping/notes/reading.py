"""Reads releases' notes from GitHub, from changelog files and from tags."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import quote

from bot.bumping.notes.records import ReleaseNotes, UpstreamNotes
from bot.bumping.notes.rules.changelogs import changelog_files, sections
from bot.context import Context, HostedContext
from bot.core.errors import RelbotError
from bot.core.regexes import lazy_regex
from bot.git import Repository
from bot.git.objects import SYMLINK
from bot.git.remote import Remote

_LARGEST_CHANGELOG = 2 * 2**20
_LONGEST_NOTES = 50_000
_LONGEST_POINTER = 250
_TRAILER = lazy_regex(r"^[\w-]{1,30}-by: .*\n?", re.IGNORECASE | re.MULTILINE)


@contextmanager
def noting_failure(notes: UpstreamNotes) -> Iterator[None]:
    try:
        yield
    except RelbotError as error:
        notes.failure = notes.failure or str(error)


def lacking(notes: UpstreamNotes) -> list[str]:
    """The versions that have no notes yet, or only a pointer to the changelog."""
    told = {
        each.version
        for each in notes.releases
        if len(each.text) > _LONGEST_POINTER or not re.search(r"(?i)change ?log|changes\.|notes", each.text)
    }
    return [version for version in notes.versions if version not in told]


def _add(notes: UpstreamNotes, found: list[ReleaseNotes]) -> None:
    known = {each.version: each for each in [*notes.releases, *found] if each.text.strip()}
    ordered = (known[version] for version in notes.versions if version in known)
    notes.releases = [replace(each, text=each.text[:_LONGEST_NOTES].strip()) for each in ordered]


def from_github(ctx: Context, remote: Remote, tags: Mapping[str, str], notes: UpstreamNotes) -> None:
    """Adds the notes of GitHub's releases, if the repository is on our server. `tags` are by version.

    The bot's token may open private repositories, so the caller must have listed this one's tags with git.
    """
    if not (tags and isinstance(ctx, HostedContext) and remote.url.startswith("http")):
        return
    server = ctx.git.remote.url.rsplit("/", 2)[0] + "/"
    url = remote.shown if remote.shown.startswith(server) else remote.rewritten_url()
    if not url.startswith(server):
        return
    repo, page = _web_url(url).removeprefix(server), f"{_web_url(remote.shown)}/releases/tag/"
    with noting_failure(notes), ctx.elsewhere(ctx.name) as own:  # threads cannot share a connection
        texts = own.forge.notes_of_releases(repo, list(tags.values()))
        _add(notes, [ReleaseNotes(each, texts.get(tag, ""), page + quote(tag)) for each, tag in tags.items()])


def _web_url(url: str) -> str:
    return url.rstrip("/").removesuffix(".git")


def from_changelog(git: Repository, commit: str, package: str, notes: UpstreamNotes) -> None:
    """Adds what the changelogs of a commit say of the versions that lack notes."""
    if not (wanted := lacking(notes)):
        return
    tree = git.entries(commit, [""])
    paths = (path for path, entry in tree.items() if entry.kind == "blob" and entry.mode != SYMLINK)
    files = changelog_files(paths, wanted, package)
    blobs = git.blobs((tree[path].oid for path in files), _LARGEST_CHANGELOG) if files else {}
    for path, named_for in files.items():
        if not wanted:
            break
        text = blobs.get(tree[path].oid, b"").decode("utf-8-sig", "replace")
        found = sections(text, wanted) or ({named_for: text} if named_for in wanted and named_for else {})
        url = notes.web_url and f"{notes.web_url}/blob/{commit}/{quote(path)}"
        _add(notes, [ReleaseNotes(version, section, url) for version, section in found.items()])
        wanted = [version for version in wanted if version not in found]


def from_tags(git: Repository, tags: Mapping[str, str], newest: str | None, notes: UpstreamNotes) -> None:
    """Adds tags' messages where there are no other notes, and the date of the tag `newest`.

    A plain tag has its commit's message and date.
    """
    told = {each.version for each in notes.releases}
    untold = {tag: version for version, tag in tags.items() if version not in told}
    if not (refs := [f"refs/tags/{tag}" for tag in filter(None, {*untold, newest})]):
        return
    fields = "--format=%(refname:strip=2)%00%(creatordate:unix)%00%(contents:body)%00"
    values = git.git("for-each-ref", fields, *refs).output.decode(errors="replace").split("\0")
    found = []
    for name, seconds, message in zip(values[::3], values[1::3], values[2::3], strict=False):
        if name.strip() == newest and seconds.isdecimal() and len(seconds) < 12:
            notes.released = datetime.fromtimestamp(int(seconds), UTC).date()
        if version := untold.get(name.strip()):
            found.append(ReleaseNotes(version, _TRAILER.sub("", message)))
    _add(notes, found)
