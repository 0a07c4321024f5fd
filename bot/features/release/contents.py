"""What one release, or one of its candidates, holds."""

from bot.context import Context, Project
from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.dependencies.pin_changes import pin_changes
from bot.features.release.messages import whereabouts as say
from bot.features.release.releases import Releases
from bot.history.landed import too_shallow
from bot.history.reverted import reverts_between
from bot.versions.releases import ReleaseVersion, parse_release


def release_meant(project: Project, typed: str) -> ReleaseVersion | None:
    """The release that a version, its tag or a candidate's tag stands for."""
    config = project.config.release
    candidate = config.candidate_of(typed)
    return candidate[0] if candidate else config.version_of(typed) or parse_release(typed)


def where_release(ctx: Context, typed: str, version: ReleaseVersion) -> str:
    """Says what is new in a release since the one before it. An untagged one is read from its branch."""
    if ctx.git.is_shallow():
        raise too_shallow(f"to say what is in {version}")
    releases = Releases(ctx)
    name, sha, is_tagged = _commit_of(ctx, releases, typed, version)
    previous = max((each for each in releases.tags if each < version), default=None)
    since = releases.tags[previous] if previous else None
    commits = ctx.git.log("--first-parent", sha, *([f"^{since}"] if since else []))
    reverts = reverts_between(ctx, since, sha) if since else {}
    moved = pin_changes(ctx, since, sha, ctx.config_at(sha).dependencies, ask_upstream=False) if since else []
    return say.contents(
        say.release_heading(name, version, sha, ctx.git.commit(sha).committed, is_tagged=is_tagged),
        releases.tag_of(previous) if previous else None,
        [say.NewCommit(commit.sha, commit.message, reverts.get(commit.sha)) for commit in commits],
        [(each.title, each.old, each.new) for each in moved if each.old != each.new],
        f"{ctx.command_prefix} release notes {version}",
    )


def _commit_of(
    ctx: Context, releases: Releases, typed: str, version: ReleaseVersion
) -> tuple[str, str, bool]:
    """The tag or branch that holds a release, its commit, and whether it is a tag."""
    candidates, branch = releases.candidates.get(version, {}), releases.branch_for(version)
    if typed in candidates:
        return typed, candidates[typed], True
    if ctx.config.release.candidate_of(typed):
        raise Invalid(f"There is no tag {code(typed)}.")
    if version in releases.tags:
        return releases.tag_of(version), releases.tags[version], True
    if branch in releases.branches and releases.next_on(branch) == version:
        return branch, ctx.tip(branch), False
    raise Invalid(
        f"There is no tag {code(releases.tag_of(version))}, and {version} is not next on any release branch."
    )
