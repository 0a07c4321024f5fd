"""Makes text fit to send: no credentials in it, and within GitHub's limits."""

from bot.core.markdown import clip, one_line
from bot.core.redact import redact

_LONGEST_BODY = 65_536
_LONGEST_TITLE = 256
_LONGEST_STATUS = 140
_CUT = "\n\n… (cut to fit GitHub's limit)\n\n"


def text(words: str) -> str:
    return redact(words).encode(errors="replace").decode()


def title(words: str) -> str:
    return clip(one_line(text(words)), _LONGEST_TITLE)


def status(words: str) -> str:
    """Fits text to a commit status.

    GitHub refuses a description with a character of four bytes, as most emoji are.
    """
    narrow = "".join(character for character in text(words) if ord(character) <= 0xFFFF)
    return clip(one_line(narrow), _LONGEST_STATUS)


def body(words: str, longest: int = _LONGEST_BODY) -> str:
    """Fits text to a comment or description.

    A cut spares the hidden markers at the end, by which the bot knows its own comments again.
    """
    words = text(words)
    if len(words) <= longest:
        return words
    ending = _CUT + words[_markers_start(words) :].lstrip()
    kept = words[: longest - len(ending)]
    # Half a line could leave a code span open, and so wake a mention inside it.
    return (kept.rpartition("\n")[0] or kept) + ending


def _markers_start(words: str) -> int:
    start = len(words)
    while (before := words[:start].rstrip()).endswith("-->"):
        opening = before.rfind("<!--")
        if opening < 0 or len(words) - opening > _LONGEST_BODY // 2:
            break
        start = opening
    return start
