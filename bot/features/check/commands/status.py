"""The `status` command."""

from collections.abc import Sequence

import click

from bot.context import Context
from bot.core.errors import Invalid
from bot.core.model import Outcome
from bot.dependencies.locked import name_with_locks
from bot.features.check.status import check_uncommitted, show_status
from bot.features.release.release_audit import audit_release
from bot.grammar import command


@command(
    examples=[
        "status",
        "status nccl",
        "status --base release/2.1",
        "status --strict",
        "status --release 2.1.1",
    ]
)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--base", metavar="BRANCH", help="Read the pins of this branch.")
@click.option("--strict", is_flag=True, help="Refuse if a pinned version does not exist, or pins disagree.")
@click.option("--uncommitted", is_flag=True, help="Only the check of --strict, on a clone's work tree.")
@click.option(
    "--release", metavar="X.Y.Z", help="Audit a release instead: what is not picked, or reverted since."
)
@click.option("--offline", is_flag=True, help="Ask no source: show only what the repository says.")
def status(
    ctx: Context,
    names: Sequence[str],
    base: str | None,
    strict: bool,
    uncommitted: bool,
    release: str | None,
    offline: bool,
) -> Outcome:
    """Show what is pinned, what is newest, open PRs, holds, drift and errors."""
    if offline:
        ctx = ctx.with_sources(ctx.sources.offline())
    if uncommitted and (base or release):
        raise Invalid("`--uncommitted` reads the work tree, so it takes no `--base` or `--release`.")
    if release is not None:
        if names or base or strict:
            raise Invalid("`--release` audits a whole release, so it takes no NAME, `--base` or `--strict`.")
        return audit_release(ctx, release)
    wanted = list(dict.fromkeys(name_with_locks(ctx, base or ctx.current_branch, name) for name in names))
    if uncommitted:
        return check_uncommitted(ctx, wanted)
    return show_status(ctx, base or ctx.current_branch, wanted, strict=strict)
