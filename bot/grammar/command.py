"""A command: click's grammar, plus what the dispatcher must know to run it."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from bot.context import HostedContext
from bot.core.errors import Invalid
from bot.core.markdown import code, plain
from bot.core.model import Outcome
from bot.grammar.options import CheckedCommand

Callback = Callable[..., Outcome]
"""Takes the Context, then the parsed arguments by name."""


class FreeText(click.ParamType[str]):
    """A person's own words, which a comment need not put in quotes."""

    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not str(value).strip():
            self.fail("it is empty", param, ctx)
        return str(value).strip()


def reason_option(
    help: str = "Why, for the record.", *, required: bool = False
) -> Callable[[Callback], Callback]:
    return click.option(
        "-m", "--message", "reason", type=FreeText(), metavar="REASON", required=required, help=help
    )


companions_option = click.option(
    "--no-companions", "alone", is_flag=True, help="Open no PR in the dependency's companion repositories."
)


class Command(CheckedCommand):
    def __init__(
        self,
        name: str,
        *,
        examples: Sequence[str],
        writes: bool,
        makes_branches: bool,
        needs_github: bool,
        authorises_itself: bool,
        **options: Any,
    ) -> None:
        super().__init__(name, add_help_option=False, **options)
        self.word = name
        self.examples = examples
        self.makes_branches = makes_branches
        self.needs_github = needs_github
        self.authorises_itself = authorises_itself
        if writes:
            self.params.append(click.Option(["--dry-run"], is_flag=True, help="Only say what would happen."))

    @property
    def usage(self) -> str:
        context = click.Context(self)
        arguments = [piece for param in self.params for piece in param.get_usage_pieces(context)]
        return " ".join([self.word, *arguments, *(["[OPTIONS]"] if self.options else [])])

    def parse(self, words: Sequence[str], prefix: str) -> dict[str, Any]:
        try:
            return self.make_context(self.word, list(words)).params
        except click.UsageError as mistake:
            raise Invalid(
                f"{plain(mistake.format_message())}\n\nUsage: {code(self.usage)}. "
                f"For example: {code(f'{prefix} {self.examples[0]}')}"
            ) from None


def command(
    *,
    examples: Sequence[str],
    writes: bool = False,
    makes_branches: bool = False,
    authorises_itself: bool = False,
) -> Callable[[Callback], Command]:
    """Declares the function as the command of its name. Its role is `config.role_for` that name.

    One that `writes` gets `--dry-run`, which it sees as `ctx.dry_run`. One that `makes_branches` runs
    one at a time in its repository; any other, one at a time on its PR. One that `authorises_itself`
    calls `ctx.require` where it has to. One that takes a `HostedContext` is refused on a clone.
    """

    def declare(run: Callback) -> Command:
        return click.command(
            run.__name__.strip("_").replace("_", "-"),
            cls=Command,
            examples=examples,
            writes=writes or makes_branches,
            makes_branches=makes_branches,
            needs_github=run.__annotations__["ctx"] is HostedContext,
            authorises_itself=authorises_itself,
        )(run)

    return declare
