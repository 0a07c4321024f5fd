"""Judges a landed change for a release branch, and opens the PR that copies it there."""

from collections.abc import Sequence

from bot.bumping.bump import require_no_other_pull
from bot.config.commit import with_trailer
from bot.config.schema import CIFLOW
from bot.context import Context
from bot.core.branch_names import BranchKind
from bot.core.markdown import defuse
from bot.core.model import Outcome, Status
from bot.dependencies import vetting
from bot.dependencies.final_tree import FinalTree, final_tree
from bot.dependencies.holds import active_holds
from bot.dependencies.pinned import read_pins
from bot.features.release.candidates import Candidate, landed_on_default
from bot.features.release.eligibility import assess
from bot.features.release.messages import cherry_pick as say
from bot.features.release.messages import eligibility as verdicts
from bot.features.release.release_requests import (
    ReleaseRequest,
    refusal,
    release_extras,
    requested,
    with_verdict,
)
from bot.features.release.releases import Releases
from bot.features.release.rules.eligibility import Judgement
from bot.features.release.transplant import Transplant, transplant
from bot.git import Commit
from bot.history.landed import Landing, OwnName, landing_of
from bot.history.reverted import holds
from bot.history.rules import landings
from bot.pulls import propose
from bot.pulls.messages.propose import attribution

LABEL = "cherry-pick/"
_MOST_EARLIER = 20


def pick_branch(ctx: Context, landing: Landing, branch: str) -> propose.BotBranch:
    return propose.find_bot_branch(
        ctx, BranchKind.CHERRY_PICK, str(landing.number or landing.after[:12]), branch
    )


def pick(
    ctx: Context, candidate: Candidate, landing: Landing, branch: str, release_request: ReleaseRequest
) -> Outcome:
    releases = Releases(ctx)
    window = releases.window(releases.next_on(branch))
    applied = transplant(ctx, candidate, branch)
    judgement = assess(ctx, candidate, window, release_request.reason, applied.fit)
    if applied.fit.is_there:
        return with_verdict(Outcome(Status.UNCHANGED, say.already_there(candidate.name, branch)), judgement)
    if applied.fit.conflicts or applied.fit.obstacle:
        return _does_not_apply(ctx, candidate, landing, judgement)
    if judgement.blocking and not release_request.override:
        return refusal(ctx, candidate.name, judgement)
    bot_branch = pick_branch(ctx, landing, branch)
    final = _finished(ctx, bot_branch, applied, landing)
    trees = [*applied.trees[:-1], final.tree]
    head = ctx.tip(branch)
    for commit, tree in zip(landing.commits, trees, strict=True):
        head = ctx.git.write_commit(
            tree, [head], _message(ctx, commit), ctx.committer, commit.author, commit.authored
        )
    extras = release_extras(ctx, judgement, release_request, head)
    title = landing.pull.title if landing.pull else landings.title_of(landing.commits[-1].message)
    opening = [attribution(ctx.request, None), *extras.opening, *filter(None, [final.section])]
    shas = [commit.sha for commit in landing.commits]
    proposal = propose.Proposal(
        commit=head,
        title=defuse(f"[{branch}] {ctx.config.commit.untitled(title)}"),
        body=lambda: say.description(candidate.name, branch, opening, applied.moves, shas),
        labels=[*_labels(ctx, landing, applied), *extras.labels],
        reviewers=extras.reviewers,
        milestone=extras.milestone,
        facts=extras.facts,
        notes=[*extras.notes, *final.notes],
    )
    outcome = propose.propose(ctx, bot_branch, proposal)
    return requested(ctx, outcome, judgement, landing.pull.url if landing.pull else landing.after)


def _message(ctx: Context, commit: Commit) -> str:
    """The message of a picked commit, as `git cherry-pick -x` writes it. It keeps its own subject."""
    return ctx.config.commit.signed_off(with_trailer(commit.message, say.picked_from(commit.sha)), ctx.author)


