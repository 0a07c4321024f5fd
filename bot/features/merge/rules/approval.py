"""Which rules cover a change, and whose word counts."""

from collections.abc import Iterator, Sequence

from bot.core import globs
from bot.features.merge.rules.facts import ApprovalRule, BlockReason, MergeFacts, Reviewer, UnmetCondition


def uncovered(rule: ApprovalRule, files: Sequence[str]) -> tuple[str, ...]:
    return tuple(path for path in files if not any(globs.matches(glob, path) for glob in rule.paths))


def may_approve(reviewer: Reviewer, rule: ApprovalRule) -> bool:
    if not rule.approvers:
        return reviewer.is_writer
    return not {name.lower() for name in rule.approvers}.isdisjoint({reviewer.login.lower(), *reviewer.teams})


def is_interested(reviewer: Reviewer, facts: MergeFacts) -> bool:
    """Whether the reviewer's approval would be of their own work.

    Approving a PR that one wrote, pushed to or asked the bot for, is approving oneself.
    """
    return reviewer.login.lower() in map(
        str.lower, (facts.pull.author, *facts.pushers, *(facts.requesters or ()))
    )


def is_current(reviewer: Reviewer, facts: MergeFacts) -> bool:
    return reviewer.commit in (facts.pull.head, *facts.earlier_heads)


def approvers(facts: MergeFacts, rule: ApprovalRule) -> tuple[str, ...]:
    return tuple(
        each.login
        for each in facts.reviewers
        if each.approves
        and may_approve(each, rule)
        and is_current(each, facts)
        and not is_interested(each, facts)
    )


def approved(facts: MergeFacts, rule: ApprovalRule) -> Iterator[UnmetCondition]:
    if not approvers(facts, rule):
        yield UnmetCondition(BlockReason.UNAPPROVED, rule.approvers)


def no_change_request(facts: MergeFacts) -> Iterator[UnmetCondition]:
    """Yields an unmet condition if someone requested changes.

    Anyone can review a public repository, so only those who could approve can block.
    """
    objectors = tuple(
        each.login
        for each in facts.reviewers
        if not each.approves and (each.is_writer or any(may_approve(each, rule) for rule in facts.rules))
    )
    if objectors:
        yield UnmetCondition(BlockReason.CHANGES_REQUESTED, objectors)
