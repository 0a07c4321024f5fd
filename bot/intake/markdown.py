"""Finds the lines of a comment that are its author's own words: not quoted, not code, not hidden."""

import re
from collections.abc import Collection, Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Inline tokens carry no line numbers, so each line of interest is parsed with a numbered mark in front.
_MARK = "\ue000"
_MARKS = re.compile(rf"{_MARK}(\d+){_MARK}")
_HTML = re.compile(
    r"<!--.*?(?:-->|(?P<unclosed>\Z))|<(?P<closing>/?)(?:blockquote|pre|code|details)(?=[\s>])",
    re.IGNORECASE | re.DOTALL,
)
# A pasted screenshot is such a tag. It opens an HTML block, but the lines below it are shown as any others.
_LONE_TAG = re.compile(r"^ {0,3}<(?:img|br)\b[^<>]*>\s*$", re.IGNORECASE)
_MOST_OPENERS = 500  # the parser's time on a paragraph grows with the square of its `<` and `[`

_blocks = MarkdownIt("commonmark").disable("inline")
_spans = MarkdownIt("commonmark").disable(["emphasis", "entity"])


def unquoted_lines(lines: Sequence[str], numbers: Collection[int]) -> list[int]:
    """Those of the line numbers whose lines start as ordinary text, in order."""
    marked = [_LONE_TAG.sub("?", line.replace(_MARK, "?")) for line in lines]
    for number in numbers:
        text = marked[number].lstrip(" \t")
        marked[number] = f"{marked[number].removesuffix(text)}{_MARK}{number}{_MARK}{text}"

    found: list[int] = []
    quotes = elements = 0
    for token in _tokens("\n".join(marked)):
        if token.type.startswith(("blockquote_", "link_")):
            quotes += token.nesting
        elif token.type.startswith("html_"):
            for tag in _HTML.finditer(token.content):
                if tag["unclosed"] is not None:
                    return found
                if tag["closing"] is not None:
                    elements = max(0, elements + (-1 if tag["closing"] else 1))
        elif token.type == "text" and not quotes and not elements:
            found += map(int, _MARKS.findall(token.content))
    return found


def _tokens(source: str) -> Iterator[Token]:
    """Blocks and their spans. Text past the limit on openers is left unread, so it never fires."""
    openers_left = _MOST_OPENERS
    for block in _blocks.parse(source):
        if block.type != "inline":
            yield block
        elif _MARK in block.content or _HTML.search(block.content):
            openers_left -= block.content.count("<") + block.content.count("[")
            if openers_left < 0:
                return
            yield from _spans.parseInline(block.content)[0].children or ()
