"""How a merge starts, waits and ends."""

from datetime import UTC, datetime

from bot.core.markdown import code, codes, paragraphs, plain
from bot.features.merge.messages import merge_queue
from bot.features.merge.messages.conditions import set_aside, unmet
from bot.features.merge.rules.decision import Decision
from bot.features.merge.rules.requests import MergeRequest, WaitingMerge
from bot.forge.records import PullRequest
from bot.pulls.rules.timing import LABEL, Interruption


def _who(merge_request: MergeRequest) -> str:
    if merge_request.is_automerge:
        return "`automerge`"
    return code(merge_request.by) if merge_request.by else "a terminal"


def _what(head: str, base: str) -> str:
    return f"{code(head[:7])} into {code(base)}"


def _deadline(wait: WaitingMerge) -> str:
    return f"{datetime.fromisoformat(wait.deadline).astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _ask_again(prefix: str) -> str:
    return f"If it should merge as it is now, ask again: {code(f'{prefix} merge')}"


def _forced(merge_request: MergeRequest | None) -> str | None:
    return (
        f"Forced past CI by {_who(merge_request)}: {plain(merge_request.force)}"
        if merge_request and merge_request.force
        else None
    )


def addressed(login: str | None, text: str) -> str:
    return f"@{login} {text}" if login else text


# The answer to the command


def refused(decision: Decision, prefix: str) -> str:
    pull = decision.facts.pull
    through = " through its merge queue" if decision.facts.branch.merge_queue else ""
    return paragraphs(f"I cannot merge {_what(pull.head, pull.base)}{through}:", unmet(decision, prefix))


def waiting(wait: WaitingMerge, decision: Decision | None, prefix: str, delay: str | None = None) -> str:
    """Says what a wait is for. `delay` is GitHub's answer, where that was "not yet"."""
    has_queue = wait.is_enqueued or bool(decision and decision.facts.branch.merge_queue)
    entry = merge_queue.entry(wait.head, wait.base)
    if wait.is_enqueued and not wait.deferred_at:
        plan = f"I have added {entry}, and will say how that ends"
    else:
        step = f"add {entry}" if has_queue else f"merge {_what(wait.head, wait.base)}"
        plan = f"I will {step} once it is ready"
    is_waiving = not wait.request.is_plain or bool(decision and decision.ci.excused)
    return paragraphs(
        f"{plan}, waiting until {_deadline(wait)}.",
        f"{delay} I will try again." if delay else None,
        merge_queue.OWN_RULES if has_queue and is_waiving else None,
        unmet(decision, prefix) if decision else None,
        set_aside(decision) if decision else None,
        _forced(wait.request),
        f"A push or a change of base cancels this, as does {code(f'{prefix} merge --cancel')}.",
    )


def already_waiting(wait: WaitingMerge, prefix: str) -> str:
    through = " through the merge queue" if wait.is_enqueued else ""
    return (
        f"I am already waiting to merge {_what(wait.head, wait.base)}{through} for {_who(wait.request)}, "
        f"until {_deadline(wait)}. To stop that: {code(f'{prefix} merge --cancel')}"
    )


def planned(decision: Decision, onto: str | None, prefix: str) -> str:
    pull = decision.facts.pull
    if onto:
        return (
            f"Dry run: I would rebase onto {code(onto)}, and merge into {code(pull.base)} once it is ready."
        )
    when = "now." if decision.is_ready else "once it is ready:"
    through = " through its merge queue" if decision.facts.branch.merge_queue else ""
    opening = f"Dry run: I would merge {_what(pull.head, pull.base)}{through} {when}"
    return paragraphs(opening, unmet(decision, prefix), set_aside(decision))


def cannot_wait(decision: Decision, onto: str | None, prefix: str) -> str:
    if onto:
        return f"Only the relbot service can wait after a rebase. Run {code(f'{prefix} rebase')} first."
    return paragraphs(
        refused(decision, prefix), "Only the relbot service can wait for that. Ask again later."
    )


def not_yet_and_cannot_wait(cause: str) -> str:
    return f"{cause} That may pass, but only the relbot service can wait. Ask again later."


def needs_signatures(cause: str, pull: PullRequest) -> str:
    return (
        f"{cause} {code(pull.base)} requires signed commits, and one unsigned commit stops even a squash. "
        "Sign every commit of the PR, and push again. I can sign my own only as a GitHub App."
    )


def handed_over(pull: PullRequest) -> str:
    return f"That is queued behind my other work on #{pull.number}. I will answer there."


def swept(prefix: str) -> str:
    return f"This comment reached me late, so I did not merge. {_ask_again(prefix)}"


def overtaken(later: MergeRequest, prefix: str) -> str:
    return f"A later `merge` command, by {_who(later)}, reached me before this one. {_ask_again(prefix)}"


