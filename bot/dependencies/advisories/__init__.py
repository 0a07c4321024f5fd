"""Which advisories affect what a tree pins.

The functions here load the rest only once `advisories` is set or `audit` is run. Until then they say nothing.
"""

from bot.context import Context, Project


def advisory_remarks(project: Project, branch: str, tree: str) -> tuple[str, list[str]]:
    """A paragraph on what a new tree for a branch fixes, and a warning for each advisory that it brings."""
    if not (project.config.advisories or project.sources.is_auditing):
        return "", []
    from bot.dependencies.advisories.changes import remarks

    return remarks(project, project.tip(branch), tree)


def advisory_warnings(ctx: Context, before: str, after: str) -> list[str]:
    if not ctx.readable_config.advisories:
        return []
    from bot.dependencies.advisories.changes import remarks

    return remarks(ctx, before, after)[1]


def advisories_fixed(project: Project, before: str, after: str) -> str | None:
    """The section of a release's notes on what it fixes."""
    if not project.config.advisories:
        return None
    from bot.dependencies.advisories.changes import notes

    return notes(project, before, after)
