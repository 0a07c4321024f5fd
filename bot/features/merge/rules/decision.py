"""Every condition of a merge, put together."""

from collections.abc import Iterator

from bot.core.branch_names import BranchKind, kind_of
from bot.core.frozen import frozen
from bot.features.merge.rules import approval
from bot.features.merge.rules.checks import CiVerdict, judge_ci
from bot.features.merge.rules.facts import ApprovalRule, BlockReason, MergeFacts, UnmetCondition, Waivers


@frozen
class Decision:
    facts: MergeFacts
    rule: ApprovalRule  # the one that is met, or else the nearest miss
    ci: CiVerdict
    unmet: tuple[UnmetCondition, ...]

    @property
    def approvers(self) -> tuple[str, ...]:
        return approval.approvers(self.facts, self.rule)

    @property
    def is_ready(self) -> bool:
        return not self.unmet

    @property
    def is_refused(self) -> bool:
        return not all(each.can_wait for each in self.unmet)


def _can_merge_directly(facts: MergeFacts) -> Iterator[UnmetCondition]:
    holds_probes = kind_of(facts.pull.branch) is BranchKind.BISECT
    obstacles = {
        BlockReason.PROBES: holds_probes,
        BlockReason.DRAFT: facts.pull.draft and not holds_probes,
        BlockReason.STACKED: facts.is_stacked,
        BlockReason.MERGE_QUEUE: facts.branch.merge_queue and not facts.may_enqueue,
        BlockReason.CONFLICT: facts.pull.mergeable is False,
    }
    return (UnmetCondition(why) for why, applies in obstacles.items() if applies)


def _requester_is_known(facts: MergeFacts) -> Iterator[UnmetCondition]:
    if facts.requesters is None:
        yield UnmetCondition(BlockReason.UNKNOWN_REQUESTER)


def _versions_may_be_taken(facts: MergeFacts) -> Iterator[UnmetCondition]:
    if facts.held:
        yield UnmetCondition(BlockReason.HELD, facts.held)
    if facts.not_allowed:
        yield UnmetCondition(BlockReason.NOT_ALLOWED, facts.not_allowed)


def _fits_the_release(facts: MergeFacts) -> Iterator[UnmetCondition]:
    if facts.ineligible and not facts.is_revert:
        yield UnmetCondition(BlockReason.INELIGIBLE)


def _dependencies_have_landed(facts: MergeFacts) -> Iterator[UnmetCondition]:
    if facts.cycle:
        yield UnmetCondition(BlockReason.DEPENDENCY_CYCLE, facts.cycle)
    reasons = {
        "unknown": BlockReason.DEPENDENCY_UNKNOWN,
        "closed": BlockReason.DEPENDENCY_CLOSED,
        "open": BlockReason.DEPENDENCY_OPEN,
    }
    for state, why in reasons.items():
        if names := tuple(name for name, landing in facts.dependencies.items() if landing == state):
            yield UnmetCondition(why, names)


def _configuration_is_valid(facts: MergeFacts) -> Iterator[UnmetCondition]:
    if facts.config_mistake:
        yield UnmetCondition(BlockReason.CONFIG_INVALID)


def _pins_are_sound(facts: MergeFacts) -> Iterator[UnmetCondition]:
    found = {
        BlockReason.PINS_FAILED: [each for each in facts.pins if each.result == "fail"],
        BlockReason.PINS_HELD: [each for each in facts.pins if each.rule == "hold"],
        BlockReason.PINS_UNVERIFIED: [each for each in facts.pins if each.result == "unknown"],
    }
    for why, findings in found.items():
        if findings:
            yield UnmetCondition(why, tuple(dict.fromkeys(each.reason for each in findings)))


def _nothing_blocks(facts: MergeFacts, waivers: Waivers) -> Iterator[UnmetCondition]:
    if facts.blocking_issues and not (facts.is_revert or waivers.force):
        yield UnmetCondition(BlockReason.BLOCKING_ISSUE, tuple(map(str, facts.blocking_issues)))


def _covers(facts: MergeFacts, rule: ApprovalRule) -> Iterator[UnmetCondition]:
    if missed := approval.uncovered(rule, facts.files):
        yield UnmetCondition(BlockReason.UNCOVERED, missed)


_NEVER_WAIVED = (
    _can_merge_directly,
    _requester_is_known,
    approval.no_change_request,
    _versions_may_be_taken,
    _configuration_is_valid,
    _fits_the_release,
    _dependencies_have_landed,
)


def decide(facts: MergeFacts, waivers: Waivers) -> Decision:
    if facts.landed_in:
        return Decision(facts, ApprovalRule(), CiVerdict(), (UnmetCondition(BlockReason.LANDED),))
    never_waived = (unmet for rule in _NEVER_WAIVED for unmet in rule(facts))
    common = (*never_waived, *_pins_are_sound(facts), *_nothing_blocks(facts, waivers))

    def under(rule: ApprovalRule) -> Decision:
        ci = judge_ci(facts, rule, waivers)
        return Decision(
            facts, rule, ci, (*_covers(facts, rule), *approval.approved(facts, rule), *common, *ci.unmet)
        )

    return min(map(under, facts.rules or [ApprovalRule()]), key=_distance)


def _distance(decision: Decision) -> tuple[int, int, int]:
    missed = approval.uncovered(decision.rule, decision.facts.files)
    return len(missed), sum(not each.can_wait for each in decision.unmet), len(decision.unmet)
