"""The `release` command."""

import click

from bot.context import Context
from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.core.model import Outcome
from bot.features.make_release.notes import release_notes
from bot.features.make_release.plan import ReleasePlan, version_named
from bot.grammar import command
from bot.grammar.command import FreeText
from bot.history.landed import too_shallow

_OPTIONS = {
    "cut": {"--from", "--companion", "--no-companions"},
    "rc": {"--override"},
    "notes": {"--since"},
    "publish": {"--override"},
}


@command(
    examples=[
        "release cut 2.1",
        "release rc 2.1.0",
        "release notes 2.1.0 --since v2.0.0",
        'release publish 2.1.0 --override "the docs job is down"',
    ],
    makes_branches=True,
    authorises_itself=True,
)
@click.argument("step", type=click.Choice(list(_OPTIONS), case_sensitive=False))
@click.argument("version")
@click.option("--from", "start", metavar="REF", help="cut: the branch, tag or commit to start at.")
@click.option(
    "--companion",
    "companions",
    metavar="OWNER/NAME=X.Y",
    multiple=True,
    help="cut: a companion's own version, where it differs.",
)
@click.option("--no-companions", "alone", is_flag=True, help="cut: leave the companion repositories alone.")
@click.option("--since", metavar="TAG", help="notes: the earlier release (default: the one before).")
@click.option(
    "--override",
    type=FreeText(),
    metavar="REASON",
    help="rc, publish: go ahead against the checklist, on the record.",
)
def release(
    ctx: Context,
    step: str,
    version: str,
    start: str | None,
    companions: tuple[str, ...],
    alone: bool,
    since: str | None,
    override: str | None,
) -> Outcome:
    """Cut a release's branch, tag its candidates, write its notes and publish it.

    `cut X.Y` creates the branch, the milestone, the tracker and the PRs that set the versions.
    `rc X.Y.Z` tags the branch's tip as the next candidate. `notes X.Y.Z` shows the notes, and needs only
    read access. `publish X.Y.Z` tags and publishes the last candidate. A checklist guards `rc` and `publish`.
    """
    ctx.require("release-notes" if step == "notes" else "release")
    given = {
        "--from": start,
        "--companion": companions,
        "--no-companions": alone,
        "--since": since,
        "--override": override,
    }
    for flag, value in given.items():
        if value and flag not in _OPTIONS[step]:
            raise Invalid(f"{code(f'release {step}')} does not take {code(flag)}.")
    if override:
        ctx.require("override")
    plan = ReleasePlan(ctx, version_named(version, may_be_series=step == "cut"))
    if ctx.git.is_shallow():
        raise too_shallow(f"of {plan.version}")
    if step == "notes":
        return release_notes(ctx, plan, since)
    from bot.features.make_release import cut, publish  # slow to import, and the notes need neither

    if step == "cut":
        return cut.cut_with_companions(ctx, plan, start, None if alone else companions)
    return (publish.tag_candidate if step == "rc" else publish.publish)(ctx, plan, override)
