"""Rebases a PR's branch, and keeps a signed record of which head became which."""

from collections.abc import KeysView
from dataclasses import replace

from bot.context import HostedContext, signing
from bot.core.errors import Moved, Refused
from bot.core.frozen import frozen
from bot.core.model import OWN_PREFIX
from bot.core.regexes import lazy_regex
from bot.dependencies.holds import STATE_BRANCH
from bot.features.rebase import messages as say
from bot.features.rebase.replay import Replay, replay
from bot.forge.records import PullRequest, RepoInfo
from bot.git.remote import PushDenied, Remote
from bot.pulls import ciflow
from bot.pulls.provenance import is_own, provenance, store_provenance
from bot.pulls.pull_heads import fetch_head
from bot.pulls.sticky import Sticky

_KIND = "rebase"
_MOST_STEPS = 50
_GHSTACK_BRANCH = lazy_regex(r"gh/[^/]+/\d+/(head|base|orig)")


@frozen
class Rebased:
    old: str
    new: str
    onto: str
    message: str  # for whoever asked, and for the PR's author

    @property
    def changed(self) -> bool:
        return self.new != self.old


@frozen
class RecordedRebase:
    old: str
    new: str
    onto: str
    base: str
    job: str
    faithful: bool  # `onto` added no commit that the base lacks, so the PR proposes what it did before


@frozen
class RebaseHistory:
    """A PR's rebases, oldest first. It is stored in a signed marker."""

    steps: list[RecordedRebase]


def rebase(
    ctx: HostedContext, pull: PullRequest, onto: str | None = None, *, vouched_by: str | None = None
) -> Rebased:
    """Rebases a PR's branch and pushes it.

    Whoever calls has authorised it. In a dry run, `new` is made and not pushed.
    `vouched_by` accepts the PR's code, so ciflow may run on the new head as if they had labelled it.
    """
    source = _rebasable_source(ctx, pull)
    onto = onto or default_target(ctx, pull)
    if onto == pull.branch and not is_from_fork(ctx, pull):
        raise Refused(say.onto_itself(onto))
    fetch_head(ctx, pull)
    record = _record(ctx, pull)
    steps = _steps(record)
    for step in steps:
        if (step.job, step.onto, step.new) == (ctx.request.id, onto, pull.head):  # pushed, then died
            return _finish(ctx, pull, step, Replay(step.new), vouched_by)
    # Without a provenance to mark, only its committers show that a person worked on a branch of the bot's.
    keep_committers = pull.branch.startswith(OWN_PREFIX) and provenance(ctx, pull) is None
    result = replay(ctx, pull, onto, keep_committers=keep_committers)
    if result.head == pull.head:
        return Rebased(pull.head, pull.head, onto, say.up_to_date(pull, onto, ctx.tip(onto)))
    if is_from_fork(ctx, pull) and pull.maintainer_can_modify is False:
        raise Refused(say.fork_forbids(pull, onto))
    if not ctx.is_app and not is_own(ctx, pull) and signing.is_required(ctx, pull.base):
        raise Refused(say.would_lose_signatures(pull))
    if ctx.dry_run:
        kept = len(result.originals) - len(result.dropped)
        return Rebased(
            pull.head, result.head, onto, say.planned(pull, onto, ctx.tip(onto), kept, result.dropped)
        )
    # A signed copy has the bot as its author, so a person's commits get one only where they must.
    if not keep_committers and (is_own(ctx, pull) or signing.is_required(ctx, pull.base)):
        result = replace(result, head=signing.signed_for(ctx, pull.base, result.head, ctx.tip(onto)))
    faithful = ctx.git.is_ancestor(ctx.tip(onto), ctx.tip(pull.base))
    step = RecordedRebase(pull.head, result.head, onto, pull.base, ctx.request.id, faithful)
    pull = _mark_if_touched(ctx, pull, result, _sources_of(pull, steps))
    # Recorded first: it is true of the two commits whether or not the push happens.
    # It replaces that of a run of this job which died before its push.
    _store(record, [*(each for each in steps if (each.job, each.old) != (step.job, step.old)), step])
    try:
        fork = Remote(source.clone_url) if is_from_fork(ctx, pull) else None
        ctx.git.move(f"refs/heads/{pull.branch}", step.new, expected=step.old, remote=fork)
    except PushDenied as denied:
        _store(record, steps)
        raise Refused(say.push_denied(pull, onto, str(denied), is_from_fork(ctx, pull))) from None
    except Moved:
        _store(record, steps)
        raise Moved(say.pushed_meanwhile(pull)) from None
    return _finish(ctx, pull, step, result, vouched_by)


