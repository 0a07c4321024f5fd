"""Runs one request in a terminal, from the options that all commands take to the exit status."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

import click

from bot.context import Context
from bot.core.markdown import paragraphs
from bot.core.model import Outcome, Status
from bot.core.settings import Settings
from bot.dispatch.boundary import guarded
from bot.terminal.output import print_json, print_text, progress_display
from bot.wiring import terminal_context

JSON_OPTION = click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object, for errors too.")
DIFF_OPTION = click.Option(["--diff", "with_diffs"], is_flag=True, help="Print each PR's text and diff too.")
TERMINAL_OPTIONS = [
    click.Option(
        ["--repo"], default=".", metavar="PATH|OWNER/NAME", help="A clone (default: here), or GitHub."
    ),
    click.Option(
        ["--config", "config_path"],
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="The configuration (default: the repository's .github/relbot.yaml).",
    ),
    JSON_OPTION,
]


def finish(outcome: Outcome, *, as_json: bool, diffs: dict[str, str] | None = None) -> NoReturn:
    if as_json:
        print_json(outcome)
    else:
        print_text(outcome, diffs or {})
    sys.exit(outcome.status.exit_code)


def run_in_terminal(
    work: Callable[[Context], Outcome],
    repo: str,
    config_path: Path | None,
    as_json: bool,
    with_diffs: bool = True,
) -> NoReturn:
    diffs: dict[str, str] = {}

    def run() -> Outcome:
        with (
            progress_display() as progress,
            terminal_context(Settings.from_environment(), repo, config_path, progress) as ctx,
        ):
            outcome = work(ctx)
            if as_json or outcome.status is Status.UNCHANGED or not outcome.changes:
                return outcome
            if not with_diffs:
                hint = (
                    "Add `--diff` to see each change in full." if outcome.status is Status.PLANNED else None
                )
                return replace(outcome, message=paragraphs(outcome.message, hint))
            diffs.update(_diffs(ctx, outcome))
            return outcome

    finish(guarded(run, "this command"), as_json=as_json, diffs=diffs)


def _diffs(ctx: Context, outcome: Outcome) -> dict[str, str]:
    """The diff of each change, by commit. A companion's commit is in another repository, and is left out.

    The base may itself be only planned, as in the dry run of a release's cut.
    """
    return {
        change.commit: ctx.git.diff(fork_point, change.commit)
        for change in outcome.changes
        if change.commit and ctx.git.resolve(change.commit)
        if (
            fork_point := ctx.git.merge_base(
                ctx.git.branch(change.base) or f"{change.commit}^", change.commit
            )
        )
    }


def terminal_command(run: Callable[..., Outcome]) -> click.Command:
    """Declares `run(ctx, ...)`, with its click parameters, as a command that takes the terminal's options."""

    @wraps(run)
    def callback(repo: str, config_path: Path | None, as_json: bool, **arguments: Any) -> None:
        run_in_terminal(lambda ctx: run(ctx, **arguments), repo, config_path, as_json)

    declared = click.command(run.__name__.replace("_", "-"))(callback)
    declared.params += TERMINAL_OPTIONS
    return declared
