"""The `audit` command."""

from collections.abc import Sequence

import click

from bot.context import Context
from bot.core.model import Outcome
from bot.grammar import command


@command(
    examples=["audit", "audit pillow", "audit --fix", "audit --fix CVE-2021-25287 --dry-run"],
    makes_branches=True,
)
@click.argument("words", metavar="[NAME]... | --fix [ADVISORY]...", nargs=-1)
@click.option("--fix", is_flag=True, help="Open a PR with the smallest fix, for each dependency and branch.")
def audit(ctx: Context, words: Sequence[str], fix: bool) -> Outcome:
    """Show which security advisories affect the default branch and each supported release branch.

    It is refused if any does, so it can guard CI.
    """
    from bot.features.audit import fixing, report  # `help` needs none of it

    ctx = ctx.with_sources(ctx.sources.for_audit())
    words = list(dict.fromkeys(word.rstrip(".,") or word for word in words))
    if not fix:
        return report.report(ctx, words)
    ctx.require("bump")
    return fixing.fix_named(ctx, words)
