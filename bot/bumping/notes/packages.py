"""Reads a package's notes from the repository that its metadata names."""

from urllib.parse import quote

from bot.bumping.notes import reading
from bot.bumping.notes.records import UpstreamNotes
from bot.bumping.notes.rules.repositories import repository_among, short_name, tags_of
from bot.context import Context
from bot.core.cleanup import scratch_folder
from bot.git import Mirror
from bot.git.remote import Remote
from bot.sources.base import Release, Source

_GIT_SECONDS = 60


class _AnonymousRemote(Remote):
    """A stranger chose the address, so git gets no login for it, and can read only what is public."""

    def settings(self) -> dict[str, str]:
        return {**super().settings(), "credential.helper": ""}


def read_package(ctx: Context, source: Source, old: str, new: Release, notes: UpstreamNotes) -> None:
    if not notes.versions or not (url := repository_among(source.project_links(new))):
        return
    remote = _AnonymousRemote(url, time_limit=_GIT_SECONDS)
    names = (ref.removeprefix("refs/tags/") for ref in remote.list_refs("--tags"))
    tags = tags_of({old, new.version, *notes.versions}, names, source.name)
    notes.web_url = url
    if old in tags and new.version in tags:
        notes.compare_url = f"{url}/compare/{quote(tags[old])}...{quote(tags[new.version])}"
    in_range = {version: tags[version] for version in notes.versions if version in tags}
    reading.from_github(ctx, remote, in_range, notes)
    if not reading.lacking(notes):
        return
    newest = tags.get(notes.versions[0])
    with scratch_folder() as folder:  # one commit's trees, and no history
        mirror = Mirror(folder, remote)
        ref = f"refs/tags/{newest}" if newest else "HEAD"
        mirror.git("fetch", "--quiet", "--no-tags", "--depth=1", "--filter=blob:none", "origin", ref)
        if commit := mirror.resolve("FETCH_HEAD"):
            reading.from_changelog(mirror, commit, short_name(source.name), notes)
