"""Finds the places that hold a dependency's old version, and says which are sure."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from posixpath import basename

from bot.pins.document import Document
from bot.search import doubts, files, lists
from bot.search.code_names import code_names
from bot.search.guesses import guessed
from bot.search.in_file import places_in
from bot.search.names import Name, words
from bot.search.ownership import Claim
from bot.search.places import UNNAMED, Place
from bot.search.spellings import is_commit, spellings
from bot.search.told import is_settled_by_from

_FEW_WORDS = 5  # with the version's numbers; a line such as `rev: v1.2.3` may be anything's
_YIELD_TO_PRECEDENT = (UNNAMED, files.IN_TEST, files.OLDEST, *doubts.ABOUT_MEANING)

# Takes the unsure places and the paths that move. Gives the earlier bump that moved each place, if any did.
History = Callable[[Sequence[Place], Collection[str]], Mapping[Place, str]]


def places_of(
    texts: Sequence[Document],
    name: Name,
    old: str,
    new: str,
    *,
    with_guesses: bool = True,
    is_told: bool = False,
    edited: Collection[str] = (),
    history: History | None = None,
) -> list[Place]:
    """Lists the places that hold `old` and may be this dependency's.

    `with_guesses` takes the likely places too, as `guesses` has them.
    `is_told` says that a person named `old`, which settles some ranges, lists and series.
    `edited` is the paths that the pins have changed.
    """
    ways = [*spellings(old, new), *code_names(name, old, new)]
    found = [place for each in texts for place in places_in(each, name, ways, each.path in edited)]
    if is_told:
        found = [replace(each, doubt=None) if is_settled_by_from(each, new) else each for each in found]
    if with_guesses:
        found = guessed(found, texts, name, old, new, edited)
    if history:
        found = _with_precedents(found, name, new, edited, history)
    found = [place for place in found if place.is_listed or place.precedent]
    return with_generated_held_back(found, edited)


def _with_precedents(
    found: list[Place], name: Name, new: str, edited: Collection[str], history: History
) -> list[Place]:
    """Takes the places that the last bump moved."""
    unsure = [
        place
        for place in found
        if place.doubt in _YIELD_TO_PRECEDENT
        if place.claim > Claim.FOREIGN or name.is_literally_in(place.line_text)
        if not lists.leaves_gap(place.items, place.old, new)
    ]
    moving = {*edited, *(place.path for place in found if not place.doubt)}
    earlier = dict(history(unsure, moving)) if unsure else {}
    # A line that was copied to another file since goes with the original.
    copied = {(place.line_text, place.doubt): commit for place, commit in earlier.items()}
    for place in unsure:
        if len(words(place.line_text)) > _FEW_WORDS and (
            commit := copied.get((place.line_text, place.doubt))
        ):
            earlier.setdefault(place, commit)
    return [replace(each, doubt=None, precedent=earlier[each]) if each in earlier else each for each in found]


def following_commits(found: list[Place]) -> list[Place]:
    """Lets a version move with the commit that stands on its line."""
    moving = {place.address for place in found if is_commit(place.old) and not place.doubt}
    return [
        replace(place, doubt=None)
        if place.doubt == doubts.BESIDE_COMMIT and place.address in moving
        else place
        for place in found
    ]


def with_generated_held_back(found: list[Place], edited: Collection[str] = ()) -> list[Place]:
    """Lets a generated file move only with a file that it is made from, or the next run would undo it."""
    moving = {basename(place.path) for place in found if not place.doubt and place.generator is None}
    moving |= set(map(basename, edited))
    return [
        replace(place, doubt=place.doubt or "generated")
        if place.generator is not None and moving.isdisjoint(place.made_from)
        else place
        for place in found
    ]
