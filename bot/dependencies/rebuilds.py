"""Finds a newer build of a pinned version: an image tag's new digest, or a later revision in its suffix."""

from dataclasses import replace

from bot.context import Project
from bot.dependencies.availability import checksum_releases
from bot.dependencies.pinned import Pinned
from bot.dependencies.spelling import spelling
from bot.versions.shapes import split_revision
from bot.versions.values import Value


def rebuild_of(project: Project, pinned: Pinned, variant: str) -> Value | None:
    """The pinned version with its newer build, if it has one."""
    values = [] if pinned.upstream else pinned.values(variant)
    if len(values) != 1:
        return None
    for place in pinned.places_of(variant):
        for match in place.matches:
            has_revision = "revision" in match.template.any_revision.placeholders
            if not (has_revision or "digest" in match.fields):
                continue
            spelt = spelling(project, pinned, variant, place.pin, match, values[0])
            if has_revision and (split_revision(spelt.text)[1] or 0) > (split_revision(match.text)[1] or 0):
                return replace(values[0], build=spelt.text)
            for source, release in checksum_releases(project, pinned, variant, spelt):
                digest = source.digest(release)
                if digest and not digest.endswith(match.fields.get("digest", "")):
                    return replace(values[0], build=digest)
    return None
