"""A file as text, whatever way it was saved, and the one place where bytes are spliced."""

import codecs
import io
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.once import Once
from bot.core.regexes import lazy_regex

MAX_FILE_BYTES = 20 * 1024 * 1024
_BLOCK = 1024
_PIECE = 2**18  # characters that are copied at once: one emoji makes each take four bytes
_LOOK_BACK = 400  # keeps a file that is one huge line from costing its length at every match
_MARKS = (  # the UTF-32 LE mark starts like UTF-16's, so it comes first
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_COMMENT = lazy_regex(
    r"""\s*(?:\#|//|::\s|@?rem\s)|(?:[^"'\#]|"[^"]*"|'[^']*'|(?<=\S)\#)*+(?<=\s)\#""", re.IGNORECASE
)


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def _encoding(data: bytes) -> tuple[bytes, str]:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return mark, name
    head = data[:200]  # unmarked UTF-16 shows in the zero byte of each ASCII character
    for high_bytes, name in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if high_bytes.count(0) * 2 > len(high_bytes):
            return b"", name
    return b"", "utf-8"


def _has_only_crlf(data: bytes) -> bool:
    return b"\r" in data and data.count(b"\r") == data.count(b"\n") == data.count(b"\r\n")


def as_utf8(data: bytes) -> bytes:
    """A file's bytes in UTF-8, which can be cut without decoding them. Most files stay as they are."""
    mark, encoding = _encoding(data)
    return data if encoding == "utf-8" else data[len(mark) :].decode(encoding, "replace").encode()


class Document:
    """A file's bytes as text.

    `text` has no byte-order mark and only `\\n` line ends; `spliced` restores what the file had.
    """

    def __init__(self, path: str, data: bytes) -> None:
        if len(data) > MAX_FILE_BYTES:
            raise Refused(f"{code(path)} is over {MAX_FILE_BYTES >> 20} MB, the most that relbot edits.")
        self.path = path
        self.once = Once()  # what was parsed from it: a manifest has many pins
        self._lines_read: dict[int, str] = {}
        self._mark, self._encoding = _encoding(data)
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "surrogatepass"
        self._line_end = "\n"  # what a `\n` of `_raw` stands for
        if self._encoding == "utf-8" and _has_only_crlf(data):  # `_raw` and `text` can then be one string
            data, self._line_end = data.replace(b"\r", b""), "\r\n"
        try:
            self._raw = str(memoryview(data)[len(self._mark) :], self._encoding, self._errors)
        except UnicodeDecodeError as error:
            raise Refused(
                f"{code(path)} starts as {self._encoding.upper()} but is not ({error.reason}). "
                "Save it as UTF-8."
            ) from error
        self._bare_returns = "\n" not in self._raw and "\r" in self._raw
        self.text = self._raw.replace("\r" if self._bare_returns else "\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def _ends_before_block(self) -> list[int]:
        """How many lines end before each block. An offset for every line would outweigh the text."""
        starts = range(0, len(self.text), _BLOCK)
        return list(accumulate((self.text.count("\n", at, at + _BLOCK) for at in starts), initial=0))

    @cached_property
    def _crlf_offsets(self) -> Sequence[int]:
        ends = enumerate(re.finditer("\r\n", self._raw))
        return array("I", (found.start() - seen for seen, found in ends))

    def line_number(self, offset: int) -> int:
        block = min(offset, len(self.text)) // _BLOCK
        return self._ends_before_block[block] + self.text.count("\n", block * _BLOCK, offset) + 1

    def line(self, number: int) -> str:
        if number > self._ends_before_block[-1] + 1:
            return ""
        if number not in self._lines_read:
            block = max(0, bisect_left(self._ends_before_block, number - 1) - 1)
            start = block * _BLOCK
            for _ in range(number - 1 - self._ends_before_block[block]):
                start = self.line_end(start) + 1
            self._lines_read[number] = self.text[start : self.line_end(start)]
        return self._lines_read[number]

    def lines_with(self, pattern: re.Pattern[str]) -> dict[int, str]:
        """The lines on which a pattern is found, by their numbers."""
        numbers = dict.fromkeys(self.line_number(found.start()) for found in pattern.finditer(self.text))
        return {number: self.line(number) for number in numbers}

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def before(self, offset: int) -> str:
        """What precedes the offset on its line."""
        return self.text[max(0, offset - _LOOK_BACK) : offset].rpartition("\n")[2]

    def in_comment(self, offset: int) -> bool:
        return bool(_COMMENT.match(self.before(offset)))

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The file's bytes with these parts of `text` replaced. They must not overlap."""
        written, done = io.BytesIO(), 0

        def copy(text: str, start: int, end: int) -> None:
            for at in range(start, end, _PIECE):
                piece = text[at : min(end, at + _PIECE)].replace("\n", self._line_end)
                written.write(piece.encode(self._encoding, self._errors))

        written.write(self._mark)
        for start, end, text in sorted(splices, key=lambda splice: splice.start):
            copy(self._raw, done, self._raw_offset(start))
            new = text.replace("\n", self._newline_near(start)) if "\n" in text else text
            copy(new, 0, len(new))
            done = self._raw_offset(end)
        copy(self._raw, done, len(self._raw))
        return written.getvalue()

    def _raw_offset(self, offset: int) -> int:
        return offset + bisect_left(self._crlf_offsets, offset)

    def _newline_near(self, offset: int) -> str:
        if self._bare_returns:
            return "\r"
        nearest = self.text.find("\n", offset)
        if nearest < 0 and (nearest := self.text.rfind("\n")) < 0:
            return "\n"
        return "\r\n" if self._raw[self._raw_offset(nearest)] == "\r" else "\n"


def pasting_hint(text: str) -> str:
    """Hints at what a chat or a web page left in a file that cannot be parsed. May be empty."""
    if text.lstrip().startswith("```"):
        return " Remove the Markdown code fence around it."
    if space := re.search(r"(?m)^[^#\"'\n]*?\xa0", text):
        number = text.count("\n", 0, space.end()) + 1
        return f" Line {number} has a non-breaking space: type a plain one."
    return ""
