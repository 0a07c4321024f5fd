"""Judges a PR against a release branch, and keeps its comment and its `relbot/release` status true."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from bot.context import Context
from bot.forge.records import PullRequest
from bot.model import OWN_PREFIX, Finding, Role
from bot.replies import eligibility as say
from bot.rules.eligibility import Judgement, Verdict
from bot.rules.releases import ReleaseVersion, parse_release
from bot.workflows.candidates import Candidate, fingerprint, proposed
from bot.workflows.eligibility import Claim, assess
from bot.workflows.provenance import provenance
from bot.workflows.rebase import rebased_from
from bot.workflows.releases import Releases
from bot.workflows.statuses import set_own_status
from bot.workflows.sticky import Sticky

STATUS = "relbot/release"
STICKY = "eligibility"


@dataclass(frozen=True)
class ReleaseJudgement:
    judgement: Judgement
    overridden_by: str | None = None  # an override that still holds for this very change
    override_reason: str | None = None
    lapsed_override: str | None = None  # who gave one that no longer holds
    approved_by: str | None = None  # the release manager who settled a `manager-call`, at this head

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.judgement.findings

    @property
    def is_cleared(self) -> bool:
        """Whether the release rules let it merge."""
        return self.verdict == "eligible" or bool(self.overridden_by or self.approved_by)

    @property
    def summary(self) -> str:
        """One line of plain text."""
        return say.status_line(self.judgement, self.overridden_by, self.approved_by)

    def report(self, prefix: str, name: str) -> str:
        notes = [
            self.overridden_by and say.overridden(self.overridden_by, str(self.override_reason)),
            self.lapsed_override and say.lapsed(self.lapsed_override),
            self.approved_by and say.approved(self.approved_by),
        ]
        return say.report(name, self.judgement, *notes, prefix=None if self.is_cleared else prefix)


def judge_release_pull(ctx: Context, pull: PullRequest) -> ReleaseJudgement:
    """A fresh look at an open PR whose base is a release branch. Writes nothing."""
    return ReleasePull(ctx, pull).judge()


class ReleasePull:
    def __init__(self, ctx: Context, pull: PullRequest) -> None:
        self._ctx = ctx
        self._pull = pull
        self._sticky = Sticky(ctx, pull.number, STICKY)

    def judge(self, claim: Claim | None = None, version: ReleaseVersion | None = None) -> ReleaseJudgement:
        ctx, pull = self._ctx, self._pull
        record = provenance(ctx, pull)
        facts = record.facts if record else {}
        claim = self._stated(claim).over(Claim(**facts.get("claim", {})))
        if record and pull.branch.startswith(f"{OWN_PREFIX}revert-"):  # its `-c` says something else
            claim = claim.over(Claim("release"))
        releases = Releases(ctx)
        candidate = proposed(ctx, pull)
        judgement = assess(ctx, candidate, releases.window(version or self._version(releases)), claim)
        result = ReleaseJudgement(judgement)
        if override := facts.get("override"):
            if self._still_holds(override, candidate, judgement):
                return ReleaseJudgement(judgement, override["by"], override["reason"])
            result = replace(result, lapsed_override=override["by"])
        return replace(result, approved_by=self._approver()) if result.verdict == "manager-call" else result

    def publish(self, claim: Claim | None = None) -> ReleaseJudgement:
        """`claim` is kept for later looks."""
        ctx, pull = self._ctx, self._pull
        result = self.judge(claim)
        status = [pull.head, result.summary]
        if (self._sticky.state or {}).get("status") != status:
            is_no = result.verdict == "not-eligible"
            set_own_status(
                ctx,
                pull,
                STATUS,
                "success" if result.is_cleared else "failure" if is_no else "pending",
                result.summary,
            )
        state = {"status": status, "claim": asdict(self._stated(claim))}
        self._sticky.show(result.report(f"@{ctx.config.mention}", "This PR"), state)
        return result

    def _stated(self, claim: Claim | None) -> Claim:
        return (claim or Claim()).over(Claim(**(self._sticky.state or {}).get("claim", {})))

    def _version(self, releases: Releases) -> ReleaseVersion:
        upcoming, planned = releases.next_on(self._pull.base), parse_release(self._pull.milestone or "")
        return planned if planned and planned.series == upcoming.series else upcoming

    def _still_holds(self, override: dict[str, Any], candidate: Candidate, judgement: Judgement) -> bool:
        """It covers one change on one branch, and only the objections that its giver saw."""
        return bool(
            override["branch"] == self._pull.base
            and all(override["rules"].get(each.rule) == each.result for each in judgement.blocking)
            and override["change"] == fingerprint(self._ctx, candidate.before, candidate.after)
        )

    def _approver(self) -> str | None:
        reviews = self._ctx.hub.reviews(self._pull.number)
        latest = {each.author: each for each in reviews if each.state not in ("COMMENTED", "PENDING")}
        heads = {self._pull.head, *(rebased_from(self._ctx, self._pull) if latest else ())}
        for login, review in latest.items():
            is_current = review.state == "APPROVED" and review.commit in heads
            if is_current and not review.by_bot and not self._ctx.is_bot(login) and self._is_manager(login):
                return login
        return None

    def _is_manager(self, login: str) -> bool:
        ctx = self._ctx
        if (role := ctx.role_of(login)) >= ctx.config.role_for("override"):
            return True
        return role >= Role.WRITE and any(
            ctx.hub.in_team(name, login) if "/" in name else name.lower() == login.lower()
            for name in ctx.config.release.managers
        )
