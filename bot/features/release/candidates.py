"""A change that is up for a release: landed, still proposed, or about to be made."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bot.context import Context, HostedContext, Project
from bot.core.errors import Invalid, Refused
from bot.core.frozen import frozen
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.features.release.rules.eligibility import LandingState
from bot.forge.records import PullRequest
from bot.git import Commit
from bot.history.landed import ChangeRef, Landing, OwnName, find_landing, landing_of
from bot.history.reverted import reverted_by
from bot.history.rules import landings
from bot.pulls.pull_heads import fetch_head

_MOST_COMMITS = 50  # that are traced back to the default branch
_POSITIONS = lazy_regex(rb"^(?:index |@@ ).*\n", re.MULTILINE)


@frozen
class Candidate:
    """A change that is up for a release.

    The change is the difference between `before` and `after`, made for the branch `home`.
    """

    name: str
    home: str
    before: str
    after: str
    commits: Sequence[Commit] = ()  # oldest first
    pull: PullRequest | None = None
    landing: Landing | None = None
    originals: Sequence[Landing] = ()  # its landings on the default branch, or those of what it copies
    has_stray_copy: bool = False  # it copies a commit that the default branch lacks

    @property
    def pulls(self) -> list[PullRequest]:
        """Its own PR, and those of what it copies."""
        pulls = filter(None, [self.pull, *(original.pull for original in self.originals)])
        return list({pull.number: pull for pull in pulls}.values())


def find_candidate(ctx: Context, change: ChangeRef) -> Candidate:
    """Finds the change to judge, landed or not."""
    landing = find_landing(ctx, change, ctx.default_branch) or find_landing(ctx, change)
    if landing:
        return _landed(ctx, landing)
    if isinstance(ctx, HostedContext) and change.number:
        return proposed(ctx, ctx.pull(change.number))
    sha = ctx.git.resolve(change.sha or f"refs/pull/{change.number}/head")
    if sha is None and change.number:
        raise Refused(f"No commit on {code(ctx.default_branch)} or a release branch is from {change}.")
    if sha is None:
        raise Invalid(f"There is no commit {code(change)} on {code(ctx.default_branch)} or a release branch.")
    if change.number:
        return _unlanded(ctx, str(change), ctx.default_branch, sha)
    commit = ctx.git.commit(sha)
    before = landing_of(ctx, ctx.default_branch, [commit], None).before
    return Candidate(sha[:12], ctx.default_branch, before, sha, [commit])


def _landed(project: Project, landing: Landing) -> Candidate:
    is_home = landing.branch == project.default_branch
    originals, has_stray = ([landing], False) if is_home else originals_of(project, landing.commits)
    span = (landing.branch, landing.before, landing.after, landing.commits)
    return Candidate(str(landing.ref), *span, landing.pull, landing, originals, has_stray)


def proposed(ctx: Context, pull: PullRequest) -> Candidate:
    """A PR as it stands, apart from any landing."""
    fetch_head(ctx, pull)
    base = pull.base if ctx.git.branch(pull.base) else ctx.default_branch
    return _unlanded(ctx, f"#{pull.number}", base, pull.head, pull)


def _unlanded(
    project: Project, name: str, base: str, head: str, pull: PullRequest | None = None
) -> Candidate:
    before = project.git.merge_base(project.tip(base), head) or project.git.empty_tree()
    commits = project.git.log("--no-merges", f"-{_MOST_COMMITS}", head, f"^{project.tip(base)}")[::-1]
    originals, has_stray = originals_of(project, commits) if project.is_release_branch(base) else ([], False)
    return Candidate(name, base, before, head, commits, pull, None, originals, has_stray)


def originals_of(project: Project, commits: Sequence[Commit]) -> tuple[list[Landing], bool]:
    """Finds the originals of these commits on the default branch.

    Also returns whether one names a commit that is not there.
    """
    found: dict[str, Landing] = {}
    has_stray = False
    for commit in commits:
        traced = (landed_on_default(project, source) for source in _sources(project, commit))
        if original := next(filter(None, traced), None):
            found[original.after] = original
        elif landings.picked_from(commit.message):
            has_stray = True
    return list(found.values()), has_stray


def _sources(project: Project, commit: Commit) -> Iterator[ChangeRef]:
    yield from (ChangeRef(sha=sha) for sha in reversed(landings.picked_from(commit.message)))
    if not landings.is_revert(commit.message):
        texts = (landings.title_of(commit.message), commit.message)
        numbers = (landings.pull_number(text, OwnName(project)) for text in texts)
        yield from map(ChangeRef, dict.fromkeys(filter(None, numbers)))


def landed_on_default(project: Project, change: ChangeRef) -> Landing | None:
    """Finds the whole of the latest landing on the default branch, for a change that history names."""
    with suppress(Invalid):  # a number that is no PR
        landing = find_landing(project, change, project.default_branch)
        if landing is None or change.number:
            return landing
        number = landing.number or _rebased_pull(project, landing.after)
        return (
            find_landing(project, ChangeRef(number), project.default_branch) if number else None
        ) or landing
    return None


def _rebased_pull(project: Project, sha: str) -> int | None:
    pulls = project.pulls_with_commit(sha)
    return next((pull.number for pull in pulls if pull.merged and pull.base == project.default_branch), None)


def landing_state_of(project: Project, candidate: Candidate, release_branch: str) -> LandingState:
    default = project.default_branch
    for original in candidate.originals:
        if revert := reverted_by(project, original, project.tip(default)):
            return LandingState("reverted", default, revert.sha)
    if candidate.has_stray_copy:
        return LandingState("not-landed", default)
    if candidate.originals:
        return LandingState("landed", default, candidate.originals[-1].after)
    return LandingState("release-only" if candidate.home == release_branch else "not-landed", default)


def fingerprint(project: Project, before: str, after: str) -> str:
    """Hashes a change's diff.

    It is the same for a change and its clean rebase: the lines next to an edit cannot differ after one.
    """
    patch = project.git.git("diff-tree", "-r", "-p", "-U1", "--binary", "--no-renames", before, after).output
    return hashlib.sha256(_POSITIONS.sub(b"", patch)).hexdigest()
