"""A dependency's `companions`: who may act there, and linking the PRs both ways."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bot.context import Context, HostedContext
from bot.core.errors import Invalid, Outage, Refused, RelbotError
from bot.core.markdown import paragraphs
from bot.core.model import Change, Outcome, Status, combined
from bot.pulls.messages import companions as say
from bot.pulls.sticky import Sticky

Companions = Mapping[HostedContext, list[str]]
"""Each companion repository, and the dependencies that name it."""


@contextmanager
def open_companions(ctx: Context, action: str, base: str, names: Sequence[str]) -> Iterator[Companions]:
    """Opens the companion repositories.

    Refuses unless each is configured, has the dependency, and lets this person do that.
    """
    if not isinstance(ctx, HostedContext) or base != ctx.default_branch:
        yield {}
        return
    wanted: dict[str, list[str]] = {}
    for name in names:
        for repo in ctx.config.dependencies[name].companions:
            if repo.lower() != ctx.name.lower():
                wanted.setdefault(_configured(ctx, repo, name), []).append(name)
    with ExitStack() as stack:
        companions = {stack.enter_context(ctx.elsewhere(repo)): listed for repo, listed in wanted.items()}
        for other, listed in companions.items():
            try:
                other.require(action)
                for name in listed:
                    other.config.dependency_name(name)
            except (Refused, Invalid) as error:
                raise type(error)(say.blocked_by(other.name, str(error))) from None
        yield companions


def _configured(ctx: Context, repo: str, name: str) -> str:
    is_own_operator = ctx.request.origin == "terminal" and not ctx.operator.repositories
    if known := repo if is_own_operator else ctx.operator.repository(repo):
        return known
    raise Invalid(say.not_configured(repo, name))


def follow_in(
    ctx: Context,
    own: Outcome,
    companions: Companions,
    follow: Callable[[HostedContext, Sequence[str]], Iterator[Outcome]],
) -> Outcome:
    number = own.changes[0].number if own.changes else None
    outcomes = [own]
    opened: list[tuple[str, Change]] = []
    for other in companions:
        try:
            for theirs in follow(other, [say.follows(ctx.name, number)] if number else []):
                outcomes.append(replace(theirs, message=say.in_repository(other.name, theirs.message)))
                opened += [(other.name, change) for change in theirs.changes if change.number]
        except Outage:
            raise
        except RelbotError as error:
            outcomes.append(Outcome(Status.FAILED, paragraphs(say.could_not_follow(other.name), str(error))))
    if isinstance(ctx, HostedContext) and number and opened and not ctx.dry_run:
        Sticky(ctx, number, "companions").show(say.followed_by(opened))
    return combined(outcomes)
