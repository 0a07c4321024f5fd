"""Finds the commands in a comment."""

import difflib
import re
from collections.abc import Sequence
from functools import lru_cache

from bot.core.model import CommandLine
from bot.core.prose import unquoted_lines
from bot.core.regexes import lazy_regex
from bot.features import command_registry

_MOST_COMMANDS = 11  # one more than may run, so that the dispatcher can tell that there were too many
_LONGEST_COMMENT = 65_536  # GitHub's own limit
_MOST_LINES_READ = 10_000  # bounds the parser's time on deeply nested quotes
_LOGIN = r"[A-Za-z0-9][\w-]*"
_APP_SUFFIX = r"(?:\\?\[bot\\?\])?"
_TARGET = r"\([^\s()]*\)"
_ADDRESSED = lazy_regex(
    rf"[ \t]*(?:@({_LOGIN}){_APP_SUFFIX}|(?:\[@|@\[)({_LOGIN}){_APP_SUFFIX}\]{_TARGET}{_APP_SUFFIX})"
    r"(?:[ \t]*(?!:[\w+-]+:)[:,]|(?=\s|$))(.*)",
    re.IGNORECASE,
)
_SLASHED = lazy_regex(r"[ \t]*/(\w.*)")
_HTML_COMMENT = lazy_regex(r"<!--.*?(?:-->|$)")
_EMOJI_NAME = lazy_regex(r":[\w+-]+:")
_REMARKS = lazy_regex(
    r"thank\w*|thank-you|thx|tnx|ty|tysm|ta|many|much|cheers|kudos|bravo|good|great|nice|cool|awesome|perfect"
    r"|excellent|amazing|well|love|lgtm|ok|okay|yay|wow|lol|sorry|oops|you"
)
_ODD_SPACES = str.maketrans(dict.fromkeys("\u00a0\u2007\u202f", " ") | dict.fromkeys("\u200b\ufeff"))


def command_lines(body: str, mention: str | Sequence[str] = "bot") -> tuple[CommandLine, ...]:
    """The lines that may be commands, as typed. Each mention is in lower case, without `@` or `[bot]`.

    A repository may choose a mention of its own and the bot's login always works. Neither is known here,
    so a line to anybody is kept if it looks like a command, and the dispatcher has the last word.
    """
    lines = re.split(r"\r\n?|\n", body[:_LONGEST_COMMENT].translate(_ODD_SPACES))[:_MOST_LINES_READ]
    names, listed = tuple(command_registry.names()), [mention] if isinstance(mention, str) else mention
    mentions = {name.lower().removesuffix("[bot]") for name in listed}
    candidates = {number: line for number, text in enumerate(lines) if (line := _read(text, mentions, names))}
    if not candidates:
        return ()
    return tuple(candidates[number] for number in unquoted_lines(lines, candidates)[:_MOST_COMMANDS])


def _read(line: str, mentions: set[str], names: tuple[str, ...]) -> CommandLine | None:
    if found := _SLASHED.match(line):
        slashed = CommandLine(None, _visible(found[1]))
        return slashed if slashed.word in names else None
    if found := _ADDRESSED.match(line):
        addressed = CommandLine((found[1] or found[2]).lower(), _visible(found[3]))
        is_ours = addressed.mention in mentions and not _is_remark(addressed.text, names)
        if is_ours or _resembles(addressed.word[:40], names):
            return addressed
    return None


def _is_remark(text: str, names: tuple[str, ...]) -> bool:
    """Whether it is thanks, praise or an emoji. `thanks, merge` is not: its command must not be lost."""
    words = re.findall(r"[^\W\d_][\w-]*", _EMOJI_NAME.sub("", text[:200].lower()))
    if not words:
        return bool(text.strip("?"))  # a bare mention asks for help
    return bool(_REMARKS.fullmatch(words[0])) and not any(word in names for word in words[1:2])


def _visible(text: str) -> str:
    return _HTML_COMMENT.sub("", text).strip()


@lru_cache(maxsize=256)
def _resembles(word: str, names: tuple[str, ...]) -> bool:
    return bool(difflib.get_close_matches(word, names, n=1, cutoff=0.7))
