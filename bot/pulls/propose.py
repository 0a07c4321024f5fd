"""Turns a commit into one open PR, however often it is asked to and wherever the last attempt stopped."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import field, replace
from functools import cache
from typing import Any

from bot.context import Context, HostedContext, signing
from bot.core import labels as label_rules
from bot.core import markers
from bot.core.branch_names import BranchKind, branch_name, is_for_base
from bot.core.errors import Moved, Refused, Rejected
from bot.core.frozen import frozen
from bot.core.markdown import clip, one_line, paragraphs
from bot.core.model import OWN_PREFIX, Change, Outcome, Role, Status
from bot.forge.records import PullRequest
from bot.git import Commit
from bot.git.remote import PushDenied
from bot.pulls import ciflow
from bot.pulls.messages import actions
from bot.pulls.messages import propose as say
from bot.pulls.provenance import Provenance, provenance, store_provenance, unverified_provenance
from bot.pulls.rules import description


@frozen
class BotBranch:
    """A branch of the bot's, as it stands. `commits` are those that its base lacks, newest first."""

    branch: str
    base: str
    tip: str | None
    pull: PullRequest | None
    commits: list[Commit]
    own_commit: Commit | None  # the newest that the bot made
    touched: bool  # a person has pushed to it


@frozen
class Proposal:
    """What a PR should hold. `commit` descends from the base's tip. `body` is called only if it is needed."""

    commit: str
    title: str
    body: Callable[[], str]
    labels: Sequence[str] = ()  # `labels.paths` adds to them
    reviewers: Sequence[str] = ()
    milestone: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)  # signed into the PR's provenance
    notes: Sequence[str] = ()  # paragraphs for the reply
    force: bool = False  # push even where the open PR makes the same change


def own_branches(ctx: Context, base: str, kind: BranchKind | None = None) -> dict[str, str]:
    """Tips by name, of the bot's branches for this base."""
    topics = {*ctx.config.declared, *ctx.config.groups}
    tips = ctx.git.branches(kind.prefix if kind else OWN_PREFIX)
    return {name: tip for name, tip in tips.items() if is_for_base(name, base, ctx.default_branch, topics)}


def find_bot_branch(ctx: Context, kind: BranchKind, topic: str, base: str) -> BotBranch:
    return read_bot_branch(ctx, branch_name(kind, topic, base, ctx.default_branch), base)


def read_bot_branch(
    ctx: Context, branch: str, base: str, listed: list[PullRequest] | None = None
) -> BotBranch:
    """Reads one of the bot's branches. `listed` is its open PRs, if the caller has them already."""
    tip = ctx.git.branch(branch)
    if tip is None:
        return BotBranch(branch, base, None, None, [], None, touched=False)
    pull = ctx.forge.open_pull_from(branch) if listed is None else next(iter(listed), None)
    commits = ctx.git.log(f"{ctx.tip(base)}..{tip}")
    own = [commit for commit in commits if ctx.made(commit)]
    record = unverified_provenance(pull) if pull else None
    touched = len(own) < len(commits) or bool(record and record.touched)
    if (
        touched and pull is None and isinstance(ctx, HostedContext)
    ):  # what a closed PR held stays safe under its own ref
        touched = all(closed.head != tip for closed in ctx.forge.closed_pulls_from(branch))
    return BotBranch(branch, base, tip, pull, commits, own[0] if own else None, touched)


def commit_on(ctx: Context, base: str, tree: str, message: str) -> str:
    message = ctx.config.commit.message(message, ctx.author)
    return ctx.git.write_commit(tree, [ctx.tip(base)], message, ctx.committer, ctx.author)


