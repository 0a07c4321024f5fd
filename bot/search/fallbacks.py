"""Chooses the likeliest places where none is sure. The person has said that the version is there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.pins.document import Document
from bot.search import doubts, files, old_version, places
from bot.search.in_file import is_in_relative
from bot.search.names import LooseName, Name, speaks_of_image
from bot.search.ownership import Claim
from bot.search.places import UNNAMED, Place
from bot.search.spellings import is_distinctive

_FEW = 2  # files, or different words before the version


def has_sure(found: Sequence[Place]) -> bool:
    return any(not place.doubt and not place.is_remark for place in found)


def with_fallback(
    found: list[Place], texts: Sequence[Document], name: Name, old: str, new: str
) -> list[Place]:
    """Takes the best kind of doubtful place that there is, unless some script or setting is sure."""
    if any(not place.doubt and place.is_setting for place in found):
        return found
    taken = next(filter(None, _by_likelihood(found, texts, name, old, new)), [])
    starts = {(place.path, place.splice.start) for place in taken}
    rest = [place for place in found if (place.path, place.splice.start) not in starts]
    taken = [replace(place, doubt=None, is_fallback=True) for place in taken]
    return old_version.with_generated_held_back([*rest, *taken])


def _by_likelihood(
    found: list[Place], texts: Sequence[Document], name: Name, old: str, new: str
) -> Iterator[list[Place]]:
    yield _upper_bounds(found, name)
    yield _if_few([place for place in found if _is_weakly_named(place, name)])
    if has_sure(found):  # in source code, which is better than what follows
        return
    yield _if_few([place for place in found if _is_only_misplaced(place)])
    bounds = (place for place in found if place.doubt in (UNNAMED, doubts.EXCLUDED) and not place.is_remark)
    yield _if_few([place for place in bounds if is_in_relative(name, place)])
    if _may_be_loose(texts, name, new):
        loose = old_version.places_of(texts, LooseName(name.typed), old, new)
        sure = [place for place in loose if not place.doubt and place.claim >= Claim.BLOCK]
        yield sure if has_sure(sure) else _upper_bounds(loose, name)
    if speaks_of_image(name.typed):
        yield [place for place in found if place.doubt == UNNAMED and place.line_text.startswith("FROM ")]
    if sum(map(str.isdigit, old)) > (3 if old.count(".") > 1 else 4):  # too long to be anything else's
        unnamed = [place for place in found if place.doubt == UNNAMED]
        yield _if_few([place for place in unnamed if place.claim >= Claim.NONE])
        variables = [place for place in unnamed if place.claim is Claim.OTHER_VARIABLE and place.is_setting]
        yield variables if len(set(map(_word_before, variables))) == 1 else []


def _upper_bounds(found: list[Place], name: Name) -> list[Place]:
    """The dependency's own bounds, with those of its flavours and their copies in remarks."""
    bounds = [place for place in found if place.doubt == doubts.UPPER_BOUND]
    if not any(place.claim is Claim.DIRECT and not place.is_remark for place in bounds):
        return [place for place in bounds if place.claim is Claim.BLOCK and place.is_setting]
    return [
        place
        for place in bounds
        if place.claim is Claim.DIRECT or name.is_in(place.line_text.partition(">")[0])
    ]


def _if_few(found: list[Place]) -> list[Place]:
    fewest = min(len({each.path for each in found}), len(set(map(_word_before, found))))
    return found if fewest <= _FEW else []


def _word_before(place: Place) -> str:
    before = place.line_text.partition(place.old)[0].removesuffix("v")
    return "".join(re.findall(r"[A-Za-z][\w.-]*", before[-80:])[-1:]).lower()


def _is_weakly_named(place: Place, name: Name) -> bool:
    if place.doubt not in (UNNAMED, doubts.EQUALITY):
        return False
    if is_distinctive(place.old):
        return place.claim >= Claim.IN_FILE
    is_version = (
        "." in place.old
        or place.claim >= Claim.BLOCK
        or re.search(f"(?:[v@]|[a-z]-){re.escape(place.old)}", place.line_text)
    )
    return bool(is_version) and place.is_setting and place.claim >= Claim.NEAR and name.is_in(place.line_text)


def _is_only_misplaced(place: Place) -> bool:
    """Whether it is the dependency's, but in source code, a list or a file of oldest versions."""
    is_own = place.claim >= (Claim.NEAR if is_distinctive(place.old) else Claim.DIRECT)
    doubted: tuple[str, ...] = (doubts.IN_SOURCE, files.OLDEST, doubts.TARGET)
    doubted += (*doubts.IN_LIST, files.IN_TEST) if is_distinctive(place.old) else ()
    return is_own and not place.is_remark and place.doubt in doubted


def _may_be_loose(texts: Sequence[Document], name: Name, new: str) -> bool:
    """A name that has an owner, or a version of its own somewhere, is meant as it is spelt."""
    if "/" in name.typed:
        return False
    named = places.named_versions(texts, name, new)
    return not any(each.claim is Claim.DIRECT and each.is_setting for each in named)