def changed_since_asked(change: Interruption, pull: PullRequest, prefix: str) -> str:
    what = (
        f"The base changed to {code(pull.base)}"
        if change is Interruption.NEW_BASE
        else f"A push moved the head to {code(pull.head[:7])}"
    )
    return f"{what} after you asked, so I did not merge. {_ask_again(prefix)}"


def head_may_be_newer(pull: PullRequest, prefix: str) -> str:
    return (
        f"{code(pull.head[:7])} may have been pushed after you asked: GitHub shows no earlier sign of it. "
        f"So I did not merge. {_ask_again(prefix)}"
    )


def foreign_commits(onto: str, pull: PullRequest) -> str:
    return (
        f"{code(onto)} has commits that {code(pull.base)} lacks, and merging would land them unreviewed. "
        f"Rebase onto {code(pull.base)}, or a branch that trails it."
    )


def is_closed(pull: PullRequest) -> str:
    return f"#{pull.number} is closed."


def nothing_waiting(pull: PullRequest) -> str:
    return f"No merge of #{pull.number} is waiting."


def kept_from_merging(pull: PullRequest) -> str:
    return f"{nothing_waiting(pull)} I will not merge {code(pull.head[:7])} unless asked."


def would_cancel(pull: PullRequest, is_waiting: bool) -> str:
    return "Dry run: I would cancel the merge." if is_waiting else nothing_waiting(pull)


# Endings


def merged(decision: Decision, merge_request: MergeRequest | None, landed: str) -> str:
    pull = decision.facts.pull
    why = "" if merge_request else ", since `automerge` is on"
    return paragraphs(
        f"Merged {_what(pull.head, pull.base)} as {landed}{why}. Approved by {codes(decision.approvers)}.",
        _forced(merge_request),
        set_aside(decision),
    )


def has_been_merged(pull: PullRequest) -> str:
    landed = f" as {pull.merge_commit}" if pull.merge_commit else ""
    return f"Merged already: {code(pull.head[:7])} is in {code(pull.base)}{landed}."


def failed(cause: str) -> str:
    return paragraphs("The merge failed, and I have stopped waiting.", cause)


def cancelled(cause: str) -> str:
    return f"The merge is cancelled. {cause}"


def cancelled_by(merge_request: MergeRequest) -> str:
    return f"The merge is cancelled, as {_who(merge_request)} asked."


def superseded(merge_request: MergeRequest) -> str:
    return f"A later command by {_who(merge_request)} took its place."


def changed_meanwhile(judged: PullRequest, current: PullRequest) -> str:
    return (
        f"I was about to merge {_what(judged.head, judged.base)}, but the PR has just changed: "
        f"it now proposes {_what(current.head, current.base)}."
    )


def interrupted(kind: Interruption, wait: WaitingMerge, pull: PullRequest, prefix: str) -> str:
    cause = {
        Interruption.PUSH: f"There was a push after I was asked to merge {code(wait.head[:7])}.",
        Interruption.NEW_BASE: f"The base changed after I was asked to merge into {code(wait.base)}.",
        Interruption.CLOSED: "The PR was closed.",
        Interruption.UNLABELED: f"The {code(LABEL)} label was removed.",
    }[kind]
    return cancelled(f"{cause} {_ask_again(prefix)}" if pull.open else cause)


def expired(wait: WaitingMerge, decision: Decision | None, prefix: str) -> str:
    return paragraphs(
        f"The deadline, {_deadline(wait)}, passed before I could merge {_what(wait.head, wait.base)}.",
        unmet(decision, prefix) if decision else None,
        _ask_again(prefix),
    )


def record_lost() -> str:
    return cancelled("My signed record of the request was changed or deleted. Ask again to merge.")


def record(wait: WaitingMerge) -> str:
    """The visible part of the comment that holds the request."""
    merge_request = wait.request
    if merge_request.cancel:
        return f"{_who(merge_request)} stopped any merge of {code(wait.head[:7])}."
    flags = {"-f": merge_request.force, "-i": merge_request.ignore, "-r": merge_request.rebase is not None}
    typed = " ".join(["merge", *filter(flags.get, flags)])
    state = "That request has ended." if wait.ending else f"It waits until {_deadline(wait)}."
    if merge_request.is_automerge:
        return f"`automerge` is on, so I am adding {merge_queue.entry(wait.head, wait.base)}. {state}"
    return f"{_who(merge_request)} asked me to {code(typed)} {_what(wait.head, wait.base)}. {state}"


def automerging(pull: PullRequest) -> str:
    return f"Approved and green, so I am merging {_what(pull.head, pull.base)}: `automerge` is on."


def automerge_refused(cause: str) -> str:
    return paragraphs("This is approved and green and `automerge` is on, but I could not merge it.", cause)
