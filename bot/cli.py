"""The `relbot` command: the comments' grammar, plus the commands that only a terminal has."""

import logging
import sys
from collections.abc import Sequence

import click

from bot import __version__
from bot.core.errors import RelbotError
from bot.core.markdown import code, paragraphs, plain
from bot.core.model import Outcome, Status
from bot.core.redact import redact
from bot.terminal import listing

_COMPLETION = """\b
Shell completion:
  bash  eval "$(_RELBOT_COMPLETE=bash_source relbot)"
  zsh   eval "$(_RELBOT_COMPLETE=zsh_source relbot)"
  fish  _RELBOT_COMPLETE=fish_source relbot | source"""


class _Commands(click.Group):
    """The group of all commands. It imports only the one that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(listing.modules())

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        described = (
            click.Command(row[0], help=listing.description(*row)) for row in listing.modules().items()
        )
        click.Group(commands=list(described)).format_commands(ctx, formatter)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from bot.grammar.messages import unknown_command  # `--version` and `--help` need neither
        from bot.terminal.loading import load

        command = load(cmd_name)
        if command is None and not ctx.resilient_parsing:
            raise _UnknownCommand(unknown_command(cmd_name, self.list_commands(ctx), "relbot"))
        return command


class _UnknownCommand(click.UsageError):
    """The error for a word that is no command. Its message is Markdown already."""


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
    except (click.UsageError, RelbotError) as error:
        _report(error, as_json)
    except click.Abort:
        sys.exit(130)


def _report(error: click.UsageError | RelbotError, as_json: bool) -> None:
    from bot.dispatch.boundary import status_of  # `--version` and `--help` need neither
    from bot.terminal.session import finish

    if isinstance(error, click.UsageError):
        finish(Outcome(Status.INVALID, _explained(error)), as_json=as_json)
    finish(Outcome(status_of(error), redact(str(error))), as_json=as_json)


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
