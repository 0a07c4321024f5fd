"""Asks git and GitHub for all that the merge rules need to know."""

from bot.config import REPO_CONFIG
from bot.context import HostedContext
from bot.core.branch_names import BranchKind, kind_of
from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.model import Role
from bot.dependencies.holds import active_holds
from bot.dependencies.pinned import read_pins
from bot.dependencies.restrictions import restriction_on
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.moves import moves_in
from bot.dependencies.rules.policy import NotAllowed, VersionPolicy
from bot.features.ci.rules.triage import Triage
from bot.features.ci.triage import triage
from bot.features.merge.ci_labels import just_added
from bot.features.merge.dependencies import Dependencies
from bot.features.merge.landed import landed_in
from bot.features.merge.rebased_checks import awaited_jobs
from bot.features.merge.rules.facts import ApprovalRule, MergeFacts, Reviewer
from bot.features.pin_check.judging import judge as judge_pins
from bot.features.rebase.rebase import is_in_stack, rebased_from
from bot.features.rebase.rebuilding import how_to_rebuild
from bot.features.release.release_pulls import STATUS, ReleasePull
from bot.forge.records import BranchRules, PullRequest
from bot.pulls.messages.actions import DEFAULT_LOGIN
from bot.pulls.own_pulls import is_own_revert, own_commits, requesters
from bot.pulls.provenance import is_own
from bot.pulls.pull_heads import fetch_head
from bot.pulls.pushers import pushers
from bot.pulls.rules.reviews import standing_reviews


def gather(
    ctx: HostedContext,
    pull: PullRequest,
    *,
    with_ci: bool = True,
    after_rebase: bool = False,
    known_ci: Triage | None = None,
) -> MergeFacts:
    """Gathers the facts. `-f` goes without CI, which leaves out the check of pins too."""
    fetch_head(ctx, pull)
    config, branch = ctx.config.merge, ctx.forge.branch_rules(pull.base)
    rules = tuple(ApprovalRule(each.name, each.paths, each.approvers, each.checks) for each in config.rules)
    dependencies = Dependencies(ctx, pull)
    blocking = ctx.forge.issues(label=config.blocking_label) if config.blocking_label else []
    ineligible = _ineligibility(ctx, pull, branch)
    pins = judge_pins(ctx, pull) if with_ci else None
    ci = (known_ci or triage(ctx, pull)) if with_ci else None
    reviewers = _reviewers(ctx, pull, rules)  # late, so that a dismissal has little time to slip by
    has_older_approval = any(each.approves and each.commit != pull.head for each in reviewers)
    is_rebased_by_bot = not is_own(ctx, pull) and ctx.git.commit(pull.head).committer == ctx.committer
    may_be_rebased = has_older_approval or after_rebase or is_rebased_by_bot
    earlier_heads = tuple(rebased_from(ctx, pull)) if may_be_rebased else ()
    files, is_revert = _changed_files(ctx, pull), is_own_revert(ctx, pull)
    may_mend_config = is_revert or (REPO_CONFIG in files and pull.base == ctx.default_branch)
    restricted = _restricted(ctx, pull)
    return MergeFacts(
        pull,
        rules,
        branch,
        files=files,
        reviewers=reviewers,
        earlier_heads=earlier_heads,
        pushers=pushers(ctx, pull) if any(each.approves for each in reviewers) else frozenset(),
        requesters=requesters(ctx, pull),
        is_stacked=_is_stacked(ctx, pull, branch),
        may_enqueue=not ctx.is_bot(DEFAULT_LOGIN),
        is_revert=is_revert,
        ci=ci,
        unstable=ctx.config.ci.unstable,
        dependencies=dependencies.states(),
        cycle=dependencies.cycle(),
        blocking_issues=tuple(issue.number for issue in blocking if not issue.is_pull),
        held=tuple(name for name, why in restricted.items() if isinstance(why, Hold)),
        not_allowed=tuple(name for name, why in restricted.items() if isinstance(why, NotAllowed)),
        rebuild=how_to_rebuild(ctx, pull) if pull.mergeable is False else None,
        ineligible=ineligible,
        pins=tuple(pins or ()),
        awaited=awaited_jobs(ctx, pull, ci, earlier_heads, was_asked=after_rebase)
        if ci and earlier_heads
        else (),
        new_labels=just_added(ctx, pull) if ci else (),
        config_mistake=None if may_mend_config else ctx.config_mistake,
        landed_in=landed_in(ctx, pull),
    )


def _changed_files(ctx: HostedContext, pull: PullRequest) -> tuple[str, ...]:
    """Lists the PR's changed files, from git: GitHub's own list stops at 3,000 files."""
    fork_point = ctx.git.merge_base(ctx.tip(pull.base), pull.head)
    if fork_point is None:
        raise Refused(f"#{pull.number} shares no history with {code(pull.base)}.")
    return tuple(change.path for change in ctx.git.changes(fork_point, pull.head))


def _reviewers(
    ctx: HostedContext, pull: PullRequest, rules: tuple[ApprovalRule, ...]
) -> tuple[Reviewer, ...]:
    teams = {name.lower() for rule in rules for name in rule.approvers if "/" in name}
    return tuple(
        Reviewer(
            review.author,
            approves=review.state == "APPROVED",
            commit=review.commit,
            is_writer=ctx.role_of(review.author) >= Role.WRITE,
            teams=frozenset(team for team in teams if ctx.forge.in_team(team, review.author)),
        )
        for review in standing_reviews(ctx.forge.reviews(pull.number))
        if not ctx.is_bot(review.author)
    )


def _restricted(ctx: HostedContext, pull: PullRequest) -> dict[str, Hold | NotAllowed]:
    """By dependency. A hold may have been placed, or `allowed` changed, since the bot opened this bump."""
    if kind_of(pull.branch) is not BranchKind.BUMP:
        return {}
    holds, declared = active_holds(ctx), ctx.config_on(pull.base).dependencies
    restricted = {}
    for move in (move for commit in own_commits(ctx, pull) for move in moves_in(commit.message)):
        dependency = declared.get(move.name)
        restriction = VersionPolicy.of(move.name, dependency, holds).restriction(move.target)
        if dependency and not restriction and any(hold.is_on(move.name) for hold in holds):
            pinned = read_pins(ctx, pull.head, {move.name: dependency})[move.name]
            found = restriction_on(pinned, holds, move.target)
            restriction = found.cause if found else None
        if restriction:
            restricted[move.name] = restriction
    return restricted


def _is_stacked(ctx: HostedContext, pull: PullRequest, branch: BranchRules) -> bool:
    """Whether the PR is stacked on another.

    A lasting branch may be the head of a PR too, which makes no stack.
    """
    if is_in_stack(pull):
        return True
    is_lasting = branch.protected or pull.base == ctx.default_branch or ctx.is_release_branch(pull.base)
    return not is_lasting and ctx.forge.open_pull_from(pull.base) is not None


def _ineligibility(ctx: HostedContext, pull: PullRequest, branch: BranchRules) -> str | None:
    """Why a release branch may not take the PR, if it may not.

    It is judged afresh, since any writer can forge the status. GitHub would go by a stale one, though.
    """
    if not ctx.is_release_branch(pull.base):
        return None
    is_read_by_github = STATUS in branch.required_checks and ctx.queue and not ctx.dry_run
    judged = ReleasePull(ctx, pull).publish() if is_read_by_github else ReleasePull(ctx, pull).judge()
    return None if judged.is_cleared else judged.report(ctx.command_prefix, f"#{pull.number}")