def propose(ctx: Context, bot_branch: BotBranch, proposal: Proposal) -> Outcome:
    """Opens or updates the PR.

    It is `done`, `unchanged` or, in a dry run, `planned`. Never overwrites a person's commits.
    """
    title = clip(ctx.config.commit.titled(proposal.title), 256)
    proposal = replace(proposal, title=title, body=cache(proposal.body))
    if bot_branch.pull and bot_branch.pull.base != bot_branch.base:
        raise Refused(say.retargeted(bot_branch.pull, bot_branch.base))
    is_same = _makes_same_change(ctx, bot_branch, proposal.commit) and (
        bot_branch.touched or not (proposal.force or _lacks_signature(ctx, bot_branch))
    )
    if bot_branch.touched and not (is_same and bot_branch.pull):
        raise Refused(say.touched(bot_branch.branch, bot_branch.pull))
    paths = [change.path for change in ctx.git.changes(ctx.tip(bot_branch.base), proposal.commit)]
    labels = label_rules.distinct([*proposal.labels, *label_rules.for_paths(ctx.config.labels.paths, paths)])
    if is_same and bot_branch.pull and (bot_branch.touched or _is_finished(ctx, bot_branch.pull, proposal)):
        return _already_open(ctx, bot_branch, bot_branch.pull, proposal, labels)
    head = bot_branch.tip if is_same and bot_branch.tip else proposal.commit
    change = Change(bot_branch.branch, bot_branch.base, head, proposal.title, proposal.body(), tuple(labels))
    if ctx.dry_run:
        diff = (
            None
            if ctx.request.origin == "terminal"
            else ctx.git.diff(ctx.tip(bot_branch.base), proposal.commit)
        )
        return Outcome(
            Status.PLANNED, paragraphs(say.planned(change, bot_branch.pull, diff), *proposal.notes), (change,)
        )
    if not is_same:  # it may be the tip's very commit, which still lacks its signature
        head = signing.signed_for(ctx, bot_branch.base, head, ctx.tip(bot_branch.base))
        change = replace(change, commit=head)
    if head != bot_branch.tip:
        with ctx.again_if_moved():
            ctx.git.move(f"refs/heads/{bot_branch.branch}", head, expected=bot_branch.tip)
    if not isinstance(ctx, HostedContext):
        return Outcome(
            Status.DONE, paragraphs(say.branched(change, bot_branch.pull), *proposal.notes), (change,)
        )
    pull = bot_branch.pull or ctx.forge.create_pull(
        bot_branch.branch, bot_branch.base, change.title, description.rewritten("", change.body)
    )
    record = _apply_metadata(
        ctx, pull, replace(change, number=pull.number), proposal, is_new=bot_branch.pull is None
    )
    if bot_branch.pull:  # someone may have edited it while this job ran
        pull = ctx.forge.pull(pull.number) or pull
    if bot_branch.pull and _is_retitled(ctx, pull, change.title):
        record = replace(record, notes=[*record.notes, say.title_kept(change.title)])
        change = replace(change, title=pull.title)
    store_provenance(ctx, pull, record, change.title, description.rewritten(pull.body, change.body))
    return _done(replace(change, url=pull.url, number=pull.number), record, proposal)


def _is_retitled(ctx: HostedContext, pull: PullRequest, proposed: str) -> bool:
    """Whether a person wrote the PR's title. Release 0.1 did not record its own, so there the events tell."""
    if pull.title == one_line(proposed):
        return False
    if (record := unverified_provenance(pull)) and record.title:
        return pull.title != one_line(record.title)
    renamers = [event.actor for event in ctx.forge.timeline(pull.number) if event.name == "renamed"]
    return bool(renamers) and not ctx.is_bot(renamers[-1])


def _lacks_signature(ctx: Context, bot_branch: BotBranch) -> bool:
    """Whether a person asks again for a change whose commit predates the need for signatures."""
    is_pushed = bot_branch.own_commit is not None and bot_branch.own_commit.committer == ctx.committer
    return is_pushed and ctx.request.actor is not None and signing.will_sign(ctx, bot_branch.base)


def _done(change: Change, record: Provenance, proposal: Proposal) -> Outcome:
    reply = paragraphs(say.opened(change, record.is_update), *record.notes, *proposal.notes)
    return Outcome(Status.DONE, reply, (change,))


def _makes_same_change(ctx: Context, bot_branch: BotBranch, commit: str) -> bool:
    """Whether the branch already makes this commit's change.

    The base may have moved since. A branch that no longer merges cleanly is not the same.
    """
    if bot_branch.own_commit is None:
        return False
    made = ctx.git.commit(commit)
    if (
        made.subject != bot_branch.own_commit.subject and not bot_branch.touched
    ):  # a re-land over a leftover branch
        return False
    base, tree = ctx.tip(bot_branch.base), made.tree
    fork_point = ctx.git.merge_base(base, bot_branch.own_commit.sha)
    if fork_point in (base, None):
        return bot_branch.own_commit.tree == tree
    merge = ctx.git.merge(str(fork_point), base, bot_branch.own_commit.sha)
    return not merge.conflicts and merge.tree == tree


