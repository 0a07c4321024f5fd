"""Judges landed changes for a release branch, and opens the PR that copies them there."""

from collections.abc import Sequence
from dataclasses import replace

from bot.bumping.proposing import require_no_other_pull
from bot.config.commit import with_trailer
from bot.config.schema import CIFLOW
from bot.context import Context
from bot.core.branch_names import BranchKind
from bot.core.frozen import frozen
from bot.core.markdown import defuse, paragraphs, series
from bot.core.model import Outcome, Status
from bot.dependencies import vetting
from bot.dependencies.final_tree import FinalTree, final_tree
from bot.dependencies.holds import active_holds
from bot.dependencies.leftovers import other_lines
from bot.dependencies.messages.bump import command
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
from bot.features.release.rules.eligibility import ApplyResult, Judgement
from bot.features.release.transplant import Transplant, transplant
from bot.git import Commit
from bot.history.landed import Landing, OwnName, landing_of
from bot.history.reverted import holds, is_undoing
from bot.history.rules import landings
from bot.pulls import propose
from bot.pulls.messages.propose import attribution

LABEL = "cherry-pick/"
_MOST_EARLIER = 20


@frozen
class _Pick:
    """One change that has been copied, as far as the commit `head`."""

    candidate: Candidate
    landing: Landing
    applied: Transplant
    judgement: Judgement
    final: FinalTree
    head: str


def pick_branch(ctx: Context, picked: Sequence[Landing], branch: str) -> propose.BotBranch:
    topic = "-".join(str(landing.number or landing.after[:12]) for landing in picked)
    return propose.find_bot_branch(ctx, BranchKind.CHERRY_PICK, topic, branch)


def pick(
    ctx: Context, candidates: Sequence[Candidate], branch: str, release_request: ReleaseRequest
) -> Outcome:
    """Copies landed changes into one PR, in the order in which they landed. If one is refused, all are."""
    releases = Releases(ctx)
    window = releases.window(releases.next_on(branch))
    ordered = _in_landing_order(ctx, candidates)
    bot_branch = pick_branch(ctx, [landing for _, landing in ordered], branch)
    picks: list[_Pick] = []
    skipped: list[str] = []
    for candidate, landing in ordered:
        head = picks[-1].head if picks else ctx.tip(branch)
        applied = transplant(ctx, candidate, branch, head)
        judgement = assess(ctx, candidate, window, release_request.reason, applied.fit)
        if applied.fit.is_there:
            skipped.append(_already_there(ctx, candidate, judgement))
            continue
        if applied.fit.conflicts or applied.fit.obstacle:
            return _does_not_apply(ctx, candidate, landing, judgement, [each.landing for each in picks])
        if judgement.blocking and not release_request.override:
            return refusal(ctx, candidate.name, judgement)
        final = _finished(ctx, bot_branch, applied, landing)
        for commit, tree in zip(landing.commits, [*applied.trees[:-1], final.tree], strict=True):
            head = ctx.git.write_commit(
                tree, [head], _message(ctx, commit), ctx.committer, commit.author, commit.authored
            )
        picks.append(_Pick(candidate, landing, applied, judgement, final, head))
    if not picks:
        return with_verdict(Outcome(Status.UNCHANGED, paragraphs(*skipped)), judgement)
    return _propose(ctx, bot_branch, picks, skipped, release_request)


def _in_landing_order(ctx: Context, candidates: Sequence[Candidate]) -> list[tuple[Candidate, Landing]]:
    """Each change once. A commit has more ancestors than any that landed before it, whatever their dates."""
    landed = {each.after: (each, each.landing) for each in candidates if each.landing}
    if len(landed) == 1:
        return list(landed.values())
    return [
        landed[sha]
        for sha in sorted(landed, key=lambda sha: int(ctx.git.git("rev-list", "--count", sha).text))
    ]


