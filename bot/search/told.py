"""Says which doubts a person has settled by naming the old version with `--from`."""

import re

from bot.core.regexes import lazy_regex
from bot.search import doubts
from bot.search.ownership import Claim
from bot.search.places import Place
from bot.search.spellings import numbers, versions_in
from bot.versions import ordering

_TAKES_A_SERIES = lazy_regex(
    r"""(?<![\w-])(?:python|golang|node|rust|ruby):$|^go $|\w== ?$|[a-z]-version["']?: *["']?$"""
)


def is_settled_by_from(place: Place, new: str) -> bool:
    if not place.is_listed:
        return False
    if place.doubt == doubts.IN_SERIES:
        return _can_hold(place, new)
    if place.doubt == doubts.ONE_OF_SEVERAL:
        return place.claim >= Claim.BLOCK and place.is_setting and _gives_way(place, new)
    return _would_exclude(place)


def _can_hold(place: Place, new: str) -> bool:
    """Installers and languages' own images take a series such as `3.10`. A download needs a release."""
    before = place.line_text.partition(place.old)[0]
    return bool(numbers(new)[2:] or _TAKES_A_SERIES.search(before))


def _gives_way(place: Place, new: str) -> bool:
    """Whether the new version takes this one's place in a list. A list of every series would gain one.

    It does where the list has one version for each major, or where a gap sets its oldest or newest apart.
    """
    listed = [numbers(each[0]) for each in versions_in(place.line_text) if "." in each[0]]
    old = numbers(place.old)
    if not (old[1:] and listed[1:]) or new in place.line_text or not ordering.is_lower(place.old, new):
        return False
    if old[0] == numbers(new)[0] and len({each[0] for each in listed}) == len(listed):
        return True
    if listed[0] == old:
        return all(ordering.is_lower(new, ".".join(each)) for each in listed[1:])
    return listed[-1] == old and listed[-2][:2] != [old[0], str(int(old[1]) - 1)]


def _would_exclude(place: Place) -> bool:
    """Whether it is a range that admits the old version, and that would keep the new one out."""
    if place.doubt == doubts.EXCLUDED:
        is_bare = re.search(rf"""["']>= *{re.escape(place.old)}""", place.line_text)  # the name is above
        return place.claim is Claim.DIRECT or bool(is_bare and place.claim >= Claim.NEAR)
    is_at_most = re.search(rf"<= *{re.escape(place.old)}", place.line_text)
    is_own = place.claim is Claim.DIRECT and place.is_setting
    return place.doubt == doubts.UPPER_BOUND and is_own and bool(is_at_most)
