"""From a landed change to a revert PR."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.context import Context, HostedContext
from bot.core.branch_names import BranchKind, branch_name
from bot.core.errors import Failed, Refused, Rejected
from bot.core.markdown import paragraphs
from bot.core.model import Finding, Outcome, Status
from bot.dependencies.advisories import advisory_remarks
from bot.dependencies.holds import active_holds
from bot.dependencies.leftovers import other_lines
from bot.dependencies.messages.bump import command
from bot.dependencies.pin_changes import PinChange, pin_changes
from bot.dependencies.pin_check import check_drift, check_existence
from bot.dependencies.revert_pins import without_pin_changes
from bot.dependencies.rules.policy import VersionPolicy
from bot.dependencies.searched import recall_change
from bot.features.revert.closing import close_if_stale
from bot.features.revert.messages import refusals as refuse
from bot.features.revert.messages import revert as say
from bot.features.revert.rules import Restored, Revert, RevertOptions
from bot.features.revert.tree import RevertedTree, undo
from bot.git import Commit
from bot.git.objects import GITLINK
from bot.history.landed import Landing, OwnName, release_branches
from bot.history.reverted import holds, is_undoing, may_hold, reverted_by
from bot.history.rules import landings
from bot.pulls import propose
from bot.pulls.ciflow import ciflow_labels
from bot.pulls.messages.propose import attribution
from bot.pulls.provenance import provenance
from bot.pulls.sticky import Sticky


def revert_move(ctx: Context, landing: Landing, name: str, options: RevertOptions) -> Outcome:
    """Reverts a landing that moved this dependency; only its part, if others moved too."""
    if is_undoing(ctx, landing):  # asked twice, not to re-land
        again = command(ctx.command_prefix, "revert", _typed(landing))
        return Outcome(Status.UNCHANGED, say.latest_is_revert(name, str(landing.ref), again))
    is_shared = any(change.name != name for change in _moved(ctx, landing))
    return revert_landing(ctx, landing, replace(options, only=options.only or (name if is_shared else None)))


def revert_landing(ctx: Context, landing: Landing, options: RevertOptions) -> Outcome:
    """Opens the PR that reverts a landing, on the landing's branch."""
    tip = ctx.tip(landing.branch)
    if undone := reverted_by(ctx, landing, tip):
        _close_own(ctx, landing, options.only)
        already = say.already_reverted(str(landing.ref), _named(ctx, undone))
        return Outcome(Status.UNCHANGED, paragraphs(already, _on_release_branches(ctx, landing, options)))
    moved = _moved(ctx, landing)
    if options.only:
        moved = _only(landing, moved, options.only)
        options = replace(options, only=None if _is_all_it_did(ctx, landing, moved) else options.only)
    undoing = undo(ctx, landing, moved, pins_only=options.only is not None)
    if undoing.tree == ctx.git.commit(tip).tree:
        _close_own(ctx, landing, options.only)
        return Outcome(Status.UNCHANGED, say.nothing_left(str(landing.ref), options.only, landing.branch))
    restored = pin_changes(ctx, tip, undoing.tree, ctx.config_on(landing.branch).dependencies)
    for back in (each for each in restored if len(each.new) == 1):
        undoing.warnings += other_lines(ctx, undoing.tree, back.name, back.old, back.new[0])
    findings = _verified(ctx, landing, restored)
    _, exposures = advisory_remarks(ctx, landing.branch, undoing.tree)
    findings[:0] = [Finding("advisory", "review", each) for each in exposures]
    outcome = _propose(ctx, landing, _described(ctx, landing, undoing, restored, options), undoing, findings)
    if outcome.status is Status.DONE:
        _link_back(ctx, landing, outcome.changes[0].number, options)
    return replace(outcome, findings=tuple(findings))


def _close_own(ctx: Context, landing: Landing, only: str | None) -> None:
    """The push that made the bot's revert needless may have gone unseen."""
    if isinstance(ctx, HostedContext) and not ctx.dry_run:
        branch = branch_name(BranchKind.REVERT, _topic(landing, only), landing.branch, ctx.default_branch)
        close_if_stale(ctx, branch, landing.branch)


def _topic(landing: Landing, only: str | None) -> str:
    return "-".join(filter(None, [str(landing.ref).lstrip("#"), only]))


def _moved(ctx: Context, landing: Landing) -> list[PinChange]:
    recall_change(ctx, landing.before, landing.after)
    return pin_changes(ctx, landing.before, landing.after, ctx.config_on(landing.branch).dependencies)


def _only(landing: Landing, moved: Sequence[PinChange], name: str) -> list[PinChange]:
    ours = [change for change in moved if change.name == name and change.before.places_of(change.variant)]
    if not ours:
        others = list(dict.fromkeys(change.name for change in moved if change.name != name))
        raise Refused(refuse.did_not_move(str(landing.ref), name, others))
    return ours


def _is_all_it_did(ctx: Context, landing: Landing, moved: Sequence[PinChange]) -> bool:
    rest = without_pin_changes(ctx, landing.after, moved)
    return rest is not None and not ctx.git.changes(landing.before, rest)


def _typed(landing: Landing) -> str:
    """A landing as a command names it: without the `#`, which a shell takes for a comment."""
    return str(landing.number or landing.after)