def _already_there(ctx: Context, candidate: Candidate, judgement: Judgement) -> str:
    branch, state = judgement.facts.window.branch, judgement.facts.landing_state
    said = say.already_there(candidate.name, branch)
    if state.state != "reverted":
        return said
    revert = command(ctx.command_prefix, "revert", candidate.name.lstrip("#"), "--base", branch)
    return f"{said} {say.since_reverted(state.branch, state.commit, revert)}"


def _together(ctx: Context, picks: Sequence[_Pick], name: str, release_request: ReleaseRequest) -> Judgement:
    """Judges the picks as the one PR that they make, whose size is their sum."""
    if len(picks) == 1:
        return picks[0].judgement
    window = picks[0].judgement.facts.window
    whole = Candidate(
        name,
        window.branch,
        ctx.tip(window.branch),
        picks[-1].head,
        [commit for each in picks for commit in each.landing.commits],
        originals=[original for each in picks for original in each.candidate.originals],
    )
    judgement = assess(ctx, whole, window, release_request.reason, ApplyResult())
    # An override is recorded even if only one of the changes needed it.
    return next(
        (each for each in (judgement, *(each.judgement for each in picks)) if each.blocking), judgement
    )


def _propose(
    ctx: Context,
    bot_branch: propose.BotBranch,
    picks: Sequence[_Pick],
    skipped: Sequence[str],
    release_request: ReleaseRequest,
) -> Outcome:
    branch, head, picked = bot_branch.base, picks[-1].head, [each.landing for each in picks]
    name = series(each.candidate.name for each in picks)
    judgement = _together(ctx, picks, name, release_request)
    if judgement.blocking and not release_request.override:
        return refusal(ctx, name, judgement)
    extras = release_extras(ctx, judgement, release_request, head)
    first = picked[0]
    title = ctx.config.commit.untitled(
        first.pull.title if first.pull else landings.title_of(first.commits[-1].message)
    )
    sections = [section for each in picks if (section := each.final.section)]
    opening = [attribution(ctx.request, None), *extras.opening, *sections]
    moves = [move for each in picks for move in each.applied.moves]
    shas = [commit.sha for landing in picked for commit in landing.commits]
    proposal = propose.Proposal(
        commit=head,
        title=f"[{branch}] " + (f"Cherry-pick {name}" if picks[1:] else defuse(title)),
        body=lambda: say.description(name, branch, opening, moves, shas),
        labels=[
            *(label for each in picks for label in _labels(ctx, each.landing, each.applied)),
            *extras.labels,
        ],
        reviewers=extras.reviewers,
        milestone=extras.milestone,
        facts=extras.facts,
        notes=[*extras.notes, *(note for each in picks for note in each.final.notes)],
    )
    outcome = propose.propose(ctx, bot_branch, proposal)
    outcome = replace(outcome, message=paragraphs(outcome.message, *skipped))
    urls = "\n* ".join((landing.pull and landing.pull.url) or landing.after for landing in picked)
    return requested(ctx, outcome, judgement, urls)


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
    is_revert = landings.is_revert(landing.commits[-1].message) or is_undoing(ctx, landing)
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
    final = final_tree(ctx, branch, applied.trees[-1], read, applied.moves, repeating=span)
    left = dict.fromkeys(
        warning
        for move in applied.moves
        for olds in [read[move.name].values(move.variant, ask_upstream=False)]
        for warning in other_lines(ctx, final.tree, move.name, olds, move.target)
    )
    return replace(final, section=paragraphs(final.section, *left) or None, notes=(*final.notes, *left))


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


def _does_not_apply(
    ctx: Context, candidate: Candidate, landing: Landing, judgement: Judgement, before_it: Sequence[Landing]
) -> Outcome:
    """Refuses a change that does not apply to the branch. No override helps here."""
    branch, conflicts = judgement.facts.window.branch, judgement.facts.fit.conflicts
    if conflicts:
        picked = {str(each.ref) for each in before_it}
        lacking = [each for each in _lacking(ctx, landing, branch, conflicts) if each[0] not in picked]
        note = say.conflict(branch, conflicts, lacking, " && ".join(map(_by_hand, [*before_it, landing])))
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
