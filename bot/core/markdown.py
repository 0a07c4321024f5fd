"""Markdown building blocks. Text from users and upstreams passes through one of them, and stays text."""

import re
from collections.abc import Iterable, Sequence

from bot.core.regexes import lazy_regex

_JOINER = "\u2060"  # invisible, and breaks up whatever GitHub or a bot would act on
_ACTIVE = lazy_regex(
    r"(?<![a-z0-9])@(?=\w)"  # mentions, also in `_@name_` and straight after a word of another script
    r"|#(?=\d)|\bGH-(?=\d)|/(?=(?:issues|pull)/\d)"  # references, which closing keywords need
    r"|\[(?=\s*(?:skip[ -]|no ci|ci[ -]skip|actions skip))|\bskip-(?=checks)"
    r"|^[ \t]*/(?=\w)"  # slash commands
    r"|<(?=!--)|&(?=#?\w+;)"
    r"|\b(?:This(?= reverts commit)|Depends(?=-On:)|Relbot(?=-\w+:)|Pull(?= Request resolved:))",
    re.IGNORECASE | re.MULTILINE,
)
_LONGEST_TYPO = 200
_LONGEST_UNFOLDED, _SHOWN_OF_FOLDED = 12, 8
_CLOSES_OR_SKIPS = lazy_regex(r"(?:clos|fix|resolv)\w{0,9}+:? \S{0,300}[#/]\d|skip|no ci", re.IGNORECASE)
_CONTROL = lazy_regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _printable(text: str) -> str:
    return _CONTROL.sub("", text.encode(errors="replace").decode())


def defuse(text: str) -> str:
    """Makes text safe for a commit message or a title.

    It can then not mention, close, skip CI, command or pose as a trailer.
    """
    return _ACTIVE.sub(lambda found: found[0] + _JOINER, _printable(text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain(text: str) -> str:
    """Someone's words on one line of Markdown, with no markup of their own."""
    return re.sub(r"([\\`*~\[\]<>]|(?<!\w)_|_(?!\w))", r"\\\1", defuse(one_line(text)))


def code(text: object) -> str:
    """A code span that the text cannot break out of."""
    content = _printable(one_line(str(text))).replace("<!--", f"<{_JOINER}!--")
    if _CLOSES_OR_SKIPS.search(content):
        content = defuse(content)  # a squash merge copies the body to a commit, where spans protect nothing
    ticks = "`" * (max(map(len, re.findall("`+", content)), default=0) + 1)
    padding = " " if "`" in content or not content else ""
    return f"{ticks}{padding}{content}{padding}{ticks}"


def block(text: str, language: str = "text") -> str:
    """A fenced block of our own text, such as a command to paste. Defuse other people's first."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{_printable(text).rstrip()}\n{fence}"


def link(label: str, url: str | None) -> str:
    """Makes a link, or gives the bare label where there is no web URL. `label` is Markdown already."""
    if not url or not url.startswith(("https://", "http://")):
        return label
    return "[{}]({})".format(label, re.sub(r"[\s()<>|]", lambda found: f"%{ord(found[0]):02X}", url))


def bullets(items: Iterable[str], most: int | None = None, *, fold: bool = True) -> str:
    """A list of `most` items at most. A long one shows its start, and folds the rest away."""
    lines = [f"- {item}" for item in items]
    total = len(lines)
    if most is not None and total > most:
        lines[most:] = [f"- and {total - most} more"]
    if not fold or len(lines) <= _LONGEST_UNFOLDED:
        return "\n".join(lines)
    shown, rest = "\n".join(lines[:_SHOWN_OF_FOLDED]), "\n".join(lines[_SHOWN_OF_FOLDED:])
    return paragraphs(shown, details(f"{total - _SHOWN_OF_FOLDED:,} more", rest))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def details(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def series(items: Iterable[str], conjunction: str = "and") -> str:
    """Joins items as prose: `a`, `a and b`, `a, b and c`."""
    *leading, last = list(items) or [""]
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def codes(items: Iterable[object], conjunction: str = "and") -> str:
    return series(map(code, items), conjunction)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def suggestion(typed: str, known: Iterable[str]) -> str:
    """Words a "Did you mean" sentence to append, with its leading space. Empty when nothing is close."""
    if len(typed) > _LONGEST_TYPO:
        return ""
    by_lower = {name.lower(): name for name in known if len(name) <= 2 * _LONGEST_TYPO}
    import difflib  # only a mistake needs it

    close = difflib.get_close_matches(typed.lower(), by_lower, n=1)
    return f" Did you mean {code(by_lower[close[0]])}?" if close else ""
