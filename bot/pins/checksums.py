"""Notice a checksum that stayed behind when the version beside it moved."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from bot.core.regexes import lazy_regex
from bot.pins.document import Document, as_utf8

_CHECKSUM = lazy_regex(
    r"(?<![0-9A-Za-z])(?:[0-9a-fA-F]{32,128}(?![0-9A-Za-z])|sha(?:256|384|512)-[A-Za-z0-9+/]{43,}=*)"
)
_SAYS_CHECKSUM = lazy_regex(r"sha|md5|hash|sum|integrity|digest", re.IGNORECASE)
_ASSIGNMENT = lazy_regex(
    r"""(?:\b(?i:set)\s*\(\s*(?:\w++\.)?|\bENV\s+)(\w++)\s+(?!=)|(?<![\w$-])([A-Za-z_][\w-]*+)["']?\s*(?:[:?]?=(?!=)|:\s)"""
)
_AFTER_VERSION = lazy_regex(  # as in `pnpm@8.6.0+sha256.SUM`, and in a table of checksums by version
    r"""\d\.\d++(?:\+sha\d++\.|["'\]]++ *+[=:] *+["']?)$"""
)
_USE = lazy_regex(r"\$\{(?:\w++\.)?(\w++)\}")
_SOURCE = lazy_regex(  # a line that says what to download
    r"://|\.(?:tar|tgz|zip|whl)\b"
    r"|(?<![\w-])_*(?:urls?|strip_prefix|(?:git_|new)?tag|version|commit|rev|ref)[\"']?\s*(?:[=:]|\s[$\"\w])",
    re.IGNORECASE,
)
_VERSION_WORDS = {"version", "ver", "tag", "commit", "rev", "revision", "ref", "release"}
_VERSION_WORDS |= {"url", "urls", "archive", "tarball", "installer", "filename", "root"}
_CHECKSUM_WORD = lazy_regex(r"(?:sha|md)\d*(?:sums?)?|(?:check)?sums?|hash(?:es)?|integrity|digest|expected")
_REACH = 40  # lines that one declaration may stretch, either way
_LARGEST_READ_WHOLE = 2**21
_MARGIN = 2**17  # bytes that are read on each side of an edit to a larger file
_LONGEST_LINE = 2000


def stale_checksums(path: str, old: bytes, new: bytes) -> list[int]:
    """The lines of `new` whose checksum is as in `old`, though what it is a checksum of changed."""
    skipped = 0
    if len(new) > _LARGEST_READ_WHOLE:
        old, new, skipped = _near_the_edit(as_utf8(old), as_utf8(new))
    before, after = Document(path, old), Document(path, new)
    kept = set(_CHECKSUM.findall(before.text)) if old != new else set()
    if not kept:
        return []
    change = _FileEdit(before, after)
    stale = (found for found in _CHECKSUM.finditer(after.text) if found[0] in kept and change.strands(found))
    return sorted({skipped + after.line_number(found.start()) for found in stale})


def _near_the_edit(old: bytes, new: bytes) -> tuple[bytes, bytes, int]:
    """Cuts off the unchanged start and end of a large file. Also returns how many lines the start had."""
    start, tail, room = 0, 0, min(len(old), len(new))
    while start < room and old[start : start + _MARGIN] == new[start : start + _MARGIN]:
        start += _MARGIN
    while (
        start + tail < room and old[-tail - _MARGIN : -tail or None] == new[-tail - _MARGIN : -tail or None]
    ):
        tail += _MARGIN
    start, tail = max(0, start - _MARGIN), max(0, tail - _MARGIN)
    start = new.rfind(b"\n", max(0, start - _LONGEST_LINE), start) + 1 or start
    return old[start : len(old) - tail], new[start : len(new) - tail], new.count(b"\n", 0, start)


def _assigned(line: str) -> list[str]:
    return [command or plain for command, plain in _ASSIGNMENT.findall(line)]


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _subject(name: str) -> tuple[str, ...]:
    """What a variable is about: `FOO` for both `FOO_VERSION` and `FOO_SHA256`; nothing for `sha256`."""
    return tuple(w for w in _words(name) if w not in _VERSION_WORDS and not _CHECKSUM_WORD.fullmatch(w))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))