def _named(ctx: Context, commit: Commit) -> str:
    return say.commit_name(commit.sha, commit.subject, landings.pull_number(commit.message, OwnName(ctx)))


def _verified(ctx: Context, landing: Landing, restored: Sequence[PinChange]) -> list[Finding]:
    """Refuses a version that is missing or yanked. Anything else that is amiss is left to a warning."""
    findings = [
        each for back in restored for each in check_existence(ctx, back.after, back.variant, back.new)
    ]
    if faults := [finding.reason for finding in findings if finding.result == "fail"]:
        raise Refused(refuse.unavailable(str(landing.ref), faults, ctx.command_prefix))
    drift = (each for back in restored for each in check_drift(back.after, back.variant))
    findings += [replace(each, result="review") for each in drift if each.result == "fail"]
    with suppress(Failed):
        aimed = [hold for hold in active_holds(ctx) if hold.specifier] if restored else []
        findings += [
            Finding("hold", "review", say.back_to_held(back.title, value, hold))
            for back in restored
            for value in back.new
            if (
                hold := VersionPolicy.of(back.name, ctx.config.dependencies.get(back.name), aimed).hold(value)
            )
        ]
    return findings


def _described(
    ctx: Context,
    landing: Landing,
    undoing: RevertedTree,
    restored: Sequence[PinChange],
    options: RevertOptions,
) -> Revert:
    last = landing.commits[-1]
    is_merge = len(last.parents) > 1
    files = ctx.git.changes(ctx.tip(landing.branch), undoing.tree)
    has_merge_subject = is_merge and landing.subject.startswith("Merge pull request #")
    return Revert(
        change=str(landing.ref),
        repo=ctx.name if ctx.hosted and landing.number else None,
        subject=landing.subject,
        title=f"{landings.title_of(last.message)} ({landing.ref})" if has_merge_subject else landing.subject,
        commits=[commit.sha for commit in reversed(landing.commits)],
        mainline=landing.before if is_merge else None,
        way=undoing.way,
        restored=[Restored(back.name, back.title, back.old, back.new) for back in restored],
        moves_submodule=any(side and side.mode == GITLINK for file in files for side in (file.old, file.new)),
        options=options,
    )


def _propose(
    ctx: Context, landing: Landing, revert: Revert, undoing: RevertedTree, findings: Sequence[Finding]
) -> Outcome:
    options = revert.options
    verified = [finding.reason for finding in findings if finding.result == "pass"]
    warnings = [
        *dict.fromkeys(undoing.warnings),
        *(finding.reason for finding in findings if finding.result != "pass"),
    ]
    elsewhere = _on_release_branches(ctx, landing, options)
    asked = attribution(ctx.request, options.reason)
    proposal = propose.Proposal(
        commit=propose.commit_on(
            ctx, landing.branch, undoing.tree, say.commit_message(revert, ctx.request.actor)
        ),
        title=say.headline(revert.title, options.only),
        body=lambda: say.description(revert, asked, verified, warnings, elsewhere),
        labels=[*ctx.config.labels.revert, *ciflow_labels(landing.pull.labels if landing.pull else ())],
        reviewers=_reviewers(ctx, landing, revert),
        notes=[paragraphs(say.summary(revert), say.warnings(warnings), elsewhere)],
    )
    bot_branch = propose.find_bot_branch(
        ctx, BranchKind.REVERT, _topic(landing, options.only), landing.branch
    )
    return propose.propose(ctx, bot_branch, proposal)


def _reviewers(ctx: Context, landing: Landing, revert: Revert) -> list[str]:
    """Who should review the revert: the author.

    Behind a bot's PR stands whoever asked for it, or else the dependency's reviewers.
    """
    pull = landing.pull
    if pull is None or not isinstance(ctx, HostedContext):
        return []
    record = provenance(ctx, pull)
    people = record.requesters if record else [pull.author]
    declared = ctx.config.dependencies
    owners = [name for back in revert.restored for name in declared[back.name].reviewers]
    return [login for login in people if not login.endswith("[bot]") and not ctx.is_bot(login)] or owners


def _on_release_branches(ctx: Context, landing: Landing, options: RevertOptions) -> str | None:
    only = ["--only", options.only] if options.only else []
    with suppress(Failed, Refused):  # it is only advice
        commands = {
            name: command(ctx.command_prefix, "revert", _typed(landing), *only, "--base", name)
            for name, tip in release_branches(ctx).items()
            if name != landing.branch and may_hold(ctx, landing, tip) and holds(ctx, landing, tip, name)
        }
        return say.also_on(commands) if commands else None
    return None


def _link_back(ctx: Context, landing: Landing, number: int | None, options: RevertOptions) -> None:
    """Links to the revert from the original PR.

    Where the command was written on the original, the reply is the link.
    """
    comment = ctx.request.comment
    if not isinstance(ctx, HostedContext) or not number or not landing.pull:
        return
    if not (comment and comment.url.partition("#")[0] == landing.pull.url):
        with suppress(Rejected):  # its conversation may be locked
            Sticky(ctx, landing.pull.number, f"revert-{number}").show(say.link_back(number, options))
