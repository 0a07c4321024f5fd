"""Which releases hold a change, and which version of a dependency each one pins."""

from bot.context import Context
from bot.dependencies.pinned import read_pins
from bot.features.release.candidates import find_candidate
from bot.features.release.messages import whereabouts as say
from bot.features.release.messages.whereabouts import ChangeInSeries, PinsInSeries
from bot.features.release.releases import Releases
from bot.features.release.transplant import pinned_values
from bot.history.landed import ChangeRef, Landing, too_shallow
from bot.history.ranges import Ranges, SharedRanges
from bot.history.reverted import copy_on, holds, reverted_by
from bot.history.rules import landings
from bot.versions.releases import Series


def where_change(ctx: Context, change: ChangeRef) -> str:
    """Says which releases hold a change. Asked about a cherry-pick, it answers for the original."""
    if ctx.git.is_shallow():
        raise too_shallow(f"to say where {change} is")
    candidate = find_candidate(ctx, change)
    if candidate.landing is None:
        return say.nowhere(candidate.name)
    landing = candidate.originals[0] if len(candidate.originals) == 1 else candidate.landing
    releases = Releases(ctx)
    every_series = sorted({*releases.branches, *(version.series for version in releases.tags)})
    home = ctx.tip(landing.branch)
    ranges = SharedRanges(ctx.git, [home, *map(ctx.tip, releases.branches.values()), *releases.tags.values()])
    in_series = [_in_series(ctx, releases, landing, series, ranges) for series in every_series]
    revert = reverted_by(ctx, landing, home, ranges)
    title = landing.pull.title if landing.pull else landings.title_of(landing.commits[-1].message)
    origin = say.origin(
        str(landing.ref), title, landing.branch, landing.after, revert.sha if revert else None
    )
    return say.change(origin, list(filter(None, in_series)))


def _in_series(
    ctx: Context, releases: Releases, landing: Landing, series: Series, ranges: Ranges
) -> ChangeInSeries | None:
    """Where a change stands in one series.

    A series whose branch has been deleted is seen through its last tag.
    """
    tags = {releases.tag_of(version): releases.tags[version] for version in releases.tagged_in(series)}
    branch = releases.branches.get(series)
    name, tip = (branch, ctx.tip(branch)) if branch else next(reversed(tags.items()))
    copy = copy_on(ctx, landing, tip, name, ranges)
    if copy is None:
        return None
    revert = reverted_by(ctx, copy, tip, ranges)
    first = next((tag for tag, commit in tags.items() if holds(ctx, landing, commit, tag, ranges)), None)
    pick = copy.after if copy.original else None
    return ChangeInSeries(branch, pick, revert.sha if revert else None, first)


def where_dependency(ctx: Context, name: str) -> str:
    releases, default = Releases(ctx), ctx.default_branch
    rows = [PinsInSeries(default, _pins(ctx, name, default, ctx.tip(default)))]
    for series, branch in reversed(releases.branches.items()):
        row = PinsInSeries(branch, _pins(ctx, name, branch, ctx.tip(branch)))
        for latest in releases.tagged_in(series)[-1:]:
            released = _pins(ctx, name, branch, releases.tags[latest])
            row = row._replace(tag=releases.tag_of(latest), released=released)
        rows.append(row)
    return say.dependency(name, rows)


def _pins(ctx: Context, name: str, branch: str, commit: str) -> dict[str, list[str]]:
    """The values of each variant that the commit pins."""
    pinned = read_pins(ctx, commit, {name: ctx.config_on(branch).dependencies[name]})[name]
    values = {variant: pinned_values(pinned, variant) for variant in pinned.dependency.all_variants}
    return {variant: list(map(str, held)) for variant, held in values.items() if held}
