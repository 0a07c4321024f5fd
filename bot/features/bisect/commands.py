"""The `bisect` command."""

import click

from bot.context import Context, HostedContext
from bot.core.errors import Invalid
from bot.core.model import Outcome
from bot.dependencies.searched import recall_name
from bot.features.bisect.subject import Subject
from bot.grammar import command
from bot.pulls.named_pull import named_pull


@command(
    examples=[
        "bisect",
        'bisect --check "trunk / linux-h100"',
        "bisect nccl --commits --good 2.16.5 --bad 2.17.1",
        "bisect --cancel",
    ],
    writes=True,
)
@click.argument("name", required=False)
@click.option("--good", metavar="VERSION", help="A version or commit that works.")
@click.option("--bad", metavar="VERSION", help="A later one that fails.")
@click.option("--commits", is_flag=True, help="Search the upstream's commits, not its releases.")
@click.option(
    "--run", metavar="COMMAND", help="In a terminal, the test: exit 0 is good, 125 skip, others bad."
)
@click.option(
    "--check", "checks", metavar="JOB", multiple=True, help="On a PR, the job that fails. Repeatable."
)
@click.option("--cancel", is_flag=True, help="On a PR, stop its bisection.")
def bisect(
    ctx: Context,
    name: str | None,
    good: str | None,
    bad: str | None,
    commits: bool,
    run: str | None,
    checks: tuple[str, ...],
    cancel: bool,
) -> Outcome:
    """Find the upstream release or commit that broke a bump.

    On a PR, CI is the test, and the PR supplies the dependency, both ends and the failing jobs.
    In a terminal, give NAME, `--good`, `--bad` and `--run`.
    """
    if ctx.request.origin == "terminal" or not isinstance(ctx, HostedContext):
        if checks or cancel:
            raise Invalid("`--check` and `--cancel` are for a comment on a PR. Here, the test is `--run`.")
        if not (name and good and bad and run and run.strip()):
            raise Invalid(
                "Give the dependency, both ends and the test: `bisect NAME --good A --bad B --run COMMAND`."
            )
        from bot.features.bisect.on_clone import bisect_with  # each way needs none of the other

        branch = ctx.current_branch
        subject = Subject(ctx, branch, ctx.tip(branch))
        return bisect_with(
            subject, subject.span(recall_name(ctx, branch, name), good, bad, commits=commits), run
        )
    if run is not None:
        raise Invalid("A comment cannot supply a command. Here the test is CI: name a job with `--check`.")
    from bot.features.bisect import on_pull

    pull, request = named_pull(ctx, "bisect", None), on_pull.BisectRequest(name, good, bad, commits, checks)
    if cancel and (good or bad or commits or checks):
        raise Invalid("`--cancel` goes with no other option.")
    return on_pull.cancel(ctx, pull) if cancel else on_pull.start(ctx, pull, request)