def rebased_by_this_job(ctx: HostedContext, pull: PullRequest) -> Rebased | None:
    """Finishes the rebase that this job pushed before it died, if there is one. Never rebases."""
    for step in _steps(_record(ctx, pull)):
        if (step.job, step.new) == (ctx.request.id, pull.head):
            return _finish(ctx, pull, step, Replay(step.new))
    return None


def rebased_from(ctx: HostedContext, pull: PullRequest) -> KeysView[str]:
    """The earlier heads, newest first, from which only the bot's rebases along the base lead to this one."""
    return _sources_of(pull, _steps(_record(ctx, pull)))


def default_target(ctx: HostedContext, pull: PullRequest) -> str:
    """The branch to rebase onto when none is named.

    The stable branch trails the default one, so it is no place for a PR to any other.
    """
    stable = ctx.config.stable_branch
    return stable if stable and pull.base == ctx.default_branch else pull.base


def is_in_stack(pull: PullRequest) -> bool:
    """Whether ghstack or GitHub manages the PR as one of a stack, whose branches must move together."""
    return pull.stacked or bool(_GHSTACK_BRANCH.fullmatch(pull.branch))


def is_from_fork(ctx: HostedContext, pull: PullRequest) -> bool:
    return pull.head_repo is None or pull.head_repo.name.lower() != ctx.name.lower()


def _rebasable_source(ctx: HostedContext, pull: PullRequest) -> RepoInfo:
    """The repository of the PR's branch; refuses a branch that must not be rebased.

    Anyone can open a PR from any branch, so being a PR's head earns a branch no force-push.
    """
    if not pull.open:
        raise Refused(say.closed(pull))
    if pull.head_repo is None:
        raise Refused(say.fork_is_gone(pull))
    if is_in_stack(pull):
        raise Refused(say.in_stack(pull))
    fork = pull.head_repo.name if is_from_fork(ctx, pull) else None
    if pull.branch in (ctx.default_branch, pull.head_repo.default_branch):
        kind = "a default branch"
    elif ctx.is_release_branch(pull.branch):
        kind = "a release branch"
    elif pull.branch == ctx.config.stable_branch:
        kind = "the stable branch"
    elif pull.branch == STATE_BRANCH:
        kind = "where I keep holds"
    elif ctx.forge.branch_rules(pull.branch, fork).protected:
        kind = "a protected branch"
    else:
        return pull.head_repo
    raise Refused(say.never_rebased(pull, kind))


def _record(ctx: HostedContext, pull: PullRequest) -> Sticky:
    return Sticky(ctx, pull.number, _KIND, with_reply=True)


def _steps(record: Sticky) -> list[RecordedRebase]:
    history = record.state(RebaseHistory)
    return history.steps if history else []


def _store(record: Sticky, steps: list[RecordedRebase]) -> None:
    kept = steps[-_MOST_STEPS:]
    text = say.record([(step.old, step.new, step.onto, step.faithful) for step in kept])
    record.show(text, RebaseHistory(kept))


def _sources_of(pull: PullRequest, steps: list[RecordedRebase]) -> KeysView[str]:
    heads = [pull.head]
    for step in reversed(steps):
        if step.new in heads and step.faithful and step.base == pull.base:
            heads.append(step.old)
    return dict.fromkeys(head for head in heads if head != pull.head).keys()  # a set that keeps its order


def _mark_if_touched(
    ctx: HostedContext, pull: PullRequest, result: Replay, earlier: KeysView[str]
) -> PullRequest:
    """Marks the bot's PR as touched if a person has added to it.

    That comes before the push, since after it a person's commits look like the bot's, which it may overwrite.
    """
    known = provenance(ctx, pull)
    if known is None or known.touched:
        return pull
    is_as_proposed = known.head in {pull.head, *earlier}
    if is_as_proposed and all(ctx.made(commit) for commit in result.originals):
        return pull
    store_provenance(ctx, pull, replace(known, touched=True), pull.title, pull.body)
    return replace(pull, body=(ctx.forge.pull(pull.number) or pull).body)


def _finish(
    ctx: HostedContext, pull: PullRequest, step: RecordedRebase, result: Replay, vouched_by: str | None = None
) -> Rebased:
    pull = replace(pull, head=step.new)
    if (known := provenance(ctx, pull)) and known.head != step.new:
        store_provenance(ctx, pull, replace(known, head=step.new), pull.title, pull.body)
    if ciflow.ciflow_labels(pull.labels):
        try:
            ciflow.sync(ctx, pull, labeled_by=vouched_by)
        except Moved:  # another job moved a tag first
            ciflow.sync(ctx, pull, labeled_by=vouched_by)
    author = None if is_own(ctx, pull) else pull.author
    message = say.rebased(pull, step.old, step.onto, author, result.dropped, step.faithful)
    return Rebased(step.old, step.new, step.onto, message)
