"""Works out what a git dependency's pins follow: each its own series of tags, or a submodule's branch."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bot.context import Project
from bot.core.errors import Failed
from bot.dependencies import bare_commits
from bot.dependencies.gitmodules import declared_branches
from bot.dependencies.pinned import Pinned
from bot.pins import Match, Pin
from bot.sources.git import GitSource
from bot.versions import shapes


def narrowed(pinned: Pinned, keeps: Callable[[Pin, Match], bool]) -> Pinned:
    """The dependency with only some of its matches."""
    places = (replace(p, matches=[m for m in p.matches if keeps(p.pin, m)]) for p in pinned.places)
    return replace(pinned, places=[place for place in places if place.matches])


def series_of(pinned: Pinned) -> list[Pinned]:
    """Splits a dependency by tag prefix, since `save/v1.0` and `load/v2.0` are no versions of one thing.

    The source's own series comes first. Upstream is asked only about a prefix that is not the source's.
    """
    upstream = pinned.upstream
    if upstream is None or upstream.branch:
        return [pinned]
    matches = [(place.pin, match) for place in pinned.places for match in place.matches]
    is_uniform = len({_prefix(match) for _, match in matches}) == 1

    def template(pin: Pin, match: Match) -> str | None:
        prefix = _prefix(match) if is_uniform or pin.kind == "action" or "tag" in match.fields else None
        if prefix is not None and shapes.are_separate_series(prefix, upstream.tag_prefix):
            with suppress(Failed):
                if upstream.following(tag=prefix + "{version}").releases():
                    return prefix + "{version}"
        return None

    def series(tag: str | None) -> Pinned:
        own = narrowed(pinned, lambda pin, match: template(pin, match) == tag)
        return replace(own, upstream=upstream.following(tag=tag)) if tag else own

    templates = {template(pin, match) for pin, match in matches}
    return list(map(series, sorted(templates, key=lambda tag: tag or ""))) if any(templates) else [pinned]


def series_for(pinned: Pinned, tag: str | None) -> Pinned:
    """The series that a tag belongs to; or else the first."""
    every = series_of(pinned)
    fitting = (
        each for each in reversed(every) if tag and each.upstream and each.upstream.version_of_tag(tag)
    )
    return next(fitting, every[0])


def _prefix(match: Match) -> str | None:
    return shapes.tag_prefix(match.fields.get("tag") or last_word(match.text))


def last_word(text: str) -> str:
    """A pin's text; or the tag in its comment."""
    return re.split(r"[\s#=@(]", text)[-1]


def followed(project: Project, base: str, pinned: Pinned) -> list[Pinned]:
    """The dependency's series, each with the source that its next version comes from.

    What `.gitmodules` declares on this branch goes before the source's own `branch`.
    """
    upstream = pinned.upstream
    if upstream is None:
        return [pinned]
    for name in declared_refs(project, base, pinned):
        if upstream.has_branch(name):
            if upstream.branch or (name == base and not _is_on_release(pinned, upstream)):
                return [replace(pinned, upstream=upstream.following(branch=name))]
        elif upstream.branch and upstream.has_tag(name):
            prefix = shapes.tag_prefix(name)
            tag = None if prefix in (None, "", "v") else f"{prefix}{{version}}"
            return [replace(pinned, upstream=upstream.following(tag=tag))]
    return series_of(replace(pinned, upstream=bare_commits.source_for(pinned, upstream)))


def declared_refs(project: Project, base: str, pinned: Pinned) -> list[str]:
    """The branches or tags that `.gitmodules` declares for the dependency's submodules."""
    paths = [place.path for place in pinned.places if place.pin.kind == "submodule"]
    declared = declared_branches(project, project.tip(base)) if paths else {}
    names = (declared[path].name for path in paths if path in declared)
    return [base if name == "." else name for name in names]


def _is_on_release(pinned: Pinned, upstream: GitSource) -> bool:
    written = [pinned.written(match) for place in pinned.places for match in place.matches]
    return any(value.version or (value.sha and upstream.release_at(value.sha)) for value in written)
