"""Judges a PR against a release branch, and keeps its comment and its `relbot/release` status true."""

from dataclasses import field, replace

from bot.context import HostedContext
from bot.core import stored
from bot.core.frozen import frozen
from bot.core.markdown import paragraphs
from bot.core.model import Finding, Role
from bot.core.stored import stored_as
from bot.features.rebase.rebase import rebased_from
from bot.features.release.candidates import fingerprint, proposed
from bot.features.release.eligibility import ReleaseReason, assess
from bot.features.release.messages import eligibility as say
from bot.features.release.overrides import Override
from bot.features.release.releases import Releases
from bot.features.release.rules.eligibility import Judgement, Verdict
from bot.forge.records import PullRequest
from bot.pulls.own_pulls import is_own_revert, requesters
from bot.pulls.provenance import provenance
from bot.pulls.pushers import pushers
from bot.pulls.rules.reviews import standing_reviews
from bot.pulls.statuses import set_own_status
from bot.pulls.sticky import Sticky
from bot.versions.releases import ReleaseVersion, parse_release

STATUS = "relbot/release"
STICKY = "eligibility"


@frozen
class ReleaseFacts:
    """What people have said for a change. The bot's own PR stores it in the `facts` of its provenance."""

    reason: ReleaseReason = field(default_factory=ReleaseReason, metadata=stored_as("claim"))
    override: Override | None = None


@frozen
class EligibilityState(ReleaseFacts):
    """What the signed comment stores."""

    status: tuple[str, bool, str] | None = None  # as last set: the head, whether it is cleared, the text


@frozen
class ReleaseJudgement:
    judgement: Judgement
    override: Override | None = None  # that still holds for this very change
    lapsed_override: str | None = None  # who gave one that no longer holds
    approved_by: str | None = None  # the release manager who settled a `manager-call`, at this head
    is_own_revert: bool = False
    body_has_table: bool = False  # then a comment gives only the objections

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.judgement.findings

    @property
    def is_cleared(self) -> bool:
        """Whether the release rules let it merge."""
        return self.verdict == "eligible" or bool(self.override or self.approved_by or self.is_own_revert)

    @property
    def summary(self) -> str:
        """The verdict as one line of plain text."""
        return say.status_line(self.judgement, self.override.by if self.override else None, self.approved_by)

    def report(self, prefix: str, name: str) -> str:
        notes = [
            say.overridden(self.override.by, self.override.reason) if self.override else None,
            self.lapsed_override and say.lapsed(self.lapsed_override),
            self.approved_by and say.approved(self.approved_by),
            say.own_revert() if self.is_own_revert and self.verdict != "eligible" else None,
        ]
        report = say.report(
            name,
            self.judgement,
            *notes,
            prefix=None if self.is_cleared else prefix,
            is_overridden=self.override is not None and self.verdict != "eligible",
            with_table=not self.body_has_table,
        )
        return paragraphs(report, None if self.is_cleared else say.how_to_clear(self.verdict, prefix))


class ReleasePull:
    """An open PR whose base is a release branch."""

    def __init__(self, ctx: HostedContext, pull: PullRequest) -> None:
        self._ctx = ctx
        self._pull = pull
        self._sticky = Sticky(ctx, pull.number, STICKY)

    def judge(
        self, reason: ReleaseReason | None = None, version: ReleaseVersion | None = None
    ) -> ReleaseJudgement:
        """Judges the PR afresh, by default for the release that merging it now would put it in.

        Writes nothing.
        """
        ctx, pull = self._ctx, self._pull
        record = provenance(ctx, pull)
        facts = stored.read_if_fits(ReleaseFacts, record and record.facts) or ReleaseFacts()
        reason = self._stated(reason).over(facts.reason)
        if is_revert := is_own_revert(ctx, pull):  # its `-c` says something else
            reason = reason.over(ReleaseReason("release"))
        releases, candidate = Releases(ctx), proposed(ctx, pull)
        judgement = assess(ctx, candidate, releases.window(version or self._version(releases)), reason)
        result = ReleaseJudgement(judgement, is_own_revert=is_revert, body_has_table=say.has_table(pull.body))
        if overrides := list(filter(None, [self._state.override, facts.override])):
            change = self._change()
            if holding := next((each for each in overrides if each.covers(judgement, change)), None):
                return replace(result, override=holding)
            result = replace(result, lapsed_override=overrides[0].by)
        return replace(result, approved_by=self._approver()) if result.verdict == "manager-call" else result

    def publish(self, reason: ReleaseReason | None = None, override: str | None = None) -> ReleaseJudgement:
        """Shows the verdict. `reason` is kept for later looks, as is an `override` from someone who may."""
        ctx, pull = self._ctx, self._pull
        result, state = self.judge(reason), replace(self._state, reason=self._stated(reason))
        if override and result.verdict != "eligible":
            given = Override.given(ctx, override, result.judgement, self._change())
            result = replace(result, override=given, lapsed_override=None)
            state = replace(state, override=given)
        state = replace(state, status=(pull.head, result.is_cleared, result.summary))
        if self._state.status != state.status:
            is_no = result.verdict == "not-eligible"
            set_own_status(
                ctx,
                pull,
                STATUS,
                "success" if result.is_cleared else "failure" if is_no else "pending",
                result.summary,
            )
        content = {key: value for key, value in stored.write(state).items() if value is not None}
        self._sticky.show(result.report(ctx.config.address, "This PR"), content)
        return result

    @property
    def _state(self) -> EligibilityState:
        return self._sticky.state(EligibilityState) or EligibilityState()

    def _stated(self, reason: ReleaseReason | None) -> ReleaseReason:
        return (reason or ReleaseReason()).over(self._state.reason)

    def _change(self) -> str:
        ctx, pull = self._ctx, self._pull
        before = ctx.git.merge_base(ctx.tip(pull.base), pull.head) or ctx.git.empty_tree()
        return fingerprint(ctx, before, pull.head)

    def _version(self, releases: Releases) -> ReleaseVersion:
        """The release to judge for.

        A later milestone is no way past the cut-off of the release that is being made.
        """
        upcoming, planned = releases.next_on(self._pull.base), parse_release(self._pull.milestone or "")
        if planned and self._ctx.config.release.is_branch_for(self._pull.base, planned):
            return min(planned, upcoming)
        return upcoming

    def _approver(self) -> str | None:
        ctx, pull = self._ctx, self._pull
        approvals = [
            each for each in standing_reviews(ctx.forge.reviews(pull.number)) if each.state == "APPROVED"
        ]
        if not approvals:
            return None
        heads = {pull.head, *rebased_from(ctx, pull)}
        interested = {login.lower() for login in (pull.author, *(requesters(ctx, pull) or ()))}
        interested |= pushers(ctx, pull)
        logins = (each.author for each in approvals if each.commit in heads and not ctx.is_bot(each.author))
        return next(
            (each for each in logins if each.lower() not in interested and self._is_manager(each)), None
        )

    def _is_manager(self, login: str) -> bool:
        ctx = self._ctx
        if (role := ctx.role_of(login)) >= ctx.config.role_for("override"):
            return True
        return role >= Role.WRITE and any(
            ctx.forge.in_team(name, login) if "/" in name else name.lower() == login.lower()
            for name in ctx.config.release.managers
        )
