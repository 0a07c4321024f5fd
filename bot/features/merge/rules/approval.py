"""Which rules cover a change, and whose word counts."""

from collections.abc import Iterator, Sequence

from bot.core import globs
from bot.features.merge.rules.facts import Facts, Reviewer, Rule, Unmet, Why


def uncovered(rule: Rule, files: Sequence[str]) -> tuple[str, ...]:
    return tuple(path for path in files if not any(globs.matches(glob, path) for glob in rule.paths))


def may_approve(reviewer: Reviewer, rule: Rule) -> bool:
    if not rule.approvers:
        return reviewer.is_writer
    return not {name.lower() for name in rule.approvers}.isdisjoint({reviewer.login.lower(), *reviewer.teams})


def is_interested(reviewer: Reviewer, facts: Facts) -> bool:
    """Approving a PR that one wrote, or asked the bot for, is approving oneself."""
    return reviewer.login.lower() in map(str.lower, (facts.pull.author, *(facts.requesters or ())))


def is_current(reviewer: Reviewer, facts: Facts) -> bool:
    return reviewer.commit in (facts.pull.head, *facts.earlier_heads)


def approvers(facts: Facts, rule: Rule) -> tuple[str, ...]:
    return tuple(
        each.login
        for each in facts.reviewers
        if each.approves
        and may_approve(each, rule)
        and is_current(each, facts)
        and not is_interested(each, facts)
    )


def approved(facts: Facts, rule: Rule) -> Iterator[Unmet]:
    if not approvers(facts, rule):
        yield Unmet(Why.UNAPPROVED, rule.approvers)


def no_change_request(facts: Facts) -> Iterator[Unmet]:
    """Anyone can review a public repository, so only those who could approve can block."""
    objectors = tuple(
        each.login
        for each in facts.reviewers
        if not each.approves and (each.is_writer or any(may_approve(each, rule) for rule in facts.rules))
    )
    if objectors:
        yield Unmet(Why.CHANGES_REQUESTED, objectors)
