"""What changed upstream between two pins. It is only there to be read, so no failure here stops a bump."""

from contextlib import suppress

from bot.bumping.messages import UpstreamNotes
from bot.context import Context, HostedContext
from bot.core.errors import RelbotError
from bot.dependencies.pinned import Pinned
from bot.sources.git import GitSource
from bot.versions.values import Value


def upstream_notes(ctx: Context, pinned: Pinned, old: Value, new: Value) -> UpstreamNotes:
    notes = UpstreamNotes(pinned.name, old, new)
    if ctx.sources.is_offline:
        return notes
    try:
        if pinned.upstream:
            _from_git(ctx, pinned.upstream, notes)
        elif pinned.dependency.source and new.version:
            source = ctx.sources.get(pinned.dependency.source)
            release = source.find(new.version)
            notes.release_url = source.link(release) if release else None
    except RelbotError as error:
        notes.failure = str(error)
    return notes


def upstream_ref(upstream: GitSource, value: Value) -> str | None:
    """The tag or commit that a pinned value stands for. The commit goes first: a tag may have moved."""
    if value.sha:
        return value.tag if value.tag and upstream.commit(value.tag) == value.sha else value.sha
    if value.tag:
        return value.tag
    release = upstream.find(value.version) if value.version else None
    return release.tag if release else None


def _from_git(ctx: Context, upstream: GitSource, notes: UpstreamNotes) -> None:
    old, new = upstream_ref(upstream, notes.old), upstream_ref(upstream, notes.new)
    if notes.new.tag:
        with suppress(RelbotError):
            notes.release_notes = _release_notes(ctx, upstream, notes.new.tag)
        release = upstream.find(notes.new.tag)
        notes.release_url = upstream.link(release) if release else None
    if old and new:
        notes.compare_url = upstream.compare_link(old, new)
        comparison = upstream.compare(old, new)
        notes.diffstat = comparison.diffstat
        notes.commits = [
            (commit.sha, commit.subject) for commit in comparison.commits if len(commit.parents) < 2
        ]


def _release_notes(ctx: Context, upstream: GitSource, tag: str) -> str | None:
    """Fetches a tag's notes from the upstream's release, if it is on our server; else from the tag's own
    message.
    """
    if isinstance(ctx, HostedContext) and upstream.web_url:
        server = ctx.forge.info().url.rsplit("/", 2)[0] + "/"
        url = (
            upstream.web_url
            if upstream.web_url.startswith(server)
            else upstream.upstream.remote.rewritten_url()
        )
        if url.startswith(server):
            repo = url.removeprefix(server).rstrip("/").removesuffix(".git")
            if notes := ctx.forge.release_notes(repo, tag):
                return notes
    return upstream.tag_message(tag)
