"""Which releases hold a change, and which version of a dependency each one pins."""

from bot.context import Context
from bot.core.markdown import paragraphs
from bot.dependencies.pinned import read_pins
from bot.features.release.candidates import find_candidate
from bot.features.release.messages import whereabouts as say
from bot.features.release.messages.whereabouts import ChangeOnBranch, PinsInSeries
from bot.features.release.releases import Releases
from bot.features.release.transplant import pinned_values
from bot.history.landed import ChangeRef, Landing, too_shallow
from bot.history.ranges import Ranges, SharedRanges
from bot.history.reverted import copy_on, holds, reverted_by
from bot.history.rules import landings
from bot.versions.releases import ReleaseVersion


def where_change(ctx: Context, change: ChangeRef) -> str:
    """Says which releases hold a change. Asked about a cherry-pick, it answers for the original."""
    if ctx.git.is_shallow():
        raise too_shallow(f"to say where {change} is")
    candidate, releases = find_candidate(ctx, change), Releases(ctx)
    if candidate.landing is None:
        is_misnamed = not releases.branches and bool(releases.misfits)
        return paragraphs(say.nowhere(candidate.name), _naming(ctx, releases) if is_misnamed else None)
    landing = candidate.originals[0] if len(candidate.originals) == 1 else candidate.landing
    by_branch: dict[str, list[ReleaseVersion]] = {name: [] for name in releases.branches}
    for version in sorted({*releases.tags, *releases.candidates}):
        by_branch.setdefault(releases.branch_for(version), []).append(version)
    home = ctx.tip(landing.branch)
    candidates = [commit for tags in releases.candidates.values() for commit in tags.values()]
    tips = [home, *map(ctx.tip, releases.branches), *releases.tags.values(), *candidates]
    ranges = SharedRanges(ctx.git, tips)
    ordered = sorted(by_branch, key=ctx.config.release.numbers_of)
    found = (_on_branch(ctx, releases, landing, name, by_branch[name], ranges) for name in ordered)
    rows = list(filter(None, found))
    revert = reverted_by(ctx, landing, home, ranges)
    title = landing.pull.title if landing.pull else landings.title_of(landing.commits[-1].message)
    origin = say.origin(
        str(landing.ref), title, landing.branch, landing.after, revert.sha if revert else None
    )
    is_misnamed = not releases.branches or any(row.is_misfit for row in rows)
    return paragraphs(say.change(origin, rows), _naming(ctx, releases) if is_misnamed else None)


def _naming(ctx: Context, releases: Releases) -> str:
    return say.only_named(ctx.config.release.branch) + releases.naming_hint()


def _on_branch(
    ctx: Context,
    releases: Releases,
    landing: Landing,
    branch: str,
    versions: list[ReleaseVersion],
    ranges: Ranges,
) -> ChangeOnBranch | None:
    """Where a change stands on the branch of these releases.

    A branch that is not there is seen through its last tag.
    """
    finals = {releases.tag_of(each): releases.tags[each] for each in versions if each in releases.tags}
    candidates = {tag: sha for each in versions for tag, sha in releases.candidates.get(each, {}).items()}
    exists = branch in releases.branches
    name, tip = (branch, ctx.tip(branch)) if exists else next(reversed((finals or candidates).items()))
    copy = copy_on(ctx, landing, tip, name, ranges)
    if copy is None:
        return None

    def first_with_it(tags: dict[str, str]) -> str | None:
        return next((tag for tag, commit in tags.items() if holds(ctx, landing, commit, tag, ranges)), None)

    revert = reverted_by(ctx, copy, tip, ranges)
    first = first_with_it(finals)
    released = ctx.config.release.version_of(first) if first else None
    misfit = None if exists else releases.misfit_for(versions[-1])
    return ChangeOnBranch(
        branch if exists else misfit,
        copy.after if copy.original else None,
        revert.sha if revert else None,
        first,
        first_with_it(releases.candidates.get(released, {}) if released else candidates),
        is_misfit=misfit is not None or not releases.branches,
    )


def where_dependency(ctx: Context, name: str) -> str:
    releases, default = Releases(ctx), ctx.default_branch
    rows = [PinsInSeries(default, _pins(ctx, name, default, ctx.tip(default)))]
    for branch in reversed(releases.branches):
        row = PinsInSeries(branch, _pins(ctx, name, branch, ctx.tip(branch)))
        for latest in releases.tagged_on(branch)[-1:]:
            released = _pins(ctx, name, branch, releases.tags[latest])
            row = row._replace(tag=releases.tag_of(latest), released=released)
        rows.append(row)
    return paragraphs(say.dependency(name, rows), None if releases.branches else _naming(ctx, releases))


def _pins(ctx: Context, name: str, branch: str, commit: str) -> dict[str, list[str]]:
    """The values of each variant that the commit pins."""
    pinned = read_pins(ctx, commit, {name: ctx.config_on(branch).dependencies[name]})[name]
    values = {variant: pinned_values(pinned, variant) for variant in pinned.dependency.all_variants}
    return {variant: list(map(str, held)) for variant, held in values.items() if held}
