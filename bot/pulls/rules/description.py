"""The bot's own section of a PR's description. What people write around it is theirs."""

import re

from bot.core import markers
from bot.core.markdown import paragraphs
from bot.core.prose import without_code
from bot.core.regexes import lazy_regex

START, END = markers.tag("section", "v1"), markers.tag("section-end", "v1")
_SEAL = "<!-- relbot:signed v1 proposal "
_ROOM = 60_000  # GitHub takes 65,536 characters, and the signed record needs some
_LINKS = lazy_regex(
    r"^ {0,3}(?:[-*+] +)?Depends-On:"
    r"|\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {1,9}(?:[\w./-]{0,140}#|https?://\S{1,200}/(?:issues|pull)/)\d",
    re.IGNORECASE,
)
_COMPANION_LINK = lazy_regex(r"^A companion PR: .*\n\nDepends-On: [\w./-]+#\d+$", re.MULTILINE)


def rewritten(body: str, text: str) -> str:
    """Puts new text into the bot's section of a description.

    `Depends-On` and `Fixes` lines that people wrote inside the section move to below it.
    """
    before, own, after = _split(body.replace("\r\n", "\n"))
    if text.strip() == markers.without_markers(body).strip():  # the description is to stay as it is
        return without_record(body)
    present = {line.strip() for line in paragraphs(before, text, after).splitlines()}
    theirs = dict.fromkeys(line for line in _link_lines(own) if line not in present)
    after = paragraphs("\n".join(theirs), after)
    return paragraphs(before, f"{START}\n{_fitted(text, _ROOM - len(before) - len(after))}\n\n{END}", after)


def without_record(body: str) -> str:
    """A description without any of the bot's markers, but for the two around its section."""
    pieces = re.split(f"({START}|{END})", body)
    return "".join(each if each in (START, END) else markers.without_markers(each) for each in pieces)


def _split(body: str) -> tuple[str, str, str]:
    """The text before, in and after the bot's section.

    Release 0.1 marked no section, and people may delete a marker. Then it starts at the signed record,
    and runs to the end.
    """
    start = max(0, body.find(START if START in body else _SEAL))
    own, _, after = body[start:].partition(END)
    before, own, after = (markers.without_markers(each).strip() for each in (body[:start], own, after))
    return before, own, after


def _link_lines(section: str) -> list[str]:
    """The lines that tie the PR to another or to an issue, except quotations and the bot's own."""
    lines = without_code(_COMPANION_LINK.sub("", section), keep_spans=True).splitlines()
    unquoted = (line for line in lines if not line.lstrip().startswith((">", "|")))
    return [line.strip() for line in unquoted if _LINKS.search(re.sub("`[^`]*`", "``", line))]


def _fitted(text: str, room: int) -> str:
    """Cuts the bot's text at a line's end, so that GitHub's limit never costs a person's words."""
    if len(text) <= room:
        return text
    return text[: max(0, room)].rpartition("\n")[0] + "\n\n… (cut to fit GitHub's limit)"
