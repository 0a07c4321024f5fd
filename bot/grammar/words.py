"""Splits a comment's command line as people type it, which is not quite as a shell would."""

import re
from collections.abc import Iterator

from bot.core.errors import Invalid
from bot.core.frozen import frozen
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.grammar.command import Command, FreeText

LONGEST_LINE = 4000

_QUOTES = ('"“”„«»', "'‘’‚", "`")
_OPTION_WITH_VALUE = lazy_regex(r"(--[\w-]+|-[a-z]+)=(?=[^-\s])|(-[a-z])(?=[\"'“‘])")
_ARGUMENT_LIKE = lazy_regex(r"#?\d[\d.]*|v\d\S*|[<>=!~]\S*|\S*/pull/\d+\S*|(?=[a-f]*\d)[0-9a-f]{7,40}")


@frozen
class _Word:
    text: str
    quoted: bool


def split(line: str, command: Command) -> list[str]:
    """The words after a command's name. An unquoted reason runs on to the next option."""
    if len(line) > LONGEST_LINE:
        raise Invalid(f"A command may have {LONGEST_LINE:,} characters at most, and this has {len(line):,}.")
    flags = {flag for option in command.options for flag in (*option.opts, *option.secondary_opts)}
    free = {flag for option in command.options if isinstance(option.type, FreeText) for flag in option.opts}
    pending, words = list(_words(line)), []
    while pending:
        word = pending.pop(0)
        words.append(word.text)
        if word.text in free and not word.quoted and pending and not pending[0].quoted:
            ends = (
                at
                for at, later in enumerate(pending)
                if not later.quoted and later.text.split("=")[0] in flags
            )
            end = next(ends, len(pending))
            words.append(_reason(word.text, [each.text for each in pending[:end]]))
            del pending[:end]
    return words


def _reason(flag: str, words: list[str]) -> str:
    reason = " ".join(words)
    if len(words) > 1 and _ARGUMENT_LIKE.fullmatch(words[-1]):
        quoted = f'{flag} "{reason}"'
        raise Invalid(
            f"Is {code(words[-1])} part of the reason? Put quotes around the reason: {code(quoted)}"
        )
    return reason


def _words(line: str) -> Iterator[_Word]:
    rest = line.replace("\u2060", "").strip()  # pasted from a reply, it may hold our own word joiners
    while rest:
        rest = re.sub(r"^[—–](?=[a-z]{2})", "--", rest)  # what a phone makes of two hyphens
        if option := _OPTION_WITH_VALUE.match(rest):
            yield _Word(option[1] or option[2], quoted=False)
            rest = rest[option.end() :].lstrip()
            continue
        marks = next((marks for marks in _QUOTES if rest[0] in marks), None)
        end = _closing(rest, marks) if marks else None
        if marks and end is None and marks != "`":
            raise Invalid(f"The quote that opens {code(rest[:40])} is never closed.")
        if end is None:
            word, *more = rest.split(maxsplit=1)
            yield _Word(word, quoted=False)
            rest = "".join(more)
        else:
            yield _Word(rest[1:end].replace('\\"', '"'), quoted=True)
            rest = re.sub(r"^[.,;\s]+", "", rest[end + 1 :])


def _closing(text: str, marks: str) -> int | None:
    """Finds the mark that closes a quote.

    A mark closes only at a word's end. One after an `s` is an apostrophe, if another can close instead.
    """
    depth, apostrophe = 0, None
    for found in re.finditer(
        rf"(?P<opens>(?<=\s)[{marks}](?=\S))|(?<!\\)[{marks}](?=[.,;]?(?:\s|$))", text[1:]
    ):
        at = found.start() + 1
        if found["opens"] and apostrophe:
            break
        if found["opens"] or depth:
            depth += 1 if found["opens"] else -1
        elif "'" in marks and text[at - 1] == "s":
            apostrophe = at
        else:
            return at
    return apostrophe
