"""Takes doubtful places that the sure ones make likely. Only for a bump that a person will read."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from posixpath import basename

from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.search import doubts, files
from bot.search.in_file import is_in_relative
from bot.search.names import Abbreviation, Name
from bot.search.ownership import Claim, claim
from bot.search.places import LONGEST_LINE, MOST_PER_FILE, UNNAMED, Place, claim_on
from bot.search.spellings import is_distinctive, is_long, is_release_train

_USE = lazy_regex(r"(?<=[-:=/@_v])\$[{(]?+(?:\{ *+env\.)?+(\w++)")
_SETS = lazy_regex(r"""(?<!\w)([A-Za-z]\w++)(?: *+[:?]?=|:? ) *+["']?v?$""")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")


def guessed(
    found: list[Place], texts: Sequence[Document], name: Name, old: str, new: str, edited: Collection[str]
) -> list[Place]:
    """All these places, with no doubt left on the likely ones. `edited` is the paths that pins changed."""
    by_path = {each.path: each for each in texts}
    found = _with_used_variables(found, by_path, name)
    found = _with_abbreviated(found, by_path, name)
    found = _with_unclaimed(found, name) if is_long(old) else found
    found = _taking(found, _is_on_release_train) if is_release_train(old, new) else found
    if _raises_minimum(found, [each for each in texts if each.path in edited], name, new):
        found = _taking(found, _is_own_check)
    return _with_own_tests(found, name) if is_distinctive(old) else found


def _taking(found: list[Place], is_likely: Callable[[Place], object]) -> list[Place]:
    return [replace(each, doubt=None, is_listed=True) if is_likely(each) else each for each in found]


def _is_unnamed(place: Place) -> bool:
    return place.doubt == UNNAMED and place.is_listed


def _with_used_variables(found: list[Place], by_path: Mapping[str, Document], name: Name) -> list[Place]:
    """Takes a variable that its file uses as this dependency's version, as `FROM NAME:${BASE_TAG}` does."""

    @cache
    def own_variables(path: str) -> set[str]:
        lines = by_path[path].lines
        named = (row for row, line in enumerate(lines) if "$" in line and name.is_in(line[:LONGEST_LINE]))
        uses = ((row, use) for row in named for use in _USE.finditer(lines[row], endpos=LONGEST_LINE))
        return {
            use[1]
            for row, use in islice(uses, MOST_PER_FILE)
            if claim(name, path, lines, row, *use.span()) is Claim.DIRECT
        }

    def is_own(place: Place) -> bool:
        if place.doubt != UNNAMED or not place.is_setting:
            return False
        variable = _SETS.search(place.line_text.partition(place.old)[0][-100:])
        return bool(variable and variable[1] in own_variables(place.path))

    return _taking(found, is_own)


def _with_abbreviated(found: list[Place], by_path: Mapping[str, Document], name: Name) -> list[Place]:
    """Takes a distinctive version that stands by a shorter or longer form of the name."""
    other = Abbreviation(name.typed)

    def is_own(place: Place) -> bool:
        is_possible = _is_unnamed(place) and place.is_setting and is_distinctive(place.old)
        return is_possible and claim_on(other, by_path[place.path], place) >= Claim.NEAR

    return _taking(found, is_own)


def _with_unclaimed(found: list[Place], name: Name) -> list[Place]:
    """Takes a long version that no name claims, if it is sure elsewhere or is in only one file."""
    listed = [place for place in found if place.is_listed]
    if all(place.doubt for place in listed) and len({place.path for place in listed}) > 1:
        return found

    def is_unclaimed(place: Place) -> bool:
        is_read = place.is_setting or f"VERSION={place.old}" in place.line_text
        if not (_is_unnamed(place) and is_long(place.old) and is_read):
            return False
        if place.claim is Claim.IN_FILE:
            is_pin = re.search(r"(?:==?v?|@[a-z-]*+)" + re.escape(place.old), place.line_text)
            return not is_pin or is_in_relative(name, place)
        return place.claim is Claim.UNCLAIMED

    return _taking(found, is_unclaimed)


def _is_on_release_train(place: Place) -> bool:
    """Whether it is a variable at the same year and month, as `RAPIDS_VERSION` is for cuDF."""
    is_variable = _is_unnamed(place) and place.claim is Claim.OTHER_VARIABLE and place.is_setting
    return is_variable and "." in place.old and "ubuntu" not in place.line_text.lower()


def _raises_minimum(found: list[Place], edited: Sequence[Document], name: Name, new: str) -> bool:
    """Whether the project's own manifest or installation guide will no longer admit the old version."""
    lines = [(each.path, each.line_text, each.old) for each in found if not each.doubt]
    bound = re.compile(rf">= *{re.escape(new)}")
    lines += [(each.path, line, new) for each in edited for line in each.lines_with(bound).values()]
    return any(
        (basename(path) in _MANIFESTS or _is_install_guide(path))
        and re.search(rf">= *{re.escape(version)}", line)
        and name.is_in(line)
        for path, line, version in lines
    )


def _is_install_guide(path: str) -> bool:
    return files.is_prose(path) and basename(path).lower().startswith(("readme", "install"))


def _is_own_check(place: Place) -> bool:
    is_in_code = place.doubt in (doubts.COMPARISON, doubts.IN_SOURCE, doubts.UPPER_BOUND, UNNAMED)
    return place.is_check and is_in_code and place.claim >= Claim.NONE


def _with_own_tests(found: list[Place], name: Name) -> list[Place]:
    """Takes what the tests of a module expect, where that module's own version moves. They would fail."""
    modules = {PurePosixPath(place.path).stem for place in found if not (place.doubt or place.is_remark)}
    tests = {test for module in modules for test in (f"test_{module}", f"{module}_test", f"{module}.test")}

    def is_expected(place: Place) -> bool:
        is_in_test = place.doubt == files.IN_TEST and place.is_listed
        return is_in_test and name.is_in(place.line_text) and PurePosixPath(place.path).stem in tests

    return _taking(found, is_expected)
