"""A place is a version in a file, with what speaks for and against moving it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.pins.document import Document, Splice
from bot.pins.ranges import raised
from bot.pins.rewriting import needs_yaml_quotes
from bot.search import changelogs, doubts, files, lists
from bot.search.names import Name
from bot.search.ownership import Claim, claim
from bot.search.spellings import fitted, is_commit, revision_like, versions_in

LONGEST_LINE = 1_000  # a longer one is minified, or data
MOST_PER_FILE = 500
_LINES_BELOW_NAME = 4
UNNAMED = "not clearly this dependency's"
_PLATFORM = lazy_regex(r"(?i)(?:linux|win|osx|aarch|arm|amd|ppc|(?<![a-z])x|x86)[-_]?$")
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
    is_check: bool = False  # the program stops or warns there, if the dependency is too old
    items: tuple[str, ...] = ()  # the versions of the list or the line that it stands in
    is_listed: bool = True  # False where it is too unlikely to be worth a person's look
    is_fallback: bool = False  # it moves only because no place is sure
    precedent: str | None = None  # it moves only because this commit moved it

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


def claim_on(name: Name, document: Document, place: Place) -> Claim:
    """Weighs any name's claim to a place."""
    start = place.splice.start - document.line_start(place.splice.start)
    return claim(name, place.path, document.lines, place.line - 1, start, start + len(place.old))


def place_at(document: Document, name: Name, start: int, end: int, new: str) -> Place | None:
    number = document.line_number(start)
    line, path = document.line(number), document.path
    if len(line) > LONGEST_LINE or number - 1 in changelogs.section(path, document.text):
        return None
    offset = document.line_start(start)
    end += len(revision_like(new, line[end - offset :]))
    old, before, after = document.text[start:end], line[: start - offset], line[end - offset :]
    if not is_commit(old) and _is_part_of_a_word(before, old, after):
        return None
    where = (document.lines, number - 1, start - offset, end - offset)
    text = fitted(before, old, new, after)
    splice = Splice(start, end, f'"{text}"' if _needs_quotes(path, before, old, text, after) else text)
    if is_commit(new) and re.search(r"(?<![A-Za-z])v$", before):  # a tag's `v` goes with it
        splice = Splice(start - 1, end, text)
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
        doubts.is_check(name, document.lines, number - 1, before),
        lists.column(*where) or lists.on_line(line),
    )


def _is_part_of_a_word(before: str, text: str, after: str) -> bool:
    """Whether digits belong to a hash, a size, a platform or the like."""
    if text in ("32", "64", "86") and _PLATFORM.search(before[-12:]):
        return True
    around = re.findall(r"[0-9a-f]*$", before[-12:])[0] + text + re.findall(r"^[0-9a-f]*", after[:12])[0]
    return text.isdecimal() and (len(around) > len(text) + 5 or after[:1].isalpha())


def _needs_quotes(path: str, before: str, old: str, text: str, after: str) -> bool:
    """Whether YAML or TOML would read the text as a number and lose some of it, as with `3.10`."""
    if path.endswith(".toml"):
        is_value = re.search(r"""[\w"'] *= *$""", before[-40:])
        return bool(is_value) and doubts.is_lost_as_number(before, text, after)
    return bool(
        path.endswith((".yml", ".yaml"))
        and needs_yaml_quotes(old, text)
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
    starts = [found.start() for found in name.pattern.finditer(lower)][:MOST_PER_FILE]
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
    offset, room = 0, MOST_PER_FILE
    for number, line in enumerate(document.lines[: max(rows, default=0)], 1):
        for found in versions_in(line) if number in rows and len(line) <= LONGEST_LINE else ():
            if is_commit(found[0]) != is_commit(new) or (
                "." not in found[0] and not is_commit(new) and not _is_tag(line, found, new)
            ):
                continue
            if (room := room - 1) < 0:
                return
            place = place_at(document, name, offset + found.start(), offset + found.end(), new)
            least = Claim.NEAR if number in named or is_own_file or is_commit(new) else Claim.BLOCK
            if place and place.claim >= least and not line[: found.start()].endswith("://"):
                yield replace(place, claim=max(place.claim, Claim.BLOCK)) if is_own_file else place
        offset += len(line) + 1


def _is_tag(line: str, found: re.Match[str], new: str) -> bool:
    """Whether a whole number is written as versions are, rather than as part of a name or a count."""
    before = line[: found.start()]
    if before.endswith("=") and line.startswith(".*", found.end()):
        return True
    if new.isdecimal() and found[0].isdecimal():
        return bool(
            re.search(r"""(?i)(?:@v|[a-z][-:]|(?:version|ver)["']?[ :=]+["']?|[a-z]{4})$""", before[-30:])
        )
    return before.endswith("@v")
