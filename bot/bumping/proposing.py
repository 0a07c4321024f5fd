"""Opens or updates the PR of a bump that is planned."""

import re
from collections.abc import Sequence
from dataclasses import field
from typing import Any

from bot.bumping import following, search_messages, search_requests
from bot.bumping import messages as bump_pull
from bot.bumping.planning import Plan
from bot.bumping.relands import undone_by
from bot.bumping.upstream_notes import upstream_notes
from bot.config.schema import CIFLOW
from bot.context import Context
from bot.core.branch_names import BranchKind, kind_of, separate_step
from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.core.markdown import code, paragraphs, plain
from bot.core.model import Outcome, Status
from bot.dependencies.advisories import advisory_remarks
from bot.dependencies.messages import bump as say
from bot.dependencies.messages.pulls import reference
from bot.dependencies.rules.moves import bumps_to, moves_in
from bot.pulls import propose
from bot.pulls.messages.propose import attribution
from bot.versions.values import distinct


@frozen
class PullExtras:
    """What a caller adds to the PR. Paragraphs are Markdown."""

    reason: str | None = None
    opening: Sequence[str] = ()
    labels: Sequence[str] = ()
    reviewers: Sequence[str] = ()
    milestone: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()  # for the reply


def propose_bump(ctx: Context, planned: Plan, extras: PullExtras) -> Outcome:
    bot_branch, edits = planned.bot_branch, planned.edits
    if not edits.steps:
        return Outcome(Status.UNCHANGED, _nothing_to_do(planned))
    names = list(planned.moved)
    require_no_other_pull(ctx, bot_branch, names)
    tree = planned.tree(ctx)
    relands = _relands(ctx, planned)
    fixes, exposures = advisory_remarks(ctx, bot_branch.base, tree)
    edits.warnings[:0] = exposures
    title = bump_pull.title(
        edits.steps, bot_branch.base if bot_branch.base != ctx.default_branch else None, bool(relands)
    )
    message = bump_pull.commit_message(title, edits.steps, ctx.request.actor, extras.reason)
    message += search_messages.trailers(planned.include)
    dependencies = [planned.read[name].dependency for name in names]
    labels = [
        label for each in dependencies for label in (*each.labels, *(CIFLOW + flow for flow in each.ciflow))
    ]
    was_chosen = bot_branch.own_commit is not None and any(
        move.chosen for move in moves_in(bot_branch.own_commit.message)
    )
    skipped = say.passed_over(skip for skips in planned.skipped.values() for skip in skips)
    searched = search_requests.after_refresh(ctx, planned.searched, edits.tree, tree)
    proposal = propose.Proposal(
        commit=propose.commit_on(ctx, bot_branch.base, tree, message),
        title=title,
        body=lambda: _description(
            ctx,
            planned,
            searched,
            [*relands, fixes, *extras.opening, following.note(planned.moves), skipped],
            extras.reason,
        ),
        labels=[*ctx.config.labels.bump, *labels, *extras.labels],
        reviewers=[*(name for each in dependencies for name in each.reviewers), *extras.reviewers],
        milestone=extras.milestone,
        facts=extras.facts,
        notes=[
            *extras.notes,
            following.note(planned.moves),
            skipped,
            *list(dict.fromkeys(edits.warnings))[:5],
            *planned.final(ctx).notes,
            *filter(None, map(search_messages.note, searched)),
        ],
        force=not was_chosen and any(step.move.chosen for step in edits.steps),
    )
    return propose.propose(ctx, bot_branch, proposal)


def _nothing_to_do(planned: Plan) -> str:
    lines = []
    for name, pinned in planned.read.items():
        targets = [move.target for move in planned.moves if move.name == name]
        values = distinct(
            targets or [value for variant in pinned.unfrozen for value in pinned.values(variant)]
        )
        chosen = [move.variant for move in planned.moves if move.name == name and move.chosen]
        held = distinct(value for variant in chosen for value in pinned.values(variant, ask_upstream=False))
        if held and all(each.spans(values[0]) and each.version != values[0].version for each in held):
            lines.append(say.floats(name, held, values[0]))
        else:
            lines.append(say.already_at(name, values, planned.skipped.get(name, [])))
    still_open = f"I left {reference(planned.bot_branch.pull)} as it is." if planned.bot_branch.pull else None
    return paragraphs(*lines, *planned.edits.warnings[:5], still_open)


