"""Says which doubts a person has settled by naming the old version with `--from`."""

import re

from bot.core.regexes import lazy_regex
from bot.search import doubts, lists
from bot.search.ownership import Claim
from bot.search.places import Place
from bot.search.spellings import numbers

_TAKES_A_SERIES = lazy_regex(
    r"""(?<![\w-])(?:python|golang|node|rust|ruby):$|^(?:go |toolchain go)$"""
    r"""|\w== ?$|[a-z]-version["']?: *["']?$"""
)


def is_settled_by_from(place: Place, new: str) -> bool:
    if not place.is_listed:
        return False
    if place.doubt == doubts.IN_SERIES:
        return _can_hold(place, new)
    if place.doubt == doubts.ONE_OF_SEVERAL:
        is_own = place.claim >= Claim.BLOCK and place.is_setting
        return is_own and lists.gives_way(place.items, place.old, new)
    return _would_exclude(place)


def _can_hold(place: Place, new: str) -> bool:
    """Installers and languages' own images take a series such as `3.10`. A download needs a release."""
    before = place.line_text.partition(place.old)[0]
    return bool(numbers(new)[2:] or _TAKES_A_SERIES.search(before))


def _would_exclude(place: Place) -> bool:
    """Whether it is a range that admits the old version, and that would keep the new one out."""
    if place.doubt == doubts.EXCLUDED:
        is_bare = re.search(rf"""["']>= *{re.escape(place.old)}""", place.line_text)  # the name is above
        return place.claim is Claim.DIRECT or bool(is_bare and place.claim >= Claim.NEAR)
    is_at_most = re.search(rf"<= *{re.escape(place.old)}", place.line_text)
    is_own = place.claim is Claim.DIRECT and place.is_setting
    return place.doubt == doubts.UPPER_BOUND and is_own and bool(is_at_most)
