"""Tells what the author of some Markdown says from what is only code, quoted or hidden."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from bot.core.regexes import lazy_regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Inline tokens carry no line numbers, so each line of interest is parsed with a numbered mark in front.
_MARK = "\ue000"
_MARKS = lazy_regex(rf"{_MARK}(\d+){_MARK}")
_HTML = lazy_regex(
    r"<!--.*?(?:-->|(?P<unclosed>\Z))|<(?P<closing>/?)(?:blockquote|pre|code|details)(?=[\s>])",
    re.IGNORECASE | re.DOTALL,
)
# A pasted screenshot is such a tag. It opens an HTML block, but the lines below it are shown as any others.
_LONE_TAG = lazy_regex(r"^ {0,3}<(?:img|br)\b[^<>]*>\s*$", re.IGNORECASE)
_MOST_OPENERS = 500  # the parser's time on a paragraph grows with the square of its `<` and `[`
_COMMENT = lazy_regex(r"<!--.*?-->", re.DOTALL)
_CODE_SPAN = lazy_regex(r"(?<!`)(`+)[^`\n]+\1(?!`)")


def without_code(text: str, *, keep_spans: bool = False) -> str:
    """The text without its fenced code, its HTML comments and, unless they are kept, its code spans."""
    lines = re.split(r"\r\n?|\n", text)
    may_have_fence = "```" in text or "~~~" in text
    for block in _blocks("\n".join(lines)) if may_have_fence else ():
        if block.type == "fence" and block.map:
            start, end = block.map
            lines[start:end] = [""] * (end - start)
    # Searching only as far as the last `-->` keeps the time linear.
    closed, closer, rest = "\n".join(lines).rpartition("-->")
    visible = _COMMENT.sub("", closed + closer) + rest
    return visible if keep_spans else _CODE_SPAN.sub("``", visible)


def headings(text: str) -> Iterator[tuple[int, int]]:
    """Yields each heading's row, counted from 0, and its level."""
    for block in _blocks(text.replace("\r", "")):
        if block.type == "heading_open" and block.map:
            yield block.map[0], int(block.tag[1])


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


def _parser(*disabled: str) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most commands read no Markdown

    return MarkdownIt("commonmark").disable(disabled)


def _blocks(source: str) -> list["Token"]:
    return _parser("inline").parse(source)


def _tokens(source: str) -> Iterator["Token"]:
    """Yields blocks and their spans. Text past the limit on openers is left unread, so it never fires."""
    openers_left, spans = _MOST_OPENERS, _parser("emphasis", "entity")
    for block in _blocks(source):
        if block.type != "inline":
            yield block
        elif _MARK in block.content or _HTML.search(block.content):
            openers_left -= block.content.count("<") + block.content.count("[")
            if openers_left < 0:
                return
            yield from spans.parseInline(block.content)[0].children or ()
