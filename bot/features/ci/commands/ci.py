"""The `ci` command."""

import click

from bot.context import HostedContext
from bot.core.model import Finding, Outcome, Status
from bot.features.ci import ci_report
from bot.features.ci.messages import ci as say
from bot.features.ci.rules.triage import Triage
from bot.features.ci.triage import triage
from bot.grammar import command
from bot.pulls.named_pull import named_pull


@command(examples=["ci"], writes=True)
@click.argument("typed", metavar="[PR]", required=False)
def ci(ctx: HostedContext, typed: str | None) -> Outcome:
    """Sort this PR's CI failures into its own and unrelated ones, in a comment that stays current.

    In a terminal, name the PR: the report is printed, and nothing is posted.
    """
    pull = named_pull(ctx, "ci", typed)
    found = triage(ctx, pull)
    news = ci_report.report(ctx, pull, found)
    if ctx.dry_run or ctx.request.comment is None:
        status = Status.PLANNED if ctx.dry_run else Status.DONE
        return Outcome(status, news.text, findings=_findings(found))
    comment = ci_report.ci_comment(ctx, pull.number)
    ci_report.publish(ctx, pull, comment, news)
    url = comment.comment.url if comment.comment else None
    message = say.see_comment(found, url, is_kept_current=ctx.queue is not None)
    return Outcome(Status.DONE, message, findings=_findings(found))


def _findings(found: Triage) -> tuple[Finding, ...]:
    failed = (
        Finding(each.job.full_name, "pass" if each.excused else "fail", f"{each.kind}: {say.evidence(each)}")
        for each in found.failures
    )
    return (*failed, *(Finding(job.full_name, "unknown", "pending") for job in found.pending))
