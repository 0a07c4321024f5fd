"""The `relbot` command: the comments' grammar, plus the commands that only a terminal has."""

import importlib
import logging
import pkgutil
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bot import __version__
from bot.core.errors import RelbotError
from bot.core.markdown import code, paragraphs, plain
from bot.core.model import Outcome, Status
from bot.core.redact import redact
from bot.core.settings import Settings
from bot.dispatch.boundary import execute, status_of
from bot.features import command_registry
from bot.grammar import Command
from bot.grammar.messages import unknown_command
from bot.grammar.options import CheckedCommand
from bot.terminal import commands as terminal_commands
from bot.terminal.session import DIFF_OPTION, TERMINAL_OPTIONS, finish, run_in_terminal
from bot.wiring import repo_to_check

_COMPLETION = """\b
Shell completion:
  bash  eval "$(_RELBOT_COMPLETE=bash_source relbot)"
  zsh   eval "$(_RELBOT_COMPLETE=zsh_source relbot)"
  fish  _RELBOT_COMPLETE=fish_source relbot | source"""


def _terminal_only() -> dict[str, str]:
    return {
        module.name.replace("_", "-"): module.name
        for module in pkgutil.iter_modules(terminal_commands.__path__)
    }


class _Commands(click.Group):
    """The group of all commands. It imports only the one that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*command_registry.names(aliases=False), *_terminal_only()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if shared := command_registry.find(cmd_name):
            return _for_terminal(shared)
        if module := _terminal_only().get(cmd_name.lower()):
            declared = vars(importlib.import_module(f"{terminal_commands.__name__}.{module}")).values()
            own = next(value for value in declared if isinstance(value, click.Command))
            return CheckedCommand(
                own.name, callback=own.callback, params=own.params, help=own.help, epilog=own.epilog
            )
        if ctx.resilient_parsing:
            return None
        raise _UnknownCommand(unknown_command(cmd_name, self.list_commands(ctx), "relbot"))


class _UnknownCommand(click.UsageError):
    """The error for a word that is no command. Its message is Markdown already."""


def _for_terminal(command: Command) -> click.Command:
    def callback(repo: str, config_path: Path | None, as_json: bool, **arguments: Any) -> None:
        with_diffs = arguments.pop("with_diffs", True)
        if command.word == "help" and not as_json and repo == ".":  # needs no clone, and covers every command
            relbot.main([*filter(None, arguments.values()), "--help"], "relbot")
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


@click.group(cls=_Commands, epilog=_COMPLETION, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="relbot")
def relbot() -> None:
    """Bump, revert and release a repository's pinned dependencies."""


class _Redacted(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def main(arguments: Sequence[str] | None = None) -> None:
    as_json = "--json" in (sys.argv if arguments is None else arguments)
    if logging.lastResort:
        logging.lastResort.setFormatter(_Redacted())
    try:
        sys.exit(relbot.main(arguments, prog_name="relbot", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as bare:
        click.echo(bare.format_message())
    except click.UsageError as mistake:
        finish(Outcome(Status.INVALID, _explained(mistake)), as_json=as_json)
    except RelbotError as error:
        finish(Outcome(status_of(error), redact(str(error))), as_json=as_json)
    except click.Abort:
        sys.exit(130)


def _explained(mistake: click.UsageError) -> str:
    if isinstance(mistake, _UnknownCommand):
        return mistake.message
    where = mistake.ctx.command_path if mistake.ctx else "relbot"
    advice = (
        "Options come after the command. "
        if where == "relbot" and isinstance(mistake, click.NoSuchOption)
        else ""
    )
    return paragraphs(plain(mistake.format_message()), f"{advice}See {code(f'{where} --help')}.")
