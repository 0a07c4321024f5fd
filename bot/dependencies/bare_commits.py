"""Decides what a discovered commit follows where no file says: tags of some shape, or a branch."""

from bot.dependencies.pinned import Pinned
from bot.pins import shapes
from bot.sources.git import GitSource

_TAGS = "refs/tags/"
_MAINLINES = ("main", "master", "trunk", "develop")


def source_for(pinned: Pinned, upstream: GitSource) -> GitSource:
    """A commit on a release follows releases, and so does a submodule. Any other follows the main branch."""
    source = pinned.dependency.source
    values = [pinned.written(match) for place in pinned.places for match in place.matches]
    is_found = all(place.pin.is_discovered for place in pinned.places)
    if not (source and values and is_found) or source.tag or source.branch or any(v.version for v in values):
        return upstream
    refs = upstream.upstream.refs()
    tags = {ref.removeprefix(_TAGS): sha for ref, sha in refs.items() if ref.startswith(_TAGS)}
    commits = {value.sha for value in values}
    shape = shapes.usual_shape(tag for tag, sha in tags.items() if sha in commits)
    branch = next(filter(upstream.has_branch, _MAINLINES), None)
    if not branch or any(place.pin.kind == "submodule" for place in pinned.places):
        shape = shape or shapes.usual_shape(tags)
    if shape:
        return upstream.following(tag=shape.source_template) if shape.source_template else upstream
    return upstream.following(branch=branch) if branch else upstream
