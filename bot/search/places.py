"""Finds the places in some files that hold a dependency's version, and says which are sure."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from posixpath import basename

from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.pins.document import Document, Splice
from bot.pins.ranges import raised
from bot.pins.rewriting import misread
from bot.search import doubts, files
from bot.search.names import Name, words
from bot.search.ownership import Claim, claim
from bot.search.spellings import (
    Spelling,
    fitted,
    is_commit,
    is_distinctive,
    is_long,
    is_release_train,
    numbers,
    revision_like,
    spellings,
    versions_in,
)
from bot.versions import ordering

LONGEST_LINE = 1_000  # a longer one is minified, or data
_MOST_PER_FILE = 500
_LINES_BELOW_NAME = 4
UNNAMED = "not clearly this dependency's"
_BEFORE_SCALAR = lazy_regex(
    r"""\s*+(?:- ++)*+(?:["']?[\w./-]++["']?: ++)?(?:&[\w-]++ ++)?(?:[\[{](?:.*(?:[,\[]|: ))? *+)?"""
)


@frozen
class Place:
    """A version in a file. `splice` would move it, and `doubt` is why it stays unless someone asks."""

    path: str
    line: int
    line_text: str
    old: str
    splice: Splice
    claim: Claim
    doubt: str | None = None
    generator: str | None = None  # not None in a generated file
    is_remark: bool = False
    made_from: frozenset[str] = frozenset()  # the names of the files that a generated file's head mentions
    is_fallback: bool = False  # it moves only because no place is sure

    @property
    def address(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def is_setting(self) -> bool:
        """Whether a build or a tool reads it, unlike a remark or a program's own source."""
        return not (self.is_remark or files.is_program(self.path))


def documents(contents: Mapping[str, bytes]) -> list[Document]:
    """Decodes the files that are text, and no lock files."""
    decoded = []
    for path, data in sorted(contents.items()):
        with suppress(Refused):
            document = Document(path, data)
            head = document.text[:8000]
            if "\0" not in head and not doubts.is_lock(head.split("\n", 10)):
                decoded.append(document)
    return decoded


def places_of(
    texts: Sequence[Document],
    name: Name,
    old: str,
    new: str,
    *,
    with_guesses: bool = True,
    is_told: bool = False,
    edited: Collection[str] = (),
) -> list[Place]:
    """Lists the places that hold `old` and may be this dependency's.

    `with_guesses` takes a long version and a release train's, though the name is not near.
    `is_told` says that a person named `old`, which settles some ranges and lists.
    `edited` is the paths that the pins have changed.
    """
    ways = list(spellings(old, new))
    found = [place for document in texts for place in _in_file(document, name, ways, document.path in edited)]
    if with_guesses:
        found = _with_unclaimed(found)
        found = _with_release_train(found) if is_release_train(old, new) else found
    if is_told:
        found = [
            replace(place, doubt=None) if _would_exclude(place) or _is_newest_of_list(place, new) else place
            for place in found
        ]
    return with_generated_held_back(found, edited)


def _is_newest_of_list(place: Place, new: str) -> bool:
    """Whether it ends a list of an old and the newest version. A list of every series would gain one."""
    listed = [numbers(each[0]) for each in versions_in(place.line_text) if "." in each[0]]
    old = numbers(place.old)
    if (
        place.doubt != doubts.ONE_OF_SEVERAL
        or place.claim < Claim.BLOCK
        or not (place.is_setting and old[1:])
    ):
        return False
    is_last = listed[1:] and listed[-1] == old and new not in place.line_text
    return (
        bool(is_last)
        and listed[-2][:2] != [old[0], str(int(old[1]) - 1)]
        and ordering.is_lower(place.old, new)
    )


def _would_exclude(place: Place) -> bool:
    """Whether it is a range that admits the old version, and that would keep the new one out."""
    is_at_most = place.doubt == doubts.UPPER_BOUND and re.search(
        rf"<= *{re.escape(place.old)}", place.line_text
    )
    return place.claim is Claim.DIRECT and bool(
        place.doubt == doubts.EXCLUDED or (is_at_most and place.is_setting)
    )


def following_commits(found: list[Place]) -> list[Place]:
    """Lets a version move with the commit that stands on its line."""
    moving = {place.address for place in found if is_commit(place.old) and not place.doubt}
    return [
        replace(place, doubt=None)
        if place.doubt == doubts.BESIDE_COMMIT and place.address in moving
        else place
        for place in found
    ]


def claim_on(name: Name, document: Document, place: Place) -> Claim:
    """Weighs any name's claim to a place."""
    start = place.splice.start - document.line_start(place.splice.start)
    return claim(name, place.path, document.lines, place.line - 1, start, start + len(place.old))


def with_generated_held_back(found: list[Place], edited: Collection[str] = ()) -> list[Place]:
    """Lets a generated file move only with a file that it is made from, or the next run would undo it."""
    moving = {basename(place.path) for place in found if not place.doubt and place.generator is None}
    moving |= set(map(basename, edited))
    return [
        replace(place, doubt="generated")
        if place.generator is not None and moving.isdisjoint(place.made_from)
        else place
        for place in found
    ]


def _with_release_train(found: list[Place]) -> list[Place]:
    """Takes the variables at the same year and month, as `RAPIDS_VERSION` is for cuDF."""
    return [
        replace(place, doubt=None)
        if place.doubt == UNNAMED
        and place.claim is Claim.OTHER_VARIABLE
        and "." in place.old
        and place.is_setting
        and "ubuntu" not in place.line_text.lower()
        else place
        for place in found
    ]


def _with_unclaimed(found: list[Place]) -> list[Place]:
    """Takes a long version that no name claims, if it is sure elsewhere or is in only one file."""
    if all(place.doubt for place in found) and len({place.path for place in found}) > 1:
        return found
    return [
        replace(place, doubt=None)
        if place.doubt == UNNAMED
        and place.claim in (Claim.UNCLAIMED, Claim.IN_FILE)
        and is_long(place.old)
        and place.is_setting
        and (
            place.claim is Claim.UNCLAIMED
            or not re.search(r"[=@]=?v?" + re.escape(place.old), place.line_text)
        )
        else place
        for place in found
    ]


def _in_file(document: Document, name: Name, ways: Sequence[Spelling], is_edited: bool) -> Iterator[Place]:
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
    for way, place in hits:
        if place in sure or ((place.line, place.old) in moving and place.claim >= Claim.NONE):
            yield place
        elif _is_worth_listing(way, place, is_pinned_here):
            yield replace(place, doubt=place.doubt or UNNAMED)


def _with_tests_following(hits: list[tuple[Spelling, Place]]) -> list[tuple[Spelling, Place]]:
    """A test for the very version that the file sets follows it, unless a list there keeps that version."""
    is_kept = any(place.doubt == doubts.ONE_OF_SEVERAL for _, place in hits)

    def follows(place: Place) -> bool:
        is_own = place.claim is Claim.DIRECT and not is_kept
        return place.doubt == doubts.EQUALITY and bool(
            is_own or is_distinctive(place.old) or numbers(place.old)[2:]
        )

    return [(way, replace(place, doubt=None) if follows(place) else place) for way, place in hits]


def _spelt(document: Document, name: Name, way: Spelling) -> Iterator[Place]:
    for found in islice(way.pattern.finditer(document.text), _MOST_PER_FILE):
        place = _place(document, name, found.start(), found.end(), way.new)
        if place is None:
            continue
        before = document.before(found.start())
        if way.form == "joined":
            if words(before[-20:])[-1] not in name.joined_forms:
                continue
            is_listed = bool(re.search(rf"{before[-2:]}{way.new}(?!\.?\d)", document.text))
            doubt = place.doubt or (doubts.ONE_OF_SEVERAL if is_listed else None)
            if place.is_remark and not name.is_literally_in(before):
                doubt = doubt or UNNAMED
            place = replace(place, claim=Claim.DIRECT, doubt=doubt)
        if way.form == "major" and document.text.startswith(".x", found.end()):
            place = replace(place, claim=Claim.DIRECT if place.claim >= Claim.NONE else place.claim)
        yield place


def _is_worth_listing(way: Spelling, place: Place, is_pinned_here: bool) -> bool:
    if way.form == "major":
        return is_pinned_here and place.claim is Claim.DIRECT
    if way.form != "whole":
        return place.claim >= (Claim.NEAR if way.form == "separated" or is_pinned_here else Claim.BLOCK)
    if place.claim is Claim.OTHER_VARIABLE and "." in place.old:
        return is_pinned_here or is_long(place.old)
    if is_distinctive(place.old):
        return is_pinned_here or place.claim >= Claim.NONE
    return place.claim >= Claim.NEAR or (is_pinned_here and place.claim >= Claim.NONE and "." in place.old)


def _is_sure(way: Spelling, place: Place, old: str, is_pinned_here: bool) -> bool:
    if is_commit(place.old):
        return True
    if is_pinned_here and place.is_setting and way.form != "whole" and re.search(r"\d[-_]\d", place.old):
        return place.claim >= Claim.NONE  # as in `libcublas-11-8`
    if way.form in ("series", "major") or (way.form == "joined" and len(numbers(old)) > 2):
        return is_pinned_here and place.claim is Claim.DIRECT and not files.is_prose(place.path)
    if way.form != "whole" or (old.isdecimal() and not is_distinctive(old)):
        return place.claim is Claim.DIRECT
    if is_distinctive(old):
        is_hinted = is_pinned_here and place.claim >= Claim.IN_FILE and not _is_a_relatives(place)
        return place.claim >= Claim.NEAR or is_hinted
    return place.claim >= Claim.BLOCK


def _is_a_relatives(place: Place) -> bool:
    """Whether a place with a weak claim names a package of its own, as `NAME-utils==1.2` does."""
    return bool(re.search(rf"[=~>]= *{re.escape(place.old)}", place.line_text))


def _place(document: Document, name: Name, start: int, end: int, new: str) -> Place | None:
    number = document.line_number(start)
    line, path = document.line(number), document.path
    if len(line) > LONGEST_LINE:
        return None
    offset = document.line_start(start)
    end += len(revision_like(new, line[end - offset :]))
    old, before, after = document.text[start:end], line[: start - offset], line[end - offset :]
    if not is_commit(old) and _is_part_of_a_word(before, old, after):
        return None
    where = (document.lines, number - 1, start - offset, end - offset)
    text = fitted(old, new, after)
    splice = Splice(start, end, f'"{text}"' if _needs_quotes(path, before, text, after) else text)
    if ceiling := doubts.ceiling_against(new, after):
        splice = Splice(
            start, end + ceiling.end(), text + after[: ceiling.start("limit")] + raised(ceiling, new)
        )
    return Place(
        path,
        number,
        line.strip(),
        old,
        splice,
        claim(name, path, *where),
        doubts.doubt(path, *where, text),
        generator := doubts.generator_of(document.lines),
        doubts.is_remark(path, before),
        frozenset() if generator is None else doubts.files_in_head(document.lines),
    )


def _is_part_of_a_word(before: str, text: str, after: str) -> bool:
    """Whether digits belong to a hash, a size or the like."""
    around = re.findall(r"[0-9a-f]*$", before[-12:])[0] + text + re.findall(r"^[0-9a-f]*", after[:12])[0]
    return text.isdecimal() and (len(around) > len(text) + 5 or after[:1].isalpha())


def _needs_quotes(path: str, before: str, text: str, after: str) -> bool:
    """Whether YAML would read the text as a number and lose some of it, as with `3.10`."""
    return bool(
        path.endswith((".yml", ".yaml"))
        and misread(text)
        and before.strip()
        and _BEFORE_SCALAR.fullmatch(before)
        and not (before.count('"') % 2 or before.count("'") % 2)
        and re.match(r"\s*(?:$|[#,\]}])", after)
    )


def named_versions(texts: Sequence[Document], name: Name, new: str) -> list[Place]:
    """Lists the versions that stand near the name, whatever their values."""
    return [place for document in texts for place in _named_in(document, name, new)]


def _named_in(document: Document, name: Name, new: str) -> Iterator[Place]:
    lower = document.text.lower()
    starts = [found.start() for found in name.pattern.finditer(lower)][:_MOST_PER_FILE]
    named = {
        number
        for number in map(document.line_number, starts)
        if name.is_in(document.line(number)[:LONGEST_LINE])
    }
    is_own_file = (
        name.is_in(document.path) and len(document.lines) < 30 and not files.is_program(document.path)
    )
    rows = {number + below for number in named for below in range(_LINES_BELOW_NAME + 1)}
    rows |= set(range(1, 30)) if is_own_file else set()
    offset, room = 0, _MOST_PER_FILE
    for number, line in enumerate(document.lines[: max(rows, default=0)], 1):
        for found in versions_in(line) if number in rows and len(line) <= LONGEST_LINE else ():
            if is_commit(found[0]) != is_commit(new) or (
                "." not in found[0] and not is_commit(new) and not _is_tag(line, found, new)
            ):
                continue
            if (room := room - 1) < 0:
                return
            place = _place(document, name, offset + found.start(), offset + found.end(), new)
            least = Claim.NEAR if number in named or is_own_file or is_commit(new) else Claim.BLOCK
            if place and place.claim >= least and not line[: found.start()].endswith("://"):
                yield replace(place, claim=max(place.claim, Claim.BLOCK)) if is_own_file else place
        offset += len(line) + 1


def _is_tag(line: str, found: re.Match[str], new: str) -> bool:
    """Whether a whole number is written as versions are, rather than as part of a name or a count."""
    before = line[: found.start()]
    if new.isdecimal() and found[0].isdecimal():
        return bool(
            re.search(r"""(?i)(?:@v|[a-z][-:]|(?:version|ver)["']?[ :=]+["']?|[a-z]{4})$""", before[-30:])
        )
    return before.endswith("@v")
