"""Every condition of a merge, put together."""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.features.merge.rules import approval
from bot.features.merge.rules.checks import CiVerdict, judge_ci
from bot.features.merge.rules.facts import Facts, Rule, Unmet, Waivers, Why


@dataclass(frozen=True)
class Decision:
    facts: Facts
    rule: Rule  # the one that is met, or else the nearest miss
    ci: CiVerdict
    unmet: tuple[Unmet, ...]

    @property
    def approvers(self) -> tuple[str, ...]:
        return approval.approvers(self.facts, self.rule)

    @property
    def is_ready(self) -> bool:
        return not self.unmet

    @property
    def is_refused(self) -> bool:
        return not all(each.can_wait for each in self.unmet)


def _can_merge_directly(facts: Facts) -> Iterator[Unmet]:
    obstacles = {
        Why.DRAFT: facts.pull.draft,
        Why.STACKED: facts.is_stacked,
        Why.MERGE_QUEUE: facts.branch.merge_queue,
        Why.CONFLICT: facts.pull.mergeable is False,
    }
    return (Unmet(why) for why, applies in obstacles.items() if applies)


def _requester_is_known(facts: Facts) -> Iterator[Unmet]:
    if facts.requesters is None:
        yield Unmet(Why.UNKNOWN_REQUESTER)


def _nothing_is_held(facts: Facts) -> Iterator[Unmet]:
    if facts.held:
        yield Unmet(Why.HELD, facts.held)


def _fits_the_release(facts: Facts) -> Iterator[Unmet]:
    if facts.ineligible and not facts.is_revert:
        yield Unmet(Why.INELIGIBLE)


def _dependencies_have_landed(facts: Facts) -> Iterator[Unmet]:
    if facts.cycle:
        yield Unmet(Why.DEPENDENCY_CYCLE, facts.cycle)
    reasons = {
        "unknown": Why.DEPENDENCY_UNKNOWN,
        "closed": Why.DEPENDENCY_CLOSED,
        "open": Why.DEPENDENCY_OPEN,
    }
    for state, why in reasons.items():
        if names := tuple(name for name, landing in facts.dependencies.items() if landing == state):
            yield Unmet(why, names)


def _nothing_blocks(facts: Facts, waivers: Waivers) -> Iterator[Unmet]:
    if facts.blocking_issues and not (facts.is_revert or waivers.force):
        yield Unmet(Why.BLOCKING_ISSUE, tuple(map(str, facts.blocking_issues)))


def _covers(facts: Facts, rule: Rule) -> Iterator[Unmet]:
    if missed := approval.uncovered(rule, facts.files):
        yield Unmet(Why.UNCOVERED, missed)


_NEVER_WAIVED = (
    _can_merge_directly,
    _requester_is_known,
    approval.no_change_request,
    _nothing_is_held,
    _fits_the_release,
    _dependencies_have_landed,
)


def decide(facts: Facts, waivers: Waivers) -> Decision:
    common = (*(unmet for rule in _NEVER_WAIVED for unmet in rule(facts)), *_nothing_blocks(facts, waivers))

    def under(rule: Rule) -> Decision:
        ci = judge_ci(facts, rule, waivers)
        return Decision(
            facts, rule, ci, (*_covers(facts, rule), *approval.approved(facts, rule), *common, *ci.unmet)
        )

    return min(map(under, facts.rules or [Rule()]), key=_distance)


def _distance(decision: Decision) -> tuple[int, int, int]:
    missed = approval.uncovered(decision.rule, decision.facts.files)
    return len(missed), sum(not each.can_wait for each in decision.unmet), len(decision.unmet)
