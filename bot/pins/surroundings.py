"""Finds a `key` pin in another version of a large file by the text around it, without parsing it."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.pins.pin import Match, Pin

_SMALLEST_FILE = 2**16
_REACH = 300
_VALUE = lazy_regex(rb"[\w.+!~:/@=<>^*-]{1,200}")


@frozen
class Surroundings:
    match: Match
    before: bytes
    after: bytes

    @classmethod
    def of(cls, pin: Pin, data: bytes, matches: Sequence[Match]) -> "Surroundings | None":
        """The text around a pin's only match. None where parsing is cheap, or the text would not tell."""
        if pin.kind != "key" or pin.where or len(data) < _SMALLEST_FILE or len(matches) != 1:
            return None
        text, span = Document(matches[0].path, data).text, matches[0].span
        newline = "\r\n" if b"\r\n" in data else "\n"
        before, after = (
            part.replace("\n", newline).encode(errors="replace")
            for part in (text[max(0, span.start - _REACH) : span.start], text[span.end : span.end + _REACH])
        )
        return cls(matches[0], before, after) if data.count(before) == 1 else None

    def find(self, data: bytes, *, opaque: bool) -> Match | None:
        """The match with the value that stands in the same surroundings, if they are there exactly once."""
        at = data.find(self.before)
        value = _VALUE.match(data, at + len(self.before)) if at >= 0 else None
        if not value or not data.startswith(self.after, value.end()) or data.find(self.before, at + 1) >= 0:
            return None
        text = value[0].decode()
        fields = self.match.template.fit(text, opaque=opaque)
        return None if fields is None else replace(self.match, text=text, fields=fields)
