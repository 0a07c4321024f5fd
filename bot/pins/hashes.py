"""The `--hash` options that follow a requirement."""

import re
from collections.abc import Iterable

from bot.core.regexes import lazy_regex

_GAP = r"(?:[ \t]|\\[ \t]*\n){1,200}+"
_OPTION = r"--hash[= ]\w+:\w+"
_MARKER = r"(?:[ \t]|\\\n)*+;[^\n\\#]{0,1000}?"
_OPTIONS = lazy_regex(rf"\)?(?:{_MARKER})?{_GAP}({_OPTION}(?:{_GAP}{_OPTION})*)")


def hashes_after(text: str, version_end: int) -> tuple[int, int] | None:
    found = _OPTIONS.match(text, version_end)
    return found.span(1) if found else None


def hash_options(text: str, span: tuple[int, int], hashes: Iterable[str]) -> str:
    """Options for these hashes, sorted as pip-compile does and laid out like the ones at `span`."""
    start, end = span
    between = re.match(rf"{_OPTION}({_GAP})", text[start:end])
    gap = between or re.search(rf"({_GAP})\Z", text[max(0, start - 80) : start])
    flag = text[start : start + len("--hash=")]
    return (gap[1] if gap else " ").join(flag + digest for digest in sorted(set(hashes)))
