"""Learns from an upstream's refs what a commit pin should follow: its tags, or a branch."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from bot.core.errors import Failed
from bot.git.remote import Remote
from bot.pins import shapes
from bot.pins.mentions import Mention
from bot.versions import ordering

_SECONDS = 8.0
_AT_ONCE = 32
_TAGS, _HEADS = "refs/tags/", "refs/heads/"


def with_upstream_facts(mentions: list[Mention], work_tree: Path | None, offline: bool) -> list[Mention]:
    """Adds what upstreams' refs say to the mentions of commits.

    Where an upstream is out of reach, a submodule's own checkout may still know its tags.
    """
    open_questions = [each for each in mentions if each.commit and each.upstream]

    def listing(url: str) -> dict[str, str] | None:
        # These URLs are a repository's word, so none may start ssh or a remote helper.
        is_local = url.startswith(("/", "file://"))
        if not is_local and (offline or not url.startswith(("https://", "http://"))):
            return None
        try:
            return Remote(url, time_limit=_SECONDS).list_refs(patterns=("HEAD", f"{_TAGS}*", f"{_HEADS}*"))
        except Failed:
            return None

    urls = list({each.upstream.location for each in open_questions if each.upstream})
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        listings = dict(zip(urls, pool.map(listing, urls), strict=True))

    def settle(mention: Mention) -> Mention:
        if not (mention.commit and mention.upstream):
            return mention
        refs = listings[mention.upstream.location]
        if refs is None and work_tree and (work_tree / mention.location.path / ".git").exists():
            local = listing(str(work_tree / mention.location.path)) or {}
            refs = {ref: sha for ref, sha in local.items() if ref.startswith(_TAGS)} or None
        if refs is not None:
            return settled(mention, refs)
        cause = "was not asked" if offline else "could not be reached"
        assumed = (
            "the branch is from .gitmodules" if mention.upstream.branch else "tags like v1.2.3 are assumed"
        )
        return replace(mention, note=f"The upstream {cause}, so {assumed}. See `tag` and `branch` above.")

    return list(map(settle, mentions))


def settled(mention: Mention, refs: Mapping[str, str]) -> Mention:
    """Decides what a pinned commit follows.

    A commit on a release follows releases. Any other follows its declared branch, if it has one.
    """
    upstream = mention.upstream
    assert upstream
    tags = {ref.removeprefix(_TAGS): sha for ref, sha in refs.items() if ref.startswith(_TAGS)}
    here = filter(None, (shapes.shape_of(tag) for tag, sha in tags.items() if sha == mention.commit))
    if shape := max(here, key=lambda each: ordering.order(each.version), default=None):
        return replace(
            mention,
            upstream=replace(upstream, tag=shape.source_template, branch=None),
            version=shape.version,
        )
    heads = {ref.removeprefix(_HEADS): sha for ref, sha in refs.items() if ref.startswith(_HEADS)}
    if upstream.branch and (upstream.branch in heads or not heads):
        return mention
    defaults = [
        name for name in ("main", "master", *heads) if name in heads and heads[name] == refs.get("HEAD")
    ]
    usual = shapes.usual_shape(tags)
    if usual and (mention.places[0].kind == "submodule" or not defaults):
        note = "Its commit is on no release tag. To follow a branch instead, give the source `branch: NAME`."
        return replace(mention, upstream=replace(upstream, tag=usual.source_template, branch=None), note=note)
    if defaults:
        return replace(mention, upstream=replace(upstream, branch=defaults[0]))
    return replace(mention, note="The upstream has no release tags. Give the source `branch: NAME`.")
