"""Reads only some keys of a large JSON file. The standard scanner skips the rest, and keeps none of it."""

import json
from collections.abc import Callable, Container
from typing import TypeAlias

from bot.core.regexes import lazy_regex
from bot.pins.pin import Span

Node: TypeAlias = "dict[str, Node] | list[Node] | Span"

_SPACE = lazy_regex(r"[ \t\n\r]*+")
_MARK = lazy_regex(r"[ \t\n\r]*+(.?)[ \t\n\r]*+")


def sparse_json(text: str, keys: Container[str], on_count: Callable[[int], None]) -> Node:
    """The tree, with only these keys. Raises ValueError unless the text is strict JSON.

    `on_count` is told how many values have been kept so far.
    """
    reader = _Reader(text, keys, on_count)
    reader.skip_space()
    tree = reader.value()
    reader.mark("")
    return tree


class _Reader:
    def __init__(self, text: str, keys: Container[str], on_count: Callable[[int], None]) -> None:
        self._text, self._keys, self._on_count = text, keys, on_count
        self._at = self._kept = 0
        self._decode = json.JSONDecoder(object_pairs_hook=bool, parse_int=bool, parse_float=bool).raw_decode

    def value(self) -> Node:
        self._kept += 1
        self._on_count(self._kept)
        start = self._at
        if self._text.startswith("{", start):
            return self._object()
        if self._text.startswith("[", start):
            return self._array()
        is_string = isinstance(self._skip(), str)
        return Span(start + 1, self._at - 1) if is_string else Span(start, self._at, unquoted_in="JSON")

    def _object(self) -> Node:
        members: dict[str, Node] = {}
        more = self._open("}")
        while more:
            if not isinstance(key := self._skip(), str):
                raise ValueError("a key must be a string")
            self.mark(":")
            if key in self._keys:
                members[key] = self.value()
            else:
                self._skip()
            more = self.mark(",", "}") == ","
        return members

    def _array(self) -> Node:
        items: list[Node] = []
        more = self._open("]")
        while more:
            items.append(self.value())
            more = self.mark(",", "]") == ","
        return items

    def _open(self, closer: str) -> bool:
        """Steps into an object or an array. Returns whether it holds anything, and else steps out again."""
        self._at += 1
        self.skip_space()
        is_empty = self._text.startswith(closer, self._at)
        self._at += is_empty
        return not is_empty

    def _skip(self) -> object:
        value, self._at = self._decode(self._text, self._at)
        return value

    def skip_space(self) -> None:
        found = _SPACE.match(self._text, self._at)
        self._at = found.end() if found else self._at

    def mark(self, *expected: str) -> str:
        found = _MARK.match(self._text, self._at)
        if not found or found[1] not in expected:
            raise ValueError(f"expected one of {expected}")
        self._at = found.end()
        return found[1]
