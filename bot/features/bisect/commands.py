"""The `bisect` command."""

import click

from bot.context import Context
from bot.core.errors import Invalid
from bot.core.model import Outcome
from bot.dependencies.searched import recall_name
from bot.features.bisect.on_clone import bisect_with
from bot.features.bisect.subject import Subject
from bot.grammar import command


@command(examples=["bisect nccl --good 2.14.3 --bad 2.17.1"], writes=True)
@click.argument("name", required=False)
@click.option("--good", metavar="VERSION", help="A version or commit that works.")
@click.option("--bad", metavar="VERSION", help="A later one that fails.")
@click.option("--commits", is_flag=True, help="Search the upstream's commits, not its releases.")
@click.option(
    "--run", metavar="COMMAND", help="In a terminal, the test: exit 0 is good, 125 skip, others bad."
)
def bisect(
    ctx: Context, name: str | None, good: str | None, bad: str | None, commits: bool, run: str | None
) -> Outcome:
    """Find the upstream release or commit that broke a bump."""
    if ctx.request.origin != "terminal":
        raise Invalid("`--run` works only in a terminal.")
    if not (name and good and bad and run and run.strip()):
        raise Invalid(
            "Give the dependency, both ends and the test: `bisect NAME --good A --bad B --run COMMAND`."
        )
    branch = ctx.current_branch
    subject = Subject(ctx, branch, ctx.tip(branch))
    return bisect_with(subject, subject.span(recall_name(ctx, branch, name), good, bad, commits=commits), run)