def require_no_other_pull(ctx: Context, bot_branch: propose.BotBranch, names: Sequence[str]) -> None:
    others = {
        branch: tip
        for branch, tip in propose.own_branches(ctx, bot_branch.base).items()
        if branch != bot_branch.branch and kind_of(branch) is not BranchKind.ADD
        if not _are_of_different_steps(branch, bot_branch.branch)
    }
    moved = re.compile(rf"^Relbot-(?:Bump|Revert): ({'|'.join(map(re.escape, names))})(?!\S)", re.MULTILINE)
    for commit in ctx.git.log(*others.values(), f"^{ctx.tip(bot_branch.base)}") if others else ():
        if found := moved.search(commit.message):
            for branch, tip in others.items():
                if ctx.git.is_ancestor(commit.sha, tip) and (pull := ctx.forge.open_pull_from(branch)):
                    raise Refused(say.in_another_pull(found[1], pull))


def _are_of_different_steps(one: str, other: str) -> bool:
    """Whether two bump branches may be open together, as `separate` has them."""
    return kind_of(one) is kind_of(other) is BranchKind.BUMP and separate_step(one) != separate_step(other)


def _relands(ctx: Context, planned: Plan) -> list[str]:
    """Words a note for each move to a version that was rolled back.

    Only a person's choice can be one: the automatic choice skips what was rolled back.
    """
    relands = []
    for step in planned.edits.steps:
        move = step.move
        pinned, base = planned.read[move.name], planned.bot_branch.base
        if move.chosen and (undone := undone_by(ctx, base, pinned, step, planned.edits.tree)):
            relands.append(bump_pull.reland(move.name, move.target, undone))
    return list(dict.fromkeys(relands))


def _description(
    ctx: Context,
    planned: Plan,
    searched: Sequence[search_messages.Searched],
    opening: Sequence[str],
    reason: str | None,
) -> str:
    edits, request, tree = planned.edits, ctx.request, planned.tree(ctx)
    unasked = "" if request.origin == "terminal" else "Found by the scheduled check."
    asked = attribution(request, reason, unasked)
    files = (
        edits.files
        if tree == edits.tree
        else [each.path for each in ctx.git.changes(ctx.tip(planned.bot_branch.base), tree)]
    )
    frozen = [
        f"{code(pinned.title(name))} stays frozen: {plain(variant.frozen)}"
        for pinned in planned.read.values()
        for name, variant in pinned.dependency.all_variants.items()
        if variant.frozen
    ]
    spans = {
        (step.move.name, str(old), str(step.move.target)): (
            planned.read[step.move.name],
            old,
            step.move.target,
        )
        for step in edits.steps
        for old in step.old[:1]
    }
    upstream = upstream_notes(ctx, list(spans.values()))
    sections = paragraphs(planned.final(ctx).section, search_messages.section(searched))
    footer = bump_pull.commands_footer(
        ctx.command_prefix,
        _rebuild_commands(ctx, planned),
        [each for each in upstream if not planned.read[each.name].opaque],
        has_ci=request.origin != "terminal",
    )
    pull = planned.bot_branch.pull
    return bump_pull.description(
        [asked, *opening],
        edits,
        files,
        frozen,
        upstream,
        search=sections,
        footer=footer,
        today=ctx.now().date(),
        earlier=pull.body if pull else "",
    )


def _rebuild_commands(ctx: Context, planned: Plan) -> list[list[str]]:
    """The check rebuilds only on the default branch, and only what it can read the versions of."""
    base = None if planned.bot_branch.base == ctx.default_branch else planned.bot_branch.base
    is_checked = not any(each.opaque or not each.places for each in planned.moved.values())
    if is_checked and not base:
        return [["check", *planned.moved]]
    return [
        words
        for name, pinned in planned.moved.items()
        if (targets := {m.variant: m.target for m in planned.moves if m.name == name and not m.follows})
        for words in bumps_to(name, targets, pinned.unfrozen, base)
    ]
