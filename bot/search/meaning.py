"""Works out which old version a person means who named only the new one."""

from collections.abc import Callable, Collection, Sequence
from itertools import takewhile

from bot.search import files
from bot.search.doubts import BESIDE_COMMIT, IN_LIST
from bot.search.ownership import Claim
from bot.search.places import Place
from bot.search.spellings import is_commit, is_distinctive, numbers
from bot.versions import ordering


def candidates(named: Sequence[Place], new: str) -> dict[str, list[Place]]:
    """The versions that could be meant, with their places. More than one is a question."""
    usable = [place for place in named if place.doubt in (None, *IN_LIST, BESIDE_COMMIT)]
    usable = [place for place in usable if _is_elsewhere(place, new) and _is_comparable(place.old, new)]
    likely = [place for place in usable if place.claim >= Claim.BLOCK or is_distinctive(place.old)]
    tests: list[Callable[[Place], bool]] = [
        lambda place: not place.is_remark,
        lambda place: not files.is_program(place.path) and place.generator is None,
        lambda place: place.claim >= Claim.BLOCK,
        lambda place: ordering.is_lower(place.old, new),
        lambda place: place.claim is Claim.DIRECT,
    ]
    for is_better in tests:
        likely = list(filter(is_better, likely)) or likely
    if len({place.old for place in likely}) == 1 and not is_commit(new):
        # A weaker place is still a rival if its version is nearer to the new one.
        old = likely[0].old
        likely += [
            place
            for place in usable
            if not place.is_remark and len(numbers(place.old)) == len(numbers(old))
            if ordering.is_lower(old, place.old) and ordering.is_lower(place.old, new)
        ]
    # So is one in the new version's own series, unless a likely one there is nearer.
    own = {place.old for place in likely if shared_numbers(place.old, new) > 1}
    likely += [
        place
        for place in usable
        if not place.is_remark and shared_numbers(place.old, new) > 1
        if all(ordering.is_lower(old, place.old) and ordering.is_lower(place.old, new) for old in own)
    ]
    likely = list(dict.fromkeys(likely))
    by_version: dict[str, list[Place]] = {}
    # `2.1` beside `2.1.3` is its series, and no rival. A search for `2.1` finds `2.1.0` too.
    for place in sorted(
        likely, key=lambda place: (-len(numbers(place.old.removesuffix(".0"))), len(place.old))
    ):
        same = (each for each in by_version if _is_series_of(place.old, each) or place.old == f"{each}.0")
        by_version.setdefault(next(same, place.old), []).append(place)
    return _own_series(by_version, new) or {
        each: by_version[each] for each in sorted(by_version, key=ordering.order)
    }


def shared_numbers(one: str, other: str) -> int:
    """How many leading numbers two versions have in common."""
    pairs = zip(numbers(one), numbers(other), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def predecessor(versions: Collection[str], new: str) -> str | None:
    """The lower version of the new one's series that shares more leading numbers with it than any other."""
    shared = {each: shared_numbers(each, new) for each in versions if not _is_series_of(each, new)}
    most = max(shared.values(), default=0)
    nearest = [each for each in shared if shared[each] == most]
    return nearest[0] if most > 1 and len(nearest) == 1 and ordering.is_lower(nearest[0], new) else None


def _is_comparable(old: str, new: str) -> bool:
    """Whether two numbers could be versions of one thing. A paper's `1909.08053` precedes no `0.8.0`."""
    firsts = [len(each[0]) for each in (numbers(old), numbers(new)) if each]
    return max(firsts, default=0) - min(firsts, default=0) < 3 and old not in ("127.0.0.1", "0.0.0.0")


def _own_series(by_version: dict[str, list[Place]], new: str) -> dict[str, list[Place]]:
    """The version in the new one's series, where files keep several series side by side."""
    series = numbers(new)[:-1]
    own = {old: found for old, found in by_version.items() if series[1:] and numbers(old)[:-1] == series}
    paths = {place.path for found in own.values() for place in found}
    is_table = all(place.path in paths for found in by_version.values() for place in found)
    return own if is_table else {}


def _is_series_of(series: str, version: str) -> bool:
    return f"{version}.".startswith(f"{series}.")


def _is_elsewhere(place: Place, new: str) -> bool:
    """Whether a place is at neither the new version nor its series. In `name==1.2`, that is a release."""
    is_exact = f"=={place.old}" in place.line_text and f"{place.old}.*" not in place.line_text
    return place.old != new and (is_exact or not _is_series_of(place.old, new))


def rivals(named: Sequence[Place], found: Sequence[Place], new: str) -> list[Place]:
    """The places at neither the old version nor the new one. A weak one counts only in a file that moves."""
    taken = {place.address for place in found}
    moving = {place.path for place in found if not place.doubt}
    longer = tuple({f"{place.old}." for place in found if not place.doubt})  # with a build number
    return [
        place
        for place in named
        if place.address not in taken and _is_elsewhere(place, new)
        if place.claim >= Claim.BLOCK
        or (is_distinctive(place.old) and (place.path in moving or place.old.startswith(longer)))
    ]
