"""Which PR a command is about: the one it was written on or, in a terminal, the one it names."""

from bot.context import HostedContext
from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.forge.records import PullRequest
from bot.history.landed import is_change, parse_as_written


def named_pull(ctx: HostedContext, command: str, typed: str | None) -> PullRequest:
    """Finds the PR that a command is about.

    A comment cannot name another PR: jobs about one PR run in order only if they start there.
    """
    number = parse_as_written(ctx, typed).number if typed and is_change(typed) else None
    if typed and number is None:
        raise Invalid(f"I did not expect {code(typed)}. See {code(f'{ctx.command_prefix} help {command}')}.")
    if ctx.request.comment is None:
        if number is None:
            raise Invalid(f"Name the pull request: {code(f'{ctx.command_prefix} {command} 123')}")
    elif ctx.request.pull_number and number in (None, ctx.request.pull_number):
        number = ctx.request.pull_number
    else:
        place = f"#{number}" if number else "a pull request"
        raise Invalid(f"{code(command)} acts on the pull request that it is written on. Ask on {place}.")
    return ctx.forge.pull(number) or ctx.pull(number)  # a new look: an earlier line may have rebased it
