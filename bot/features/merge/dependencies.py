"""Looks up the PRs that a description names after `Depends-On:`."""

from bot.context import HostedContext
from bot.features.merge.rules import depends_on
from bot.features.merge.rules.depends_on import PullName
from bot.features.merge.rules.facts import DependencyState
from bot.forge.records import PullRequest
from bot.history.landed import ChangeRef, find_landing
from bot.history.reverted import reverted_by


def dependent_repositories(ctx: HostedContext, name: PullName) -> set[str]:
    """The repositories where a merge was found to depend on a PR. Each sweep finds them anew."""
    return ctx.index.members(name.repo, f"dependents {name.number}")


class Dependencies:
    def __init__(self, ctx: HostedContext, pull: PullRequest) -> None:
        self._ctx = ctx
        self._pull = pull
        self._name = PullName(ctx.name.lower(), pull.number)
        self._found: dict[PullName, PullRequest | None] = {self._name: pull}

    def states(self) -> dict[str, DependencyState]:
        typos: dict[str, DependencyState] = dict.fromkeys(depends_on.unreadable(self._pull.body), "unknown")
        return {str(name): self._state(name) for name in self._waits_for(self._name)} | typos

    def cycle(self) -> tuple[str, ...]:
        return tuple(map(str, depends_on.find_cycle(self._name, self._waits_for)))

    def _waits_for(self, name: PullName) -> list[PullName]:
        pull = self._find(name)
        return depends_on.dependencies(pull.body, name.repo) if pull and pull.open else []

    def _find(self, name: PullName) -> PullRequest | None:
        if name not in self._found:
            # Noted first, so that the PR cannot close unheard just after it was read.
            self._ctx.index.add(name.repo, [(f"dependents {name.number}", self._ctx.name)])
            self._found[name] = self._ctx.forge.pull_elsewhere(name.repo, name.number)
        return self._found[name]

    def _state(self, name: PullName) -> DependencyState:
        """What became of a PR that this one depends on.

        Only history shows that a PR was landed by a push, or reverted since.
        """
        pull = self._find(name)
        if pull is None:
            return "unknown"
        if pull.open:
            return "open"
        if name.repo == self._name.repo:
            has_landed = _has_landed(self._ctx, pull)
        elif repo := self._ctx.operator.repository(name.repo):
            with self._ctx.elsewhere(repo) as other:
                has_landed = _has_landed(other, pull)
        else:
            has_landed = pull.merged
        return "landed" if has_landed else "closed"


def _has_landed(ctx: HostedContext, pull: PullRequest) -> bool:
    ctx.git.refresh()  # it may have landed since this job's first look
    landing = find_landing(ctx, ChangeRef(pull.number))
    return reverted_by(ctx, landing, ctx.tip(landing.branch)) is None if landing else pull.merged
