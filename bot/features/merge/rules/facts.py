"""What the merge rules are told, and what they answer."""

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from typing import Literal

from bot.core.frozen import frozen
from bot.core.model import Finding
from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import Triage
from bot.forge.records import BranchRules, PullRequest


class BlockReason(StrEnum):
    LANDED = "landed"
    CONFIG_INVALID = "config-invalid"
    PROBES = "probes"
    DRAFT = "draft"
    STACKED = "stacked"
    MERGE_QUEUE = "merge-queue"
    CONFLICT = "conflict"
    UNKNOWN_REQUESTER = "unknown-requester"
    UNCOVERED = "uncovered"
    UNAPPROVED = "unapproved"
    CHANGES_REQUESTED = "changes-requested"
    HELD = "held"
    NOT_ALLOWED = "not-allowed"
    INELIGIBLE = "ineligible"
    DEPENDENCY_CYCLE = "dependency-cycle"
    DEPENDENCY_UNKNOWN = "dependency-unknown"
    DEPENDENCY_CLOSED = "dependency-closed"
    PINS_FAILED = "pins-failed"
    PINS_HELD = "pins-held"
    PINS_UNVERIFIED = "pins-unverified"
    CHECKS_FAILED = "checks-failed"
    OWN_STATUS_FAILED = "own-status-failed"
    TOO_MANY_EXCUSED = "too-many-excused"
    DEPENDENCY_OPEN = "dependency-open"
    BLOCKING_ISSUE = "blocking-issue"
    CHECKS_PENDING = "checks-pending"
    CHECKS_UNDECIDED = "checks-undecided"
    CHECKS_MISSING = "checks-missing"
    CHECKS_AWAITED = "checks-awaited"
    CIFLOW_SILENT = "ciflow-silent"
    LABELS_NEW = "labels-new"
    NO_CHECKS = "no-checks"


_PASSES_WITH_TIME = {
    BlockReason.DEPENDENCY_OPEN,
    BlockReason.BLOCKING_ISSUE,
    BlockReason.CHECKS_PENDING,
    BlockReason.CHECKS_UNDECIDED,
    BlockReason.CHECKS_MISSING,
    BlockReason.CHECKS_AWAITED,
    BlockReason.CIFLOW_SILENT,
    BlockReason.PINS_UNVERIFIED,
    BlockReason.LABELS_NEW,
    BlockReason.NO_CHECKS,
}


@frozen
class UnmetCondition:
    """A condition that does not hold, and the people, files, checks or PRs that it is about."""

    why: BlockReason
    subjects: tuple[str, ...] = ()

    @property
    def can_wait(self) -> bool:
        return self.why in _PASSES_WITH_TIME


@frozen
class ApprovalRule:
    name: str | None = None
    paths: tuple[str, ...] = ("**",)
    approvers: tuple[str, ...] = ()
    checks: tuple[str, ...] | None = None


@frozen
class Reviewer:
    """A person's standing approval or change request."""

    login: str
    approves: bool
    commit: str | None
    is_writer: bool
    teams: frozenset[str] = frozenset()  # of those that the rules name, in lower case


DependencyState = Literal["landed", "open", "closed", "unknown"]


@frozen
class MergeFacts:
    pull: PullRequest
    rules: tuple[ApprovalRule, ...] = ()
    branch: BranchRules = field(default_factory=BranchRules)
    files: tuple[str, ...] = ()
    reviewers: tuple[Reviewer, ...] = ()
    earlier_heads: tuple[str, ...] = ()  # before the bot's own rebases
    requesters: tuple[str, ...] | None = ()  # who asked the bot for this PR; None where that is unproven
    is_stacked: bool = False
    may_enqueue: bool = False  # with these credentials
    is_revert: bool = False  # one of the bot's, untouched
    ci: Triage | None = None  # None where it was not looked at, which only `-f` can get past
    unstable: tuple[str, ...] = ()  # configured globs
    dependencies: Mapping[str, DependencyState] = field(default_factory=dict)
    cycle: tuple[str, ...] = ()
    blocking_issues: tuple[int, ...] = ()
    held: tuple[str, ...] = ()  # dependencies that it bumps to a held version
    not_allowed: tuple[str, ...] = ()  # and those that it bumps to a version outside `allowed`
    rebuild: str | None = None  # how to have a conflicting bump made again, as Markdown
    ineligible: str | None = None  # why a release branch may not take it, as Markdown
    pushers: frozenset[str] = frozenset()  # in lower case
    pins: tuple[Finding, ...] = ()  # of a new check of pins; none under `-f`
    awaited: tuple[CiJob, ...] = ()  # ran before the bot's rebase, and not yet since
    new_labels: tuple[str, ...] = ()  # of `merge.labels`, whose CI may not have appeared yet
    config_mistake: str | None = None  # on the default branch, unless this PR may mend it
    landed_in: str | None = None  # a commit of the base that has the PR's change already


@frozen
class Waivers:
    """What whoever asked has set aside."""

    force: bool = False
    ignored: tuple[str, ...] = ()
    most_excused: int = 0
