"""The `help` command."""

from contextlib import suppress

import click

from bot.context import Context
from bot.core.errors import Invalid
from bot.core.markdown import block, code, one_line, paragraphs, table
from bot.core.model import Outcome, Status
from bot.features import command_registry
from bot.grammar import Command, command
from bot.grammar.messages import unknown_command


@command(examples=["help", "help bump"], authorises_itself=True)
@click.argument("name", metavar="[COMMAND]", required=False)
def help_(ctx: Context, name: str | None) -> Outcome:
    """List the commands, or explain one."""
    with suppress(Invalid):  # help must work where the configuration is broken
        ctx.require("help")
    if name is None:
        return Outcome(Status.DONE, _overview(ctx))
    if found := command_registry.find(name):
        return Outcome(Status.DONE, _manual(ctx, found))
    raise Invalid(unknown_command(name, command_registry.names(), ctx.command_prefix))


def _overview(ctx: Context) -> str:
    rows = [
        [code(f"{ctx.command_prefix} {each.examples[0]}"), each.get_short_help_str(200), _role(ctx, each)]
        for each in filter(None, map(command_registry.find, command_registry.names(aliases=False)))
    ]
    more = f"{code(f'{ctx.command_prefix} help COMMAND')} lists a command's options."
    return paragraphs(table(["Example", "What it does", "Needs"], rows), more)


def _manual(ctx: Context, found: Command) -> str:
    records = filter(None, (option.get_help_record(click.Context(found)) for option in found.options))
    options = [[code(flags), text] for flags, text in records]
    return paragraphs(
        f"{code(found.usage)} (needs {_role(ctx, found)} access)",
        *map(one_line, (found.help or "").split("\n\n")),
        table(["Option", "Meaning"], options) if options else None,
        block("\n".join(f"{ctx.command_prefix} {example}" for example in found.examples)),
    )


def _role(ctx: Context, found: Command) -> str:
    return str(ctx.readable_config.role_for(found.word))