class _FileEdit:
    """An edit to one file. Rows count from 0."""

    def __init__(self, before: Document, after: Document) -> None:
        self._before, self._after = before, after
        self._rows = [line[:_LONGEST_LINE] for line in after.lines]
        if len(before.lines) == len(after.lines):
            pairs = enumerate(zip(before.lines, after.lines, strict=True))
            self._changed = {row for row, (old, new) in pairs if old != new}
        else:
            added = Counter(after.lines) - Counter(before.lines)
            self._changed = {row for row, line in enumerate(after.lines) if line in added}

    def strands(self, checksum: re.Match[str]) -> bool:
        row = self._after.line_number(checksum.start()) - 1
        lead = self._after.before(checksum.start())
        line = lead + checksum[0] + self._after.text[checksum.end() : checksum.end() + 200].partition("\n")[0]
        is_beside_version = bool(_AFTER_VERSION.search(lead[-40:])) and len(checksum[0]) > 40
        if self._after.in_comment(checksum.start()) or not (is_beside_version or _SAYS_CHECKSUM.search(line)):
            return False
        if re.search(r"(?i)passw(?:or)?d\W*+(?:sha\d++|md5):", lead):
            return False
        if len(checksum[0]) == 40 and "sha1" not in line.lower():
            return False  # a commit
        if lead.endswith("@sha256:"):
            image = re.split(r"""[\s"'=]""", lead)[-1] + checksum[0]
            return (row in self._changed and image not in self._before.text) or self._uses_moved(image)
        if re.search(r"--hash[= ]\w+:$", lead):
            return self._requirement_moved(row)
        if is_beside_version:
            return row in self._changed and lead[-40:] + checksum[0] not in self._before.text
        if "--checksum" in lead:
            return any(map(self._moved, self._continued(row)))
        if re.search(r"(?:sha\d*|md5)sum\s+-", line):
            downloads = [at for at in range(max(0, row - 5), row + 1) if "://" in self._rows[at]]
            return any(map(self._moved, [row, *downloads[-1:]]))
        names = _assigned(re.sub(r"""(?<=["'])(?:SHA|MD)\d+=$""", "", lead))[-1:]  # less CMake's algorithm
        subject = _subject("".join(names))
        if owners := self._owners(subject, row):
            return any(name in self._variables and self._moved(at) for name, at in owners.items())
        places = [(row, lead), *(self._first_uses[name] for name in names if name in self._first_uses)]
        rows = (at for place in places for at in self._declaration(*place))
        return any(self._moved(at) and _SOURCE.search(self._rows[at]) for at in rows)

    @cached_property
    def _first_uses(self) -> dict[str, tuple[int, str]]:
        """By variable, the first row that reads it, with the text before it."""
        uses: dict[str, tuple[int, str]] = {}
        for row, line in enumerate(self._rows):
            for use in _USE.finditer(line):
                uses.setdefault(use[1], (row, line[: use.start()]))
        return uses

    def _moved(self, row: int) -> bool:
        return row in self._changed or self._uses_moved(self._rows[row])

    def _uses_moved(self, line: str) -> bool:
        bare = re.findall(r"(?<![\w/.\"'-])\w++(?![\"']?\s*[=:][^-])", line)
        return not self._variables.isdisjoint([*bare, *_USE.findall(line)])

    @cached_property
    def _assignments(self) -> list[tuple[int, str]]:
        return [(row, name) for row, line in enumerate(self._rows) for name in _assigned(line)]

    @cached_property
    def _variables(self) -> set[str]:
        """The variables whose value changed, directly or by way of another. Keywords are not variables."""
        times = Counter(name for _, name in self._assignments)
        variables = [(row, name) for row, name in self._assignments if _subject(name) or times[name] == 1]
        moved = {name for row, name in variables if row in self._changed and self._differs(row, name)}
        for row, name in variables:
            if not moved.isdisjoint(re.findall(r"\w+", self._rows[row].partition(name)[2])):
                moved.add(name)
        return moved

    def _differs(self, row: int, name: str) -> bool:
        """Whether the value that a row assigns to this name changed.

        One line may assign several names, as `ENV A=1 B=2` does.
        """
        own = re.search(rf"\b{re.escape(name)}=\S+", self._rows[row])
        return not own or own[0] not in self._before.line(row + 1).split()

    @cached_property
    def _versions(self) -> dict[tuple[str, ...], dict[str, list[int]]]:
        """By subject, the variables that say what to download, and the rows that assign each."""
        versions: dict[tuple[str, ...], dict[str, list[int]]] = {}
        for row, name in self._assignments:
            if name in self._variables or not _VERSION_WORDS.isdisjoint(_words(name)):
                versions.setdefault(_subject(name), {}).setdefault(name, []).append(row)
        return versions

    def _owners(self, subject: tuple[str, ...], row: int) -> dict[str, int]:
        """The variables that a checksum belongs to, with their rows.

        `FOO_ARM64_SHA256` goes with `FOO_ARM64_VERSION` if there is one, else with `FOO_VERSION`.

        Of several assignments, as in the branches of an `if`, it goes with the last one above it.
        """
        for length in range(len(subject), 0, -1):
            if variables := self._versions.get(subject[:length]):
                return {name: rows[max(0, bisect_right(rows, row) - 1)] for name, rows in variables.items()}
        return {}

    def _requirement_moved(self, row: int) -> bool:
        return self._requirement_rows[row] in self._changed

    @cached_property
    def _requirement_rows(self) -> list[int]:
        """For each row, the last one up to it that holds a requirement."""
        rows = [0]
        for row, line in enumerate(self._rows):
            rows.append(row if re.search(r"==\s*\d|://", line) else rows[-1])
        return rows[1:]

    def _continued(self, row: int) -> range:
        first = last = row
        while first > max(0, row - _REACH) and self._rows[first - 1].rstrip().endswith("\\"):
            first -= 1
        while last < min(len(self._rows) - 1, row + _REACH) and self._rows[last].rstrip().endswith("\\"):
            last += 1
        return range(first, last + 1)

    def _declaration(self, row: int, lead: str) -> list[int]:
        """The rows of the call or braces around a checksum; failing those, of its block of text."""
        above = [(row, lead), *((at, self._rows[at]) for at in self._away(row, -1))]
        below = [(row, self._rows[row][len(lead) :]), *((at, self._rows[at]) for at in self._away(row, 1))]
        first = _unmatched([(at, text[::-1]) for at, text in above], "({", ")}")
        last = _unmatched(below, ")}", "({")
        is_array = re.search(r"""sums\w*=\(["']?$""", lead)  # a PKGBUILD's, beside that of its sources
        if first is not None and last is not None and not is_array:
            return list(range(first, last + 1))
        return [row, *self._siblings(row, -1), *self._siblings(row, 1)]

    def _away(self, row: int, step: int) -> range:
        return range(row + step, min(len(self._rows), max(-1, row + step * _REACH)), step)

    def _siblings(self, row: int, step: int) -> Iterator[int]:
        depth = _indent(self._rows[row])
        for at in self._away(row, step):
            line, lower = self._rows[at], self._rows[max(at, at - step)]
            new_item = lower.lstrip().startswith(("- ", "[")) and _indent(lower) <= depth
            if not line.strip() or _indent(line) < depth or new_item:
                return
            yield at


def _unmatched(rows: list[tuple[int, str]], wanted: str, partners: str) -> int | None:
    """The first row with one of the wanted brackets that no earlier bracket pairs with."""
    depth = 0
    for row, text in rows:
        for bracket in re.findall(r"[(){}]", text):
            depth += (bracket in partners) - (bracket in wanted)
            if depth < 0:
                return row
    return None
