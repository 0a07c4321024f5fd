"""A release's milestone and tracker issue."""

from collections.abc import Iterator

from bot.context import HostedContext
from bot.forge.records import Issue, Milestone
from bot.versions.releases import ReleaseVersion, names_release, parse_release


def find_milestone(ctx: HostedContext, version: ReleaseVersion) -> Milestone | None:
    return next((each for each in ctx.forge.milestones() if parse_release(each.title) == version), None)


def find_tracker(ctx: HostedContext, version: ReleaseVersion, *, only_open: bool = False) -> Issue | None:
    """Finds the tracker issue. Of several, it takes the first that is open."""
    config = ctx.config.release.tracker

    def listings() -> Iterator[list[Issue]]:
        yield ctx.forge.issues(state="open" if only_open else "all", label=config.label)
        # The search's index lags, so it would miss one that was just opened and is not labelled yet.
        own = ctx.forge.issues(author=ctx.forge.account().login)
        yield [issue for issue in own if config.title in issue.title]
        yield ctx.forge.search_issues(config.title)

    for issues in listings():
        allowed = (each for each in issues if not each.is_pull and (each.open or not only_open))
        if fitting := [each for each in allowed if names_release(each.title, version)]:
            return min(fitting, key=lambda issue: (not issue.open, issue.number))
    return None
