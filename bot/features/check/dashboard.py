"""The repository's one dashboard issue, edited only when it changes."""

from collections.abc import Mapping, Sequence

from bot.context import Context, HostedContext
from bot.core import markers
from bot.core.errors import Failed, Rejected
from bot.core.frozen import frozen
from bot.core.markdown import paragraphs
from bot.core.model import Finding, Role
from bot.core.redact import redact
from bot.features.check.messages import dashboard as say
from bot.features.check.rules.dependency_status import DependencyStatus
from bot.features.check.rules.tasks import TaskResult
from bot.forge.records import Issue

_TAG = markers.tag("dashboard", "v1")


@frozen
class PublishedDashboard:
    issue: Issue
    changed: bool


def publish(
    ctx: Context,
    standings: Mapping[str, DependencyStatus],
    results: Sequence[TaskResult],
    exposed: Sequence[Finding] | None,
    *,
    create: bool,
) -> PublishedDashboard | None:
    """Creates or updates the dashboard issue. A dependency that this check did not look at keeps its rows."""
    if not (isinstance(ctx, HostedContext) and ctx.config.dashboard) or ctx.dry_run:
        return None
    issue = _find(ctx)
    if issue is None and not create:
        return None
    before = issue.body.replace("\r\n", "\n").strip() if issue else ""
    rows = say.rows_in(before) | say.rows(standings, results)
    listed = {name: rows.get(name) or [say.unchecked(name)] for name in ctx.config.dependencies}
    warning = (
        say.exposure_in(before) if exposed is None and ctx.config.advisories else say.exposure(exposed or ())
    )
    body = redact(f"{_TAG}\n{paragraphs(warning, say.page(listed, ctx.config.address))}")
    try:
        if issue is None:
            return PublishedDashboard(ctx.forge.create_issue(say.TITLE, body), changed=True)
        if body != before:
            ctx.forge.edit_issue(issue.number, body)
    except Rejected as refusal:
        raise Failed(say.cannot_write(str(refusal))) from None
    return PublishedDashboard(issue, changed=body != before)


def _find(ctx: HostedContext) -> Issue | None:
    """Finds the dashboard issue.

    The search also finds one that was closed, or that other credentials opened.
    """
    if own := _tagged(ctx.forge.issues(author=ctx.forge.account().login)):
        return own[0]
    # Anyone can paste the tag, so the author counts too.
    found = _tagged(ctx.forge.search_issues(say.TITLE))
    return next((issue for issue in found if _may_keep_it(ctx, issue.author)), None)


def _tagged(issues: Sequence[Issue]) -> list[Issue]:
    """The issues that carry the dashboard's tag: open ones first, then the oldest."""
    tagged = (issue for issue in issues if not issue.is_pull and _TAG in issue.body)
    return sorted(tagged, key=lambda issue: (not issue.open, issue.number))


def _may_keep_it(ctx: Context, login: str) -> bool:
    return ctx.is_bot(login) or login.endswith("[bot]") or ctx.role_of(login) >= Role.WRITE
