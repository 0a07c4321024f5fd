"""Opens one PR for each affected dependency and branch, and links them to each other."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.bumping import following
from bot.bumping.planning import Plan, plan_moves
from bot.bumping.proposing import PullExtras, propose_bump
from bot.config.advisories import ADVISORY_ID
from bot.config.names import plain_name
from bot.context import Context, HostedContext
from bot.core.branch_names import BranchKind
from bot.core.errors import Failed, Invalid, LostRace, Outage, Refused, RelbotError
from bot.core.markdown import paragraphs
from bot.core.model import Outcome, Status, combined
from bot.dependencies.advisories.advisor import Assessment
from bot.dependencies.direction import goes_down
from bot.dependencies.messages.bump import rolled_back
from bot.dependencies.pin_history import rollback
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.rules.moves import Move, moves_in
from bot.features.audit import messages as say
from bot.features.audit.rules import Obstacle
from bot.features.audit.smallest import Fix, SmallestFix, detached_obstacles
from bot.features.audit.survey import Survey, survey_named
from bot.features.release.eligibility import ReleaseReason
from bot.features.release.release_requests import ReleaseRequest, propose_release_bump
from bot.features.release.releases import Releases
from bot.osv.records import Advisory
from bot.pulls import propose
from bot.pulls.provenance import unverified_provenance
from bot.pulls.sticky import Sticky
from bot.versions.values import Value

Declined = Callable[[str, str, Sequence[str], Value], str | None]
"""Given a branch, a dependency, its variants and a value: how people have said no to that, if they have."""


def fix_named(ctx: Context, words: Sequence[str]) -> Outcome:
    """Fixes the advisories that a person typed, or those of a dependency; by default all."""
    found = survey_named(ctx, ())
    ids = {each for one in found.assessments for advisory in one.advisories for each in advisory.ids}
    held = {plain_name(each.holding.name) for each in found.assessments}
    named, names, notes = set(), set(), []
    for word in words:
        if word.upper() in ids:
            named.add(word.upper())
        elif (name := plain_name(ctx.config.known_name(word) or word.removeprefix("@"))) in held:
            names.add(name)
        elif re.fullmatch(ADVISORY_ID, word) and found.advisor.database.has_id(word):
            notes.append(say.affects_nothing(word))
        else:
            raise Invalid(say.unknown_advisory(word, ids))

    def wanted(name: str, advisory: Advisory) -> bool:
        is_live = (not words or plain_name(name) in names) and not found.advisor.ignoring(advisory)
        return is_live or bool(advisory.ids & named)

    outcome = Fixer(ctx, found, wanted, is_named=bool(named)).run()
    nothing = None if outcome.message or notes else say.nothing_to_fix(list(found.branches))
    message = paragraphs(nothing, outcome.message, *notes, say.unchecked(found.unchecked))
    is_blind = outcome.status is Status.UNCHANGED and any(each.is_outage for each in found.assessments)
    return replace(outcome, status=Status.FAILED if is_blind else outcome.status, message=message)


@dataclass
class Fixer:
    """`declined` is given where nobody asked: then what people closed, reverted or chose is respected."""

    ctx: Context
    found: Survey
    wanted: Callable[[str, Advisory], bool]
    is_named: bool = False
    declined: Declined | None = None

    def run(self) -> Outcome:
        affected: dict[str, dict[str, list[Assessment]]] = {}
        for branch, assessments in self.found.branches.items():
            for each in assessments:
                if any(self.wanted(each.holding.name, advisory) for advisory in each.advisories):
                    affected.setdefault(each.holding.name, {}).setdefault(branch, []).append(each)
        outcomes: list[Outcome] = []
        for name, branches in sorted(affected.items()):
            own = [self._guarded(name, branch, assessments) for branch, assessments in branches.items()]
            self._link(name, own)
            outcomes += own
        whole = combined(outcomes or [Outcome(Status.UNCHANGED, "")])
        if whole.status is Status.REFUSED and whole.changes and not self.is_named:  # all that can be is fixed
            whole = replace(whole, status=combined([each for each in outcomes if each.changes]).status)
        verdicts = {each.verdict for each in outcomes}
        weightiest = ("not-eligible", "needs-information", "manager-call", "eligible")
        return replace(whole, verdict=next((each for each in weightiest if each in verdicts), None))

    def _guarded(self, name: str, branch: str, affected: Sequence[Assessment]) -> Outcome:
        """One branch's trouble stops no other's fix."""
        try:
            outcome = self._fix(name, branch, affected)
        except RelbotError as error:
            if isinstance(error, LostRace if self.declined else Outage) and self.ctx.queue:
                raise
            outcome = Outcome(Status.FAILED if isinstance(error, Failed) else Status.REFUSED, str(error))
        return replace(outcome, message=say.about(name, branch, outcome.message))

    def _fix(self, name: str, branch: str, affected: Sequence[Assessment]) -> Outcome:
        ctx, tip = self.ctx, self.ctx.tip(branch)
        if branch != ctx.default_branch and not ctx.is_release_branch(branch):
            raise Refused(say.guessed_branches(Releases(ctx).naming_hint()))
        if all(each.holding.is_detached for each in affected):
            raise Refused(say.obstacles(list(detached_obstacles(affected, partial(self.wanted, name)))))
        if any(each.holding.pinned is None for each in affected) and ctx.config.discover:
            ctx.learn_locked(name, tip)
        if (dependency := ctx.config_on(branch).dependencies.get(name)) is None:
            raise Refused(say.lock_not_followed(affected[0].holding.variant))
        pinned = read_pins(ctx, tip, {name: dependency})[name]

        def objection(variants: Sequence[str], value: Value) -> str | None:
            if self.declined is None:
                return None
            step = rollback(ctx, branch, pinned, variants, value)
            return rolled_back(step) if step else self.declined(branch, name, variants, value)

        wanted = partial(self.wanted, name)
        fixes = list(SmallestFix(ctx, branch, pinned, wanted, objection, not self.is_named).fixes(affected))
        outcome = self._propose(branch, pinned, fixes)
        obstacles = say.obstacles([each for fix in fixes for each in fix.obstacles])
        status = Status.REFUSED if obstacles and (self.is_named or not outcome.changes) else outcome.status
        return replace(outcome, status=status, message=paragraphs(outcome.message, obstacles))

    def _propose(self, branch: str, pinned: Pinned, fixes: Sequence[Fix]) -> Outcome:
        ctx = self.ctx
        bot_branch = propose.find_bot_branch(ctx, BranchKind.BUMP, pinned.name, branch)
        if kept := self._kept(bot_branch, pinned, [move for fix in fixes for move in fix.moves]):
            return kept
        planned = self._plan(bot_branch, pinned, [fix for fix in fixes if fix.moves])
        if planned is None:
            return Outcome(Status.UNCHANGED, "")
        if ctx.is_release_branch(branch):
            return propose_release_bump(ctx, planned, None, ReleaseRequest(ReleaseReason("security")))
        return propose_bump(ctx, planned, PullExtras())

    def _plan(self, bot_branch: propose.BotBranch, pinned: Pinned, fixes: Sequence[Fix]) -> Plan | None:
        """Plans the fixes that can be made. A lock's tool may refuse one of several."""
        planned: Plan | None = None
        moves: list[Move] = []
        for fix in fixes:
            try:
                wider = self._with_followers(bot_branch, pinned, [*moves, *fix.moves])
            except Refused as refusal:
                fix.obstacles.append(Obstacle(fix.fixed, str(refusal)))
            else:
                planned, moves = wider, [*moves, *fix.moves]
        return planned

    def _with_followers(self, bot_branch: propose.BotBranch, pinned: Pinned, moves: Sequence[Move]) -> Plan:
        ctx, base = self.ctx, bot_branch.base
        together = following.followers_of(ctx, following.solver_for(ctx, base), moves)
        others = {move.name: ctx.config_on(base).dependencies[move.name] for move in together.followers}
        read = (read_pins(ctx, ctx.tip(base), others) if others else {}) | {pinned.name: pinned}
        planned = plan_moves(ctx, bot_branch, read, [*moves, *together.followers])
        planned.edits.warnings += together.warnings
        planned.tree(ctx)
        return planned

    def _kept(self, bot_branch: propose.BotBranch, pinned: Pinned, moves: Sequence[Move]) -> Outcome | None:
        """Leaves an open PR as it is, where a smaller fix or the schedule would undo a person's choice."""
        pull, commit = bot_branch.pull, bot_branch.own_commit
        earlier = (
            [move for move in moves_in(commit.message) if move.chosen and not move.follows] if commit else []
        )
        if not (pull and commit and moves and earlier):
            return None
        if set(earlier) <= set(moves):
            record = unverified_provenance(pull)
            is_finished = record and record.head == bot_branch.tip and len(earlier) == len(moves)
            is_current = is_finished and self.ctx.tip(bot_branch.base) in commit.parents
            return Outcome(Status.UNCHANGED, say.already_open(pull)) if self.declined and is_current else None
        goes_further = all(
            any(old.variant == new.variant and goes_down(pinned, old.target, new.target) for old in earlier)
            for new in moves
        )
        is_persons = not any(move.security for move in earlier)
        if (goes_further and (is_persons or self.is_named)) or (self.declined and is_persons):
            targets = [move.target for move in earlier]
            return Outcome(Status.UNCHANGED, say.left_open(pull, targets, is_persons=is_persons))
        return None

    def _link(self, name: str, outcomes: Sequence[Outcome]) -> None:
        ctx = self.ctx
        if not isinstance(ctx, HostedContext) or ctx.dry_run:
            return
        pulls = {change.number: change.base for each in outcomes for change in each.changes if change.number}
        for branch in self.found.branches.keys() - pulls.values() if pulls else ():
            other = propose.find_bot_branch(ctx, BranchKind.BUMP, name, branch)
            moves = moves_in(other.own_commit.message) if other.own_commit else []
            if other.pull and any(move.security for move in moves):
                pulls[other.pull.number] = branch
        for number in pulls if len(pulls) > 1 else ():
            others = {each: base for each, base in sorted(pulls.items()) if each != number}
            Sticky(ctx, number, "security-fix").show(say.siblings(name, others))
