"""A maintainer's word against a release verdict. It is stored in a signed marker."""

from bot.context import Context
from bot.core.frozen import frozen
from bot.features.release.rules.eligibility import Judgement


@frozen
class Override:
    by: str
    reason: str
    branch: str
    rules: dict[str, str]  # what each rule that stood in the way gave
    change: str  # the diff's fingerprint

    @classmethod
    def given(cls, ctx: Context, reason: str, judgement: Judgement, change: str) -> "Override":
        """Makes an override by whoever asks now. The caller has checked their role."""
        rules: dict[str, str] = {finding.rule: finding.result for finding in judgement.blocking}
        return cls(ctx.request.actor or ctx.author.name, reason, judgement.facts.window.branch, rules, change)

    def covers(self, judgement: Judgement, change: str) -> bool:
        """Whether it still holds: for one change on one branch, and only the objections its giver saw."""
        is_same = (self.branch, self.change) == (judgement.facts.window.branch, change)
        return is_same and all(self.rules.get(each.rule) == each.result for each in judgement.blocking)
