"""YAML, JSON and TOML as trees whose leaves say where each scalar is written.

For JSON and TOML, each scalar is swapped for its number and the standard parser builds the tree.
"""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any

from bot.core.errors import Refused
from bot.core.markdown import code, plain
from bot.core.regexes import lazy_regex
from bot.pins.document import Document, pasting_hint
from bot.pins.pin import Span
from bot.pins.sparse_json import Node as Node
from bot.pins.sparse_json import sparse_json
from bot.pins.sparse_toml import sparse_toml

_JSON_TOKEN = lazy_regex(
    r"""(?P<key>"(?:[^"\\\n]|\\.)*+"(?=\s*:))|(?P<string>"(?:[^"\\\n]|\\.)*+"?)"""
    r"|(?P<ignored>//.*|/\*(?s:.*?)(?:\*/|\Z)|,(?=(?:\s|//.*+)*+[\]}]))"  # editors' JSON has these
    r"""|(?P<bare>[^\s"\[\]{},:/]+)"""
)
_JSON_BARE = lazy_regex(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null")
_TOML_TOKEN = lazy_regex(
    r"#.*"
    r'|(?P<long>"""(?:[^\\]|\\[\s\S])*?"{3,5}|' + r"'''[\s\S]*?'{3,5})"
    r"""|(?P<string>"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
    r"""|(?P<bare>[^\s"'#=\[\]{},]+(?: \d\d:[^\s#\]},]+)?)|(?P<mark>[=\[\]{},\n])"""
)
# The standard parser's time and memory grow with the square of a dotted key's parts.
_LONG_TOML_KEY = lazy_regex(
    r"""(?:^|[{,])[ \t\[]{0,99}+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){50}""",
    re.MULTILINE,
)
_NOT_FOR_YAML = lazy_regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_YAML_PREFIX = lazy_regex(r"(?:[&!]\S*\s+)*")
_YAML_ANCHOR = lazy_regex(r"(?<![^\s\[{,])&[^\s&]")
_DEEPEST = 200
_MOST_VALUES = 300_000  # that are kept in memory
_LARGEST_TOML = 4 * 2**20
_LARGEST_WHOLE = 2**16  # in a larger file, reading only a part pays


def read_trees(
    document: Document, keys: Container[str] | None = None, entry: tuple[str, str] | None = None
) -> list[Node]:
    """One tree for each document in the file.

    Given `keys`, what lies under any other may be left out. Given `entry`, which is a top-level list's key
    and some text, so may the items that lack the text.
    """
    language = _language(document)
    try:
        if language == "TOML":
            return _toml_trees(document, entry)
        return _json_trees(document, keys) if language == "JSON" else _yaml_trees(document, keys)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else plain(str(error))
        advice = " For a template, use a `variable`, `image` or `regex` pin." if "{{" in document.text else ""
        raise Refused(
            f"{code(document.path)} is not valid {language}: {cause}.{pasting_hint(document.text) or advice}"
        ) from error


def _language(document: Document) -> str:
    suffix = document.path.rpartition(".")[2].lower()
    if suffix in ("json", "toml", "yaml", "yml"):
        return "YAML" if suffix == "yml" else suffix.upper()
    if re.match(r"""\s*(?:\{\s*["/]|\[\s*[{"]|//)""", document.text):
        return "JSON"
    return "TOML" if re.match(r"(?:\s|#.*+)*+(?:\[+[\w.-]+\]|[\w.-]+[ \t]*=)", document.text) else "YAML"


def _require_few(values: int, document: Document) -> None:
    if values > _MOST_VALUES:
        raise Refused(
            f"{code(document.path)} has over {_MOST_VALUES:,} values, the most that relbot keeps. "
            "Use a `regex` pin."
        )


def _with_spans(numbered: Any, scalars: list[Span]) -> Node:
    if isinstance(numbered, dict):
        return {key: _with_spans(value, scalars) for key, value in numbered.items()}
    if isinstance(numbered, list):
        return [_with_spans(item, scalars) for item in numbered]
    return scalars[int(numbered)]


def _json_trees(document: Document, keys: Container[str] | None) -> list[Node]:
    if keys is not None and len(document.text) > _LARGEST_WHOLE:
        with suppress(ValueError):  # it has comments, or a mistake that is better named below
            return [sparse_json(document.text, keys, lambda values: _require_few(values, document))]
    scalars: list[Span] = []
    _require_few(sum(map(document.text.count, ",[{")), document)

    def number(token: re.Match[str]) -> str:
        if token["key"]:
            return token[0]
        if token["ignored"]:
            return "\n" * token[0].count("\n")
        if token["string"]:
            scalars.append(Span(token.start() + 1, token.end() - 1))
        elif _JSON_BARE.fullmatch(token[0]):
            scalars.append(Span(*token.span(), unquoted_in="JSON"))
        else:
            raise ValueError(f"{token[0][:40]} on line {document.line_number(token.start())} needs quotes")
        return f" {len(scalars) - 1} "

    try:
        return [_with_spans(json.loads(_JSON_TOKEN.sub(number, document.text)), scalars)]
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg.lower()} on line {error.lineno}") from error


def _toml_trees(document: Document, entry: tuple[str, str] | None) -> list[Node]:
    if len(document.text) > _LARGEST_TOML:
        raise Refused(
            f"{code(document.path)} is over {_LARGEST_TOML >> 20} MB, the most that relbot reads as TOML. "
            "Use a `regex` pin."
        )
    if _LONG_TOML_KEY.search(document.text):
        raise RecursionError
    if entry and len(document.text) > _LARGEST_WHOLE:
        with suppress(ValueError):  # the whole text gives a mistake its true line
            return [_toml_tree(document, sparse_toml(document.text, *entry))]
    return [_toml_tree(document, document.text)]


def _toml_tree(document: Document, text: str) -> Node:
    import tomllib

    tomllib.loads(text)
    scalars: list[Span] = []
    parts, done = [], 0
    for token in _toml_scalars(text):
        _require_few(len(scalars), document)
        quotes = 3 if token["long"] else 1 if token["string"] else 0
        parts += [text[done : token.start()], str(len(scalars))]
        span = _trimmed(text, token.start() + quotes, token.end() - quotes)
        scalars.append(span if quotes else Span(*token.span(), unquoted_in="TOML"))
        done = token.end()
    return _with_spans(tomllib.loads("".join(parts) + text[done:]), scalars)


def _toml_scalars(text: str) -> Iterator[re.Match[str]]:
    opened: list[str] = []
    in_value = False
    for token in _TOML_TOKEN.finditer(text):
        mark = token["mark"]
        if mark == "=":
            in_value = True
        elif mark in ("[", "{") and in_value:
            opened.append(mark)
            in_value = mark == "["
        elif mark in ("]", "}") and opened:
            opened.pop()
        elif mark in (",", "\n"):
            in_value = opened[-1:] == ["["]
        elif in_value and not mark and token.lastgroup:
            yield token


def _trimmed(text: str, start: int, end: int) -> Span:
    value = text[start:end]
    start += len(value) - len(value.lstrip())
    return Span(start, start + len(value.strip()))


def _yaml_trees(document: Document, keys: Container[str] | None) -> list[Node]:
    import yaml

    text = _NOT_FOR_YAML.sub("?", document.text)
    opened: list[tuple[str | None, list[Node]]] = [(None, [])]  # a mapping's keys and values alternate
    anchors: dict[str | None, Node] = {}
    events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    if keys is not None and not _YAML_ANCHOR.search(text):  # an alias may lead anywhere
        events = _under_keys(events, keys, text)
    try:
        for seen, event in enumerate(events):
            _require_few(seen // 2, document)
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, []))
                if len(opened) > _DEEPEST:
                    raise RecursionError
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, items = opened.pop()
                anchors[anchor] = (
                    _yaml_mapping(text, items) if isinstance(event, yaml.MappingEndEvent) else items
                )
                opened[-1][1].append(anchors[anchor])
            elif isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = _yaml_scalar(text, event)
                opened[-1][1].append(anchors[event.anchor])
            elif isinstance(event, yaml.AliasEvent):
                opened[-1][1].append(anchors.get(event.anchor, []))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        tab = " (it has a tab, where YAML wants spaces)" if "\t" in document.line(line) else ""
        raise ValueError(f"{error.problem} on line {line}{tab}") from error
    return opened[0][1]


def _under_keys(events: Iterator[Any], keys: Container[str], text: str) -> Iterator[Any]:
    """Leaves out the entries of mappings whose keys are not among these."""
    import yaml

    steps: dict[type, int] = {yaml.MappingStartEvent: 1, yaml.SequenceStartEvent: 1}
    steps |= {yaml.MappingEndEvent: -1, yaml.SequenceEndEvent: -1}
    at_key: list[bool | None] = [None]  # for each open collection; None in a list
    for event in events:
        step = steps.get(type(event), 0)
        if at_key[-1] and type(event) is yaml.ScalarEvent:
            key = _yaml_scalar(text, event)
            if (name := text[key.start : key.end]) not in keys and name != "<<":
                depth = 0
                while depth := depth + steps.get(type(next(events)), 0):
                    if depth > _DEEPEST:
                        raise RecursionError
                continue
        if step < 0:
            at_key.pop()
        elif at_key[-1] is not None:
            at_key[-1] = not at_key[-1]
        if step > 0:
            at_key.append(True if type(event) is yaml.MappingStartEvent else None)
        yield event


def _yaml_mapping(text: str, items: list[Node]) -> Node:
    pairs = zip(items[::2], items[1::2], strict=True)
    mapping = {text[key.start : key.end]: value for key, value in pairs if isinstance(key, Span)}
    merged = mapping.pop("<<", [])
    for base in merged if isinstance(merged, list) else [merged]:
        if isinstance(base, dict):
            mapping = base | mapping
    return mapping


def _yaml_scalar(text: str, event: Any) -> Span:
    start, end = event.start_mark.index, event.end_mark.index
    if not event.value:
        return Span(end, end)
    if prefix := _YAML_PREFIX.match(text, start, end):
        start = prefix.end()
    if event.style in ("'", '"'):
        return Span(start + 1, end - 1)
    if event.style in ("|", ">"):
        return _trimmed(text, text.index("\n", start), end)
    return Span(start, end, unquoted_in=None if event.tag else "YAML")
