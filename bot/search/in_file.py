"""Finds the old version in one file, and says from that file alone which places are sure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.search import doubts, files
from bot.search.names import Name, words
from bot.search.ownership import Claim
from bot.search.places import MOST_PER_FILE, UNNAMED, Place, place_at
from bot.search.spellings import (
    Spelling,
    is_code_name,
    is_commit,
    is_distinctive,
    is_long,
    is_release_branch,
    numbers,
)

_IMAGE_BY_CODE_NAME = lazy_regex(r"""(?:ubuntu|debian):[a-z]++(?:-slim)?(?:["']|\s|$)""")
_ARCHIVE = lazy_regex(r"(?<![\w.+-])[\w.+-]+\.(?:tar|tgz|zip|7z)\b")


def places_in(document: Document, name: Name, ways: Sequence[Spelling], is_edited: bool) -> Iterator[Place]:
    by_start: dict[int, tuple[Spelling, Place]] = {}
    for way in ways:
        for place in _spelt(document, name, way):
            by_start.setdefault(place.splice.start, (way, place))
    hits = list(by_start.values())
    is_pinned_here = is_edited or any(
        way.form == "whole" and not place.doubt and _is_sure(way, place, way.old, False)
        for way, place in hits
    )
    if is_pinned_here:
        hits = _with_tests_following(hits)
    sure = {place for way, place in hits if _is_sure(way, place, ways[0].old, is_pinned_here)}
    moving = {(place.line, place.old) for place in sure if not place.doubt and "." in place.old}
    downloads = {file for place in sure if not place.doubt for file in _archives(place)}
    for way, place in hits:
        is_repeated = (place.line, place.old) in moving or not downloads.isdisjoint(_archives(place))
        if place in sure or (is_repeated and place.claim >= Claim.NONE):
            yield place
        elif _is_worth_listing(name, way, place, is_pinned_here):
            yield replace(place, doubt=place.doubt or UNNAMED)
        elif way.form not in ("series", "major", "squashed") and (
            place.claim >= Claim.IN_FILE or not place.old.isdecimal()
        ):
            yield replace(place, doubt=place.doubt or UNNAMED, is_listed=False)


def _archives(place: Place) -> list[str]:
    """The archives on its line that are named for the version. One that is fetched is unpacked later."""
    return [each for each in _ARCHIVE.findall(place.line_text) if place.old in each]


def _with_tests_following(hits: list[tuple[Spelling, Place]]) -> list[tuple[Spelling, Place]]:
    """A test for the very version that the file sets follows it, unless a list there keeps that version."""
    is_kept = any(place.doubt in doubts.IN_LIST for _, place in hits)

    def follows(place: Place) -> bool:
        is_own = place.claim is Claim.DIRECT and not is_kept
        return place.doubt == doubts.EQUALITY and bool(
            is_own or is_distinctive(place.old) or numbers(place.old)[2:]
        )

    return [(way, replace(place, doubt=None) if follows(place) else place) for way, place in hits]


def _spelt(document: Document, name: Name, way: Spelling) -> Iterator[Place]:
    for found in islice(way.pattern.finditer(document.text), MOST_PER_FILE):
        place = place_at(document, name, found.start(), found.end(), way.new)
        if place is None:
            continue
        before = document.before(found.start())
        if way.form == "joined":
            if words(before[-20:])[-1] not in name.joined_forms:
                continue
            is_listed = bool(re.search(rf"{before[-2:]}{way.new}(?!\.?\d)", document.text))
            doubt = place.doubt or (doubts.BESIDE_NEW if is_listed else None)
            if place.is_remark and not name.is_literally_in(before):
                doubt = doubt or UNNAMED
            place = replace(place, claim=Claim.DIRECT, doubt=doubt)
        if way.form == "squashed":
            place = replace(place, doubt=doubts.IN_NAME)
        if way.form == "release":
            if place.claim < Claim.BLOCK or place.doubt or not place.is_setting:
                continue
            place = replace(place, doubt=doubts.IN_SERIES)
        if way.form == "major" and document.text.startswith(".x", found.end()):
            place = replace(place, claim=Claim.DIRECT if place.claim >= Claim.NONE else place.claim)
        yield place


def _is_worth_listing(name: Name, way: Spelling, place: Place, is_pinned_here: bool) -> bool:
    if place.claim is Claim.FOREIGN and not name.is_literally_in(place.line_text):
        return False
    if way.form == "code name":
        return place.is_setting
    if way.form == "squashed":
        return is_pinned_here and place.is_setting
    if way.form == "major":
        return is_pinned_here and place.claim is Claim.DIRECT
    if way.form != "whole":
        return place.claim >= (
            Claim.NEAR if way.form in ("separated", "tuple") or is_pinned_here else Claim.BLOCK
        )
    if place.claim is Claim.IN_FILE and "." in place.old and is_in_relative(name, place):
        return True
    if place.claim is Claim.OTHER_VARIABLE and ("." in place.old or is_code_name(place.old)):
        return is_pinned_here or is_long(place.old)
    if is_distinctive(place.old):
        return is_pinned_here or place.claim >= Claim.NONE
    return place.claim >= Claim.NEAR or (is_pinned_here and place.claim >= Claim.NONE and "." in place.old)


def _is_sure(way: Spelling, place: Place, old: str, is_pinned_here: bool) -> bool:
    if is_commit(place.old) or way.form in ("tuple", "squashed"):
        return way.form == "whole"
    if way.form == "release":
        return True
    if way.form == "code name":  # a tag with a date, such as `jammy-20250730`, has no like in the next one
        return place.claim is Claim.DIRECT and bool(_IMAGE_BY_CODE_NAME.search(place.line_text))
    if way.form == "whole" and is_code_name(old):
        return place.claim >= Claim.NONE
    if is_pinned_here and place.is_setting and way.form != "whole" and re.search(r"\d[-_]\d", place.old):
        is_suffix = re.search(rf"[-_]{place.old}(?![-_]\w)", place.line_text)  # as in `libcublas-11-8`
        is_counter = bool(re.fullmatch(r"\d++_\d++", place.old))  # as in `check_1_9`
        return place.claim >= (Claim.BLOCK if is_counter else Claim.NONE if is_suffix else Claim.IN_FILE)
    if is_release_branch(place.line_text.partition(place.old)[0], place.old):
        return place.claim >= Claim.NEAR and not place.is_remark
    if way.form == "series" and is_pinned_here and re.search(rf"/v?{re.escape(place.old)}/", place.line_text):
        return place.claim >= Claim.IN_FILE  # the folder that holds the download
    if way.form in ("series", "major") or (way.form == "joined" and len(numbers(old)) > 2):
        return is_pinned_here and place.claim is Claim.DIRECT and not files.is_prose(place.path)
    return _is_claimed_enough(way, place, old, is_pinned_here)


def _is_claimed_enough(way: Spelling, place: Place, old: str, is_pinned_here: bool) -> bool:
    """The less a version tells by itself, the nearer the name must be."""
    if way.form != "whole" or (old.isdecimal() and not is_distinctive(old)):
        is_item = way.form == "whole" and place.claim is Claim.BLOCK and place.line_text == f"- {old}"
        return place.claim is Claim.DIRECT or (is_item and place.is_setting)
    if is_distinctive(old):
        is_hinted = is_pinned_here and place.claim >= Claim.IN_FILE and not _is_a_relatives(place)
        return place.claim >= Claim.NEAR or is_hinted
    is_in_name = (
        is_pinned_here and place.is_setting and re.search(rf"\w[-_]{re.escape(place.old)}", place.line_text)
    )
    return place.claim >= (Claim.NEAR if is_in_name else Claim.BLOCK)


def _is_a_relatives(place: Place) -> bool:
    """Whether a place with a weak claim names a package of its own, as `NAME-utils==1.2` does."""
    return bool(re.search(rf"[=~>]= *{re.escape(place.old)}", place.line_text))


def is_in_relative(name: Name, place: Place) -> bool:
    """Whether it is a package such as `NAME-tools`. Stubs take a package's number, but not its releases."""
    package = re.search(
        rf"(?<![\w.-])([\w.-]++)(?:\[[\w, -]*+\])? *+[=~>]?= *+{re.escape(place.old)}", place.line_text
    )
    return bool(package and name.is_in(package[1]) and {"types", "stubs"}.isdisjoint(words(package[1])))
