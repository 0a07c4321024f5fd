"""What a release branch lacks of its milestone, and what it still holds that has been taken back."""

from collections.abc import Iterator, Sequence

from bot.context import Context, HostedContext
from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.core.model import Finding, Outcome, Status
from bot.features.release.candidates import landed_on_default, originals_of
from bot.features.release.cherry_pick import pick_branch
from bot.features.release.messages import release_audit as say
from bot.features.release.messages.release_audit import PlannedPull, StalePick
from bot.features.release.releases import Releases, release_named
from bot.features.release.tracking import find_milestone
from bot.forge.records import PullRequest
from bot.git import Commit
from bot.history.landed import ChangeRef, Landing, OwnName, too_shallow
from bot.history.reverted import holds, is_undoing, reverted_by, reverts_between
from bot.history.rules import landings
from bot.versions.releases import ReleaseVersion


def audit_release(ctx: Context, version: str) -> Outcome:
    """Audits a release.

    It is `done`, with a failing finding (`picked` or `reverted`) for each change that needs attention.
    """
    release, releases = release_named(version), Releases(ctx)
    branch = releases.branch_for(release)
    if branch not in releases.branches:
        raise Invalid(f"There is no branch {code(branch)} for {release}.{releases.naming_hint()}")
    if ctx.git.is_shallow():
        raise too_shallow(f"to audit {release}")
    pulls = _milestone(ctx, release) if isinstance(ctx, HostedContext) else None
    landed = {pull.number: landed_on_default(ctx, ChangeRef(pull.number)) for pull in pulls or ()}
    planned = [entry for pull in pulls or () if (entry := _planned(ctx, pull, landed[pull.number], branch))]
    stale = list(_stale(ctx, branch, list(filter(None, landed.values()))))
    findings = [
        *(Finding("picked", "fail", say.unpicked(each)) for each in planned if each.state == "unpicked"),
        *(Finding("reverted", "fail", say.still_there(each)) for each in stale),
    ]
    message = say.audit(
        ctx.command_prefix,
        release,
        branch,
        None if pulls is None else planned,
        stale,
        isinstance(ctx, HostedContext),
    )
    return Outcome(Status.DONE, message, findings=tuple(findings))


def _milestone(ctx: HostedContext, release: ReleaseVersion) -> list[PullRequest] | None:
    if (milestone := find_milestone(ctx, release)) is None:
        return None
    issues = ctx.forge.issues(state="all", milestone=milestone.number)
    return [ctx.pull(issue.number) for issue in reversed(issues) if issue.is_pull]


def _planned(ctx: Context, pull: PullRequest, landing: Landing | None, branch: str) -> PlannedPull | None:
    """Where a PR of the milestone stands.

    None for a PR that is no longer meant for the release, or is itself a merged pick.
    """
    if landing is None:
        return PlannedPull(pull, "unmerged" if pull.base == branch else "unlanded") if pull.open else None
    if holds(ctx, landing, ctx.tip(branch), branch):
        return PlannedPull(pull, "picked")
    if reverted_by(ctx, landing, ctx.tip(ctx.default_branch)):
        return None
    return PlannedPull(pull, "unpicked", pick_branch(ctx, [landing], branch).pull)


def _stale(ctx: Context, branch: str, planned: Sequence[Landing]) -> Iterator[StalePick]:
    tip, default = ctx.tip(branch), ctx.tip(ctx.default_branch)
    picked, _ = originals_of(ctx, ctx.git.log("--no-merges", f"{default}..{tip}"))
    since_cut = ctx.git.log(f"{tip}..{default}")
    suspects = [*planned, *picked, *_reverted_from_before(ctx, since_cut, tip)]
    newer = {commit.sha for commit in since_cut}
    undone = (sha for sha in reverts_between(ctx, tip, default) if sha not in newer)
    suspects += filter(None, (landed_on_default(ctx, ChangeRef(sha=sha)) for sha in undone))
    for landing in {landing.after: landing for landing in suspects}.values():
        revert = reverted_by(ctx, landing, default)
        if not revert or is_undoing(ctx, landing):  # with a revert on it, the branch merely lacks a change
            continue
        if not _is_back(ctx, landing, default) and holds(ctx, landing, tip, branch):
            title = landings.title_of(landing.commits[-1].message)
            yield StalePick(str(landing.ref), title, ctx.default_branch, revert.sha)


def _is_back(ctx: Context, landing: Landing, default: str) -> bool:
    """Whether a reverted change has landed again as another PR."""
    merge = ctx.git.merge(landing.before, default, landing.after)
    return not merge.conflicts and merge.tree == ctx.git.commit(default).tree


def _reverted_from_before(ctx: Context, since_cut: Sequence[Commit], tip: str) -> Iterator[Landing]:
    """Yields the changes from before the cut that were reverted since.

    Most reverts undo something newer than the cut, which needs no further look.
    """
    is_ours = OwnName(ctx)
    newer_shas = [commit.sha for commit in since_cut]
    newer_numbers = {landings.pull_number(commit.message, is_ours) for commit in since_cut}
    newer_subjects = {subject for commit in since_cut for subject in landings.subjects_of(commit.message)}
    for commit in since_cut:
        shas = [sha for sha in landings.reverted_commits(commit.message) if ctx.git.resolve(sha)]
        numbers = landings.reverted_pulls(commit.message, is_ours)
        changes = [ChangeRef(sha=sha) for sha in shas if not landings.is_among(sha, newer_shas)]
        changes += [ChangeRef(number) for number in numbers if number not in newer_numbers]
        for subject in set() if shas else set(landings.reverted_subjects(commit.message)) - newer_subjects:
            quoting = ctx.git.log("--fixed-strings", f"--grep={subject}", tip)
            named = [each.sha for each in quoting if subject in landings.subjects_of(each.message)]
            changes += [ChangeRef(sha=sha) for sha in named[:1]]
        yield from filter(None, (landed_on_default(ctx, change) for change in changes))