def _is_finished(ctx: Context, pull: PullRequest, proposal: Proposal) -> bool:
    """Whether the PR has all that the proposal calls for.

    Provenance is written last, so it shows that nothing was left undone.
    """
    record = unverified_provenance(pull)
    is_current = record is not None and record.head == ctx.git.branch(pull.branch)
    return not ctx.hosted or bool(record and is_current and proposal.facts.items() <= record.facts.items())


def _already_open(
    ctx: Context, bot_branch: BotBranch, pull: PullRequest, proposal: Proposal, labels: list[str]
) -> Outcome:
    shown_labels = pull.labels if isinstance(ctx, HostedContext) else tuple(labels)
    body = markers.without_markers(pull.body)
    change = Change(
        bot_branch.branch,
        bot_branch.base,
        bot_branch.tip,
        pull.title,
        body,
        shown_labels,
        pull.url,
        pull.number or None,
    )
    record = provenance(ctx, pull) if isinstance(ctx, HostedContext) else None
    if record and record.job == ctx.request.id:  # this very job made it, then died before it could answer
        return _done(change, record, proposal)
    return Outcome(Status.UNCHANGED, say.already_open(change, bot_branch.touched), (change,))


def _apply_metadata(
    ctx: HostedContext, pull: PullRequest, change: Change, proposal: Proposal, *, is_new: bool
) -> Provenance:
    """Sets the PR's labels, reviewers, milestone and tags. Returns its provenance, to be stored."""
    actor = ctx.request.actor
    trusted = actor is None or ctx.role_of(actor) >= Role.WRITE
    notes = []
    if missing := label_rules.lacking(change.labels, pull.labels):
        ctx.forge.add_labels(pull.number, missing)
    reviewers = [name for name in dict.fromkeys(proposal.reviewers) if not ctx.is_bot(name)]
    if asked := label_rules.lacking(reviewers, pull.reviewers):
        notes += [say.reviewers_refused(name) for name in ctx.forge.request_reviews(pull.number, asked)]
    if proposal.milestone and proposal.milestone != pull.milestone:
        notes += _set_milestone(ctx, pull.number, proposal.milestone)
    started = _start_ci(ctx, change, [*pull.labels, *missing], trusted, is_new)
    notes += [actions.starts_no_ci()] if ctx.is_bot(actions.DEFAULT_LOGIN) else started
    notes += _why_unsigned(ctx, change.base)
    earlier = unverified_provenance(pull)
    requesters = list(dict.fromkeys(filter(None, [*(earlier.requesters if earlier else []), actor])))
    record = Provenance(str(change.commit), ctx.request.id, requesters, trusted, facts=proposal.facts)
    return replace(record, is_update=earlier is not None, notes=notes, title=change.title)


def _why_unsigned(ctx: HostedContext, base: str) -> list[str]:
    """Explains that the PR needs signatures that the bot cannot give, if it does."""
    if ctx.is_app:
        return []
    # Classic protection costs more requests, and a branch that has had it for a while has a signed tip.
    is_required = ctx.forge.requires_signatures(base, classic=signing.has_signed_tip(ctx, base))
    return [say.unsigned(base, is_required=is_required)] if is_required or ctx.config.commit.sign else []


def _set_milestone(ctx: HostedContext, number: int, title: str) -> list[str]:
    for milestone in ctx.forge.milestones():
        if milestone.title.removeprefix("v") == title:
            with suppress(Rejected):
                ctx.forge.set_milestone(number, milestone.number)
                return []
    return [say.no_milestone(title)]


def _start_ci(
    ctx: HostedContext, change: Change, labels: list[str], trusted: bool, is_new: bool
) -> list[str]:
    number, head = int(change.number or 0), str(change.commit)
    wanted = ciflow.wanted_tags(ctx, number, labels) if ctx.config.ciflow.push_tags else []
    if not wanted:
        return []
    if not trusted:
        return [say.ci_needs_approval()]
    try:
        try:
            ciflow.set_tags(ctx, wanted, head, {} if is_new else ciflow.existing_tags(ctx, number))
        except Moved:  # the PR's own lane got there first
            ciflow.set_tags(ctx, wanted, head, ciflow.existing_tags(ctx, number))
    except PushDenied as denied:
        return [str(denied)]
    return [say.ci_started(wanted)]
