"""Works out which old version a person means who named only the new one."""

from collections.abc import Sequence

from bot.search.places import Place
from bot.search.spellings import numbers
from bot.versions import ordering


def candidates(named: Sequence[Place], new: str) -> dict[str, list[Place]]:
    """The versions that could be meant, with their places. More than one is a question."""
    sure = [place for place in named if not place.doubt or place.doubt == "one of several versions"]
    live = [place for place in sure if not place.is_remark] or sure
    by_version: dict[str, list[Place]] = {}
    for place in live:
        if (place.old != new and not f"{new}.".startswith(f"{place.old}.")) or _is_whole(place, new):
            by_version.setdefault(place.old, []).append(place)
    wanted = numbers(new)
    # `2.1` beside `2.1.3` is its series, and no rival.
    versions = [
        each
        for each in by_version
        if not any(other.startswith(f"{each}.") for other in by_version) or len(numbers(each)) == len(wanted)
    ]
    same_series = [each for each in versions if wanted[2:] and numbers(each)[:2] == wanted[:2]]
    return {each: by_version[each] for each in sorted(same_series or versions, key=ordering.order)}


def _is_whole(place: Place, new: str) -> bool:
    """Whether `1.2` is a release that `1.2.1` follows, as in `name==1.2`, rather than its series."""
    return (
        place.old != new and f"=={place.old}" in place.line_text and f"{place.old}.*" not in place.line_text
    )


def rivals(named: Sequence[Place], found: Sequence[Place], new: str) -> list[Place]:
    """The places at neither the old version nor the new one."""
    taken = {(place.path, place.splice.start) for place in found}
    return [
        place
        for place in named
        if (place.path, place.splice.start) not in taken and not f"{new}.".startswith(f"{place.old}.")
    ]
