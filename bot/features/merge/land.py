"""The merge itself, once the rules allow it."""

from bot.context import HostedContext
from bot.core.errors import Moved, Outage, Rejected
from bot.features.merge.messages import commit as wording
from bot.features.merge.messages import progress as say
from bot.features.merge.refusals import QueueRequired, sort_refusal
from bot.features.merge.rules.decision import Decision
from bot.features.merge.rules.depends_on import dependencies
from bot.features.merge.rules.requests import MergeRequest
from bot.forge.records import PullRequest
from bot.pulls.own_pulls import own_commits
from bot.pulls.provenance import is_own
from bot.pulls.rules.timing import LABEL


def require_role(ctx: HostedContext, merge_request: MergeRequest) -> None:
    if merge_request.by:
        ctx.require("merge", merge_request.by)
        if merge_request.force:
            ctx.require("force-merge", merge_request.by)


def land(ctx: HostedContext, decision: Decision, merge_request: MergeRequest | None) -> str:
    """Merges exactly the head that was judged, and returns the news. An automerge has no request.

    Raises QueueRequired if the base has a merge queue, and NotYet if GitHub may allow it later.
    """
    pull = decision.facts.pull
    if decision.facts.branch.merge_queue:
        raise QueueRequired
    method = ctx.config.merge.method
    if merge_request and merge_request.force and method == "rebase":
        method = "squash"  # a rebase makes no commit in which to record who forced it
    message = _message(ctx, decision, merge_request)
    confirm_unchanged(ctx, pull)
    try:
        landed = ctx.forge.merge(pull.number, pull.head, method, wording.subject(pull), message)
    except (Outage, Rejected) as error:
        landed = _landed_anyway(ctx, pull, error, is_forced=bool(merge_request and merge_request.force))
    return say.merged(decision, merge_request, landed)


def _message(ctx: HostedContext, decision: Decision, merge_request: MergeRequest | None) -> str:
    """Words the message of the commit that lands.

    GitHub makes the PR's author the commit's, so everyone else who wrote part of it is credited.
    """
    pull = decision.facts.pull
    commits = own_commits(ctx, pull)
    messages, authors = [commit.message for commit in commits], [commit.author for commit in commits]
    if is_own(ctx, pull):
        description = wording.from_commits(each.message for each in commits if ctx.made(each))
        opener = [ctx.committer.email]
    else:
        description = wording.from_description(pull.body, messages)
        opener = [author.email for author in authors[:1]]
    co_authors = (author for author in authors if author.email not in opener)
    return wording.message(description, wording.credit(messages, co_authors), decision, merge_request)


def confirm_unchanged(ctx: HostedContext, judged: PullRequest) -> PullRequest:
    """Reads the PR again. Raises Moved if its head or base has changed.

    The merge call names the head but cannot name the base, so that is read at the last moment.
    Outage has the job judge afresh a PR that has lost its wait's label, or depends on other PRs now.
    """
    current = ctx.forge.pull(judged.number) or judged
    if (current.head, current.base) != (judged.head, judged.base):
        raise Moved(say.changed_meanwhile(judged, current))
    is_called_off = LABEL in map(str.lower, judged.labels) and LABEL not in map(str.lower, current.labels)
    if is_called_off or dependencies(current.body, ctx.name) != dependencies(judged.body, ctx.name):
        raise Outage(f"#{judged.number} was edited while I judged it.", retry_after=1)
    return current


def _landed_anyway(
    ctx: HostedContext, pull: PullRequest, error: Outage | Rejected, *, is_forced: bool
) -> str:
    """Returns the landed commit if a merge went through despite an error, and else raises.

    An answer can be lost after the merge has happened.
    """
    current = ctx.forge.pull(pull.number)
    if current and current.merged:
        return current.merge_commit or pull.head
    if isinstance(error, Outage):
        raise error
    if "base branch was modified" in str(error).lower():
        raise Outage(str(error), retry_after=5)
    raise sort_refusal(error, current or pull, is_forced=is_forced)
