"""Imports one command, and gives it its terminal form."""

import importlib
import re
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bot.core.settings import Settings
from bot.dispatch.boundary import execute
from bot.features import command_registry
from bot.grammar import Command
from bot.grammar.options import CheckedCommand
from bot.terminal.listing import terminal_only
from bot.terminal.session import DIFF_OPTION, TERMINAL_OPTIONS, run_in_terminal
from bot.wiring import repo_to_check


def load(name: str) -> click.Command | None:
    if shared := command_registry.find(name):
        return _for_terminal(shared)
    if module := terminal_only().get(name.lower()):
        declared = vars(importlib.import_module(module)).values()
        own = next(value for value in declared if isinstance(value, click.Command))
        return CheckedCommand(
            own.name, callback=own.callback, params=own.params, help=own.help, epilog=own.epilog
        )
    return None


def _for_terminal(command: Command) -> click.Command:
    def callback(repo: str, config_path: Path | None, as_json: bool, **arguments: Any) -> None:
        with_diffs = arguments.pop("with_diffs", True)
        if command.word == "help" and not as_json and repo == ".":  # needs no clone, and covers every command
            click.get_current_context().find_root().command.main(
                [*filter(None, arguments.values()), "--help"], "relbot"
            )
        is_unsaid = click.get_current_context().get_parameter_source("repo") is ParameterSource.DEFAULT
        if command.word == "check" and config_path and is_unsaid:
            repo = repo_to_check(Settings.from_environment(), config_path)
        run_in_terminal(lambda ctx: execute(ctx, command, arguments), repo, config_path, as_json, with_diffs)

    return CheckedCommand(
        command.word,
        callback=callback,
        params=[*command.params, *([DIFF_OPTION] if command.word == "check" else []), *TERMINAL_OPTIONS],
        help=command.help,
        epilog="\b\nExamples:\n"
        + "\n".join(f"  relbot {_for_shell(example)}" for example in command.examples),
    )


def _for_shell(example: str) -> str:
    """Drops the `#` from an example's `#123`, which a shell would take for a comment."""
    return re.sub(r"(?<= )#(?=\d)", "", example)