def _finished(
    ctx: Context, bot_branch: propose.BotBranch, applied: Transplant, landing: Landing
) -> FinalTree:
    """Vets a picked bump and regenerates its files.

    The branch may have variants and generated files that the original bump never met.

    A version may have been held since it landed. As on the default branch, no hold stops a revert.
    """
    names = list(dict.fromkeys(move.name for move in applied.moves))
    if not names:
        return FinalTree(applied.trees[-1])
    is_revert = landings.is_revert(landing.commits[-1].message)
    require_no_other_pull(ctx, bot_branch, names)
    branch = bot_branch.base
    declared, standing = ctx.config_on(branch).dependencies, active_holds(ctx)
    read = read_pins(ctx, ctx.tip(branch), {name: declared[name] for name in names})
    for name, pinned in read.items():
        variants = pinned.dependency.all_variants
        moves = [move for move in applied.moves if move.name == name]
        for move in [] if is_revert else moves:
            vetting.require_permitted(ctx, pinned, move.target, standing)
        needy = [move for move in moves if variants[move.variant].requires]
        vetting.require_existing(ctx, branch, pinned, needy)
    span = (landing.before, landing.after)
    return final_tree(ctx, branch, applied.trees[-1], read, applied.moves, repeating=span)


def _labels(ctx: Context, landing: Landing, applied: Transplant) -> list[str]:
    """The pick's labels: the original's, less those that tell what became of it or ask for another pick."""
    config = ctx.config
    own_state = {"merged", *map(str.lower, config.labels.reverted)}
    labels = [
        label
        for label in (landing.pull.labels if landing.pull else ())
        if label.lower() not in own_state and not label.lower().startswith(LABEL)
    ]
    for move in applied.moves:
        dependency = config.dependencies[move.name]
        labels += [*config.labels.bump, *dependency.labels, *(CIFLOW + flow for flow in dependency.ciflow)]
    return labels


def _does_not_apply(ctx: Context, candidate: Candidate, landing: Landing, judgement: Judgement) -> Outcome:
    """Refuses a change that does not apply to the branch. No override helps here."""
    branch, conflicts = judgement.facts.window.branch, judgement.facts.fit.conflicts
    if conflicts:
        lacking = _lacking(ctx, landing, branch, conflicts)
        note = say.conflict(branch, conflicts, lacking, _by_hand(landing))
    else:
        note = say.pins_stuck(branch)
    report = verdicts.report(candidate.name, judgement, note, prefix=ctx.command_prefix)
    return with_verdict(Outcome(Status.REFUSED, report), judgement)


def _lacking(ctx: Context, landing: Landing, branch: str, paths: Sequence[str]) -> list[tuple[str, str]]:
    """The earlier changes to these files that the branch does not hold, oldest first, with their titles."""
    if not landing.commits[0].parents:
        return []
    tip, is_ours, lacking = ctx.tip(branch), OwnName(ctx), {}
    for commit in ctx.git.log("--first-parent", f"-{_MOST_EARLIER}", f"{tip}..{landing.before}", paths=paths):
        earlier = landing_of(ctx, landing.branch, [commit], landings.pull_number(commit.message, is_ours))
        if not holds(ctx, earlier, tip, branch):
            lacking[_name(ctx, earlier)] = landings.title_of(commit.message)
    return list(reversed(lacking.items()))


def _name(ctx: Context, landing: Landing) -> str:
    """Names a landing, asking GitHub where needed: a rebase merge leaves no number in history."""
    whole = landed_on_default(ctx, landing.ref) if ctx.hosted and not landing.number else None
    return str((whole or landing).ref)


def _by_hand(landing: Landing) -> str:
    mainline = ["-m", "1"] if landing.commits[-1].parents[1:] else []
    return " ".join(["git cherry-pick -x", *mainline, *(commit.sha[:12] for commit in landing.commits)])
