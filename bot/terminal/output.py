"""Prints an outcome: as JSON, as plain text when piped, or in colour."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import click

from bot.core.markdown import code, codes, paragraphs
from bot.core.model import Change, Outcome
from bot.core.regexes import lazy_regex

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_HEADERS = ("diff --git", "index ", "+++ ", "--- ")
_CONTROL = lazy_regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_json(outcome: Outcome) -> None:
    answer = asdict(outcome)
    extra = answer.pop("extra")
    click.echo(json.dumps(answer | extra))


def print_text(outcome: Outcome, diffs: Mapping[str, str]) -> None:
    """Prints an outcome and its diffs.

    `diffs` is by commit. A request that did not succeed is reported on standard error.
    """
    described = [change.body for change in outcome.changes if change.commit in diffs and change.url is None]
    _print_markdown(_without_repeats(outcome.message, described), to_errors=outcome.status.exit_code > 0)
    for change in outcome.changes:
        if change.commit in diffs:
            click.echo()
            if change.url is None:
                _print_markdown(_pull_request(change) + "\n", to_errors=False)
            for line in diffs[str(change.commit)].splitlines():
                is_header = line.startswith(_HEADERS)
                colour = None if is_header else _COLOURS.get(line[:1])
                click.secho(_CONTROL.sub("", line), fg=colour, bold=is_header or None)


def _without_repeats(reply: str, descriptions: Sequence[str]) -> str:
    """Drops the notes of a reply that the PRs' texts, printed below it, have too."""
    if not descriptions:
        return reply
    below = {line.removeprefix("- ") for text in descriptions for line in text.splitlines()}
    first, *notes = reply.split("\n\n")
    fresh = (
        note for note in notes if any(line.removeprefix("- ") not in below for line in note.splitlines())
    )
    return paragraphs(first, *fresh)


def _pull_request(change: Change) -> str:
    labels = f", labelled {codes(change.labels)}" if change.labels else ""
    return paragraphs(
        f"## {change.title}", f"{code(change.branch)} into {code(change.base)}{labels}", change.body
    )


def _print_markdown(text: str, *, to_errors: bool) -> None:
    text = re.sub(r"<details><summary>(.*?)</summary>", r"\1:", text).replace("\n\n</details>", "")
    if not (sys.stderr if to_errors else sys.stdout).isatty():
        click.echo(text, err=to_errors)
        return
    from rich.console import Console  # slow to import, and a pipe needs none of it
    from rich.markdown import Markdown

    Console(stderr=to_errors).print(Markdown(text, inline_code_theme="ansi_dark", code_theme="ansi_dark"))


@contextmanager
def progress_display() -> Iterator[Callable[[str], None]]:
    """A spinner on standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Working") as status:
        yield lambda doing: status.update(Text(doing))
