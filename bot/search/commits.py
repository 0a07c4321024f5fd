"""Finds the commit that stands for a dependency's old version."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.search import meaning, old_version, places
from bot.search.doubts import BESIDE_COMMIT
from bot.search.names import Name, words
from bot.search.ownership import Claim
from bot.search.places import Place

_SHORT = lazy_regex(
    r"""(?i)\W*+(?:\w++ )?(?P<key>\w*?(?:commit|sha|rev))\b[ "':=<?-]++(?P<commit>[0-9a-f]{7,16})["',]*+$"""
)


def own_commits(
    texts: Sequence[Document], name: Name, versions: Sequence[tuple[str, str]], new_commit: str
) -> list[str]:
    """The commits beside an old version, or in the dependency's own file. `versions` pairs old with new."""
    found = [place for old, new in versions for place in old_version.places_of(texts, name, old, new)]
    found = [place for place in found if place.doubt in (None, BESIDE_COMMIT)]

    def is_own(commit: Place) -> bool:
        near = [each for each in found if each.path == commit.path and abs(each.line - commit.line) <= 1]
        is_beside = any(
            commit.claim >= Claim.BLOCK or f"{each.old}@{commit.old}" in each.line_text
            for each in near
            if each.claim >= Claim.BLOCK
        )
        return is_beside or name.is_all_of(PurePosixPath(commit.path).stem)

    named = meaning.candidates(places.named_versions(texts, name, new_commit), new_commit)
    return [sha for sha, at in named.items() if any(map(is_own, at))] or _short_ones(texts, name, found)


def _short_ones(texts: Sequence[Document], name: Name, versions: Sequence[Place]) -> list[str]:
    """Those on the line after a version, under a key that names nothing else than that line does."""
    by_path = {each.path: each for each in texts}
    found = set()
    for version in versions:
        below = "".join(by_path[version.path].lines[version.line : version.line + 1]).strip()
        short = _SHORT.match(below[:200])
        if short and set(words(version.line_text)).issuperset(name.others(words(short["key"]))):
            found.add(short["commit"].lower())
    return sorted(found)
