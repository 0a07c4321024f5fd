"""Reads YAML as typed: every scalar stays text (`3.10` is not 3.1), and every key knows its line."""

import json
from dataclasses import dataclass, field

import yaml

from bot.core.frozen import frozen
from bot.pins.document import pasting_hint

KeyPath = tuple[str | int, ...]

LARGEST_CONFIG = 2**20
# These two count what aliases stand for, since those can make a small file expand without end.
_MOST_NODES = 50_000
_MOST_CHARACTERS = 2_000_000
_DEEPEST = 30
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@frozen
class Mistake:
    line: int
    key: KeyPath
    message: str


class _Unreadable(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.mistake = Mistake(line, (), message)


@dataclass
class ConfigDocument:
    content: object = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    _nodes: int = 0
    _characters: int = 0

    @classmethod
    def read(cls, data: bytes) -> "ConfigDocument":
        document = cls()
        try:
            root = _compose(_decode(data))
            document.content = document._convert(root, ()) if root else None
        except _Unreadable as unreadable:
            document.mistakes = [unreadable.mistake]
        return document

    def mistake(self, key: KeyPath, message: str) -> Mistake:
        """A mistake on the line of this key, or of the nearest one above it that the file has."""
        known = next((key[:depth] for depth in range(len(key), 0, -1) if key[:depth] in self.lines), ())
        return Mistake(self.lines.get(known, 1), known, message)

    def _convert(self, node: yaml.Node, path: KeyPath) -> object:
        self._nodes += 1
        self._characters += sum(len(text) for text in (node.value, *path[-1:]) if isinstance(text, str))
        _require_small(node.start_mark.line + 1, self._nodes, len(path), self._characters)
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*path, index)) for index, item in enumerate(node.value)]
        return None if node.tag.endswith(":null") else node.value

    def _mapping(self, node: yaml.MappingNode, path: KeyPath) -> dict[str, object]:
        inherited: dict[str, object] = {}
        own: dict[str, object] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise _Unreadable(line, "a key must be text. Put quotes around a value that has braces")
            if key.tag.endswith(":merge"):
                inherited |= self._inherited(value, path)
            elif key.value in own:
                first = self.lines[(*path, key.value)]
                self.mistakes.append(
                    Mistake(line, (*path, key.value), f"repeated; it is on line {first} too")
                )
            else:
                self.lines[(*path, key.value)] = line
                own[key.value] = self._convert(value, (*path, key.value))
        return inherited | own

    def _inherited(self, node: yaml.Node, path: KeyPath) -> dict[str, object]:
        merged: dict[str, object] = {}
        for parent in reversed(node.value if isinstance(node, yaml.SequenceNode) else [node]):
            content = self._convert(parent, (*path, "<<"))
            if not isinstance(content, dict):
                raise _Unreadable(node.start_mark.line + 1, "`<<` needs a mapping")
            merged |= content
        return merged


def _require_small(line: int, nodes: int, depth: int, characters: int = 0) -> None:
    if depth > _DEEPEST:
        raise _Unreadable(line, f"too deeply nested: the limit is {_DEEPEST} levels")
    if nodes > _MOST_NODES:
        raise _Unreadable(line, f"too large: the limit is {_MOST_NODES:,} values")
    if characters > _MOST_CHARACTERS:
        raise _Unreadable(line, f"too large: the limit is {_MOST_CHARACTERS:,} characters, aliases included")


def _measure(text: str) -> None:
    """Checks the limits before a tree is built, which takes far more memory than the text."""
    depth = 0
    for seen, event in enumerate(yaml.parse(text, _Loader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        # A value comes with at most three events: its key, its start and its end.
        _require_small(event.start_mark.line + 1 if event.start_mark else 1, seen // 3 - 1, depth - 1)


def _decode(data: bytes) -> str:
    if len(data) > LARGEST_CONFIG:
        raise _Unreadable(1, f"too large: the limit is {LARGEST_CONFIG >> 20} MB")
    try:
        return data.decode(json.detect_encoding(data))  # YAML's encodings are JSON's
    except UnicodeDecodeError as error:
        raise _Unreadable(
            data.count(b"\n", 0, error.start) + 1, "not UTF-8. Save the file as UTF-8"
        ) from None


def _compose(text: str) -> yaml.Node | None:
    try:
        _measure(text)
        root: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        if "nesting depth" in str(error.problem):  # the parser looks ahead, and has a higher limit of its own
            _require_small(line + 1, 0, _DEEPEST + 1)
        source = "".join(text.splitlines()[line : line + 1])
        hint = pasting_hint(text) or _hint(source)
        raise _Unreadable(line + 1, f"not valid YAML: {error.problem}.{hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise _Unreadable(line, "holds a control character, which YAML forbids") from None
    return root


def _hint(line: str) -> str:
    if "\t" in line:
        return " The line has a tab; YAML indents with spaces."
    if any(character in line for character in "{*@>"):
        return " A value with `{`, `*`, `@` or `>` may need quotes."
    return ""
