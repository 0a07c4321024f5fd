"""Checks a dependency at once when a PR lands in the configured repository that is its git source."""

from bot.config import Dependency
from bot.context import HostedContext
from bot.core.errors import RelbotError
from bot.core.events import BranchPushed, PullClosed, SweepDue, TypedEvent
from bot.core.frozen import frozen
from bot.core.model import Outcome, Status, branch_lane, combined
from bot.core.regexes import lazy_regex
from bot.features.check import check
from bot.features.check.repositories import other_repositories
from bot.features.check.upstream_landing import UpstreamLanding
from bot.history.landed import ChangeRef, find_landing

_REPOSITORY = lazy_regex(r"[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")
_SOURCES, _KNOWN = "git sources", "*"  # a topic of the index, and the member that shows it to be whole


@frozen
class SourceLanded(TypedEvent):
    """A PR landed on `branch` of another configured repository."""

    NAME = "check.source_landed"
    cause: UpstreamLanding
    branch: str


def listen(ctx: HostedContext, event: PullClosed | SourceLanded | SweepDue | BranchPushed) -> Outcome | None:
    if isinstance(event, SourceLanded):
        return _check_dependents(ctx, event.cause, event.branch)
    others = other_repositories(ctx)
    if not isinstance(event, PullClosed):
        if others:
            _keep_index(ctx, event)
        return None
    others = [repo for repo in others if _may_depend(ctx, repo)]
    if not others or not (landed := _landed(ctx, event.number)):
        return None
    cause, branch = landed
    if ctx.queue is None:
        return combined([_check_in_place(ctx, repo, cause, branch) for repo in others])
    for repo in others:  # only a repository's own configuration can say whether it depends on this one
        ctx.later(
            SourceLanded(cause, branch),
            job_id=f"landed-{ctx.name.lower()}-{cause.commit}-{repo.lower()}",
            lane=f"{branch_lane(repo)}:check",
            repo=repo,
        )
    return None


def _keep_index(ctx: HostedContext, event: SweepDue | BranchPushed) -> None:
    if isinstance(event, SweepDue):
        sources = {_KNOWN, *filter(None, map(_source_repository, ctx.config.dependencies.values()))}
        ctx.index.add(ctx.name, [(_SOURCES, source) for source in sources])
    elif event.branch == ctx.default_branch:  # its dependencies may have changed
        ctx.index.clear(ctx.name, _SOURCES)


def _may_depend(ctx: HostedContext, other: str) -> bool:
    sources = ctx.index.members(other, _SOURCES)
    return _KNOWN not in sources or ctx.name.lower() in sources


def _source_repository(dependency: Dependency) -> str | None:
    """The OWNER/NAME that ends the address of a dependency's git source, in lower case."""
    source = dependency.source
    found = _REPOSITORY.search(source.subject.lower()) if source and source.kind.has_commits else None
    return found[1] if found else None


def _landed(ctx: HostedContext, number: int) -> tuple[UpstreamLanding, str] | None:
    """Finds a PR's landing and its branch. GitHub shows one landed by a push as closed and unmerged."""
    pull = ctx.pull(number)
    if pull.merge_commit:
        return UpstreamLanding(ctx.name, number, pull.url, pull.merge_commit), pull.base
    landing = None if pull.open else find_landing(ctx, ChangeRef(number))
    return (UpstreamLanding(ctx.name, number, pull.url, landing.after), landing.branch) if landing else None


def _check_in_place(ctx: HostedContext, repo: str, cause: UpstreamLanding, branch: str) -> Outcome:
    with ctx.elsewhere(repo) as other:
        try:
            return _check_dependents(other, cause, branch) or Outcome(Status.UNCHANGED, "")
        except RelbotError as error:
            return Outcome(Status.FAILED, str(error))


def _check_dependents(ctx: HostedContext, cause: UpstreamLanding, branch: str) -> Outcome | None:
    names = [
        name
        for name, dependency in ctx.config.dependencies.items()
        if (source := dependency.source)
        and _source_repository(dependency) == cause.repo.lower()
        and source.branch in (None, branch)
    ]
    if not names or ctx.paused:
        return None
    looked_up = check.look_up(ctx, ctx.default_branch, names)
    looked_up.cause = cause
    return check.run_soon(ctx, looked_up, ctx.request.id)
