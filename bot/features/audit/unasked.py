"""What a check does about advisories, once `advisories` is set."""

from dataclasses import replace

from bot.context import Context
from bot.core.errors import Failed, Invalid
from bot.core.model import Finding, Outcome, Status
from bot.features.audit import messages as say
from bot.features.audit.fixing import Declined, Fixer
from bot.features.audit.report import rows_of
from bot.features.audit.survey import survey


def exposure(ctx: Context) -> list[Finding]:
    """Says what is exposed, with a finding for each dependency and branch. Writes nothing."""
    try:
        found = survey(ctx)
    except (Failed, Invalid) as error:
        return [Finding("advisories", "unknown", say.not_audited(str(error)))]
    unknown = [
        Finding(say.place(each.holding.name, branch), "unknown", say.not_audited(str(each.unchecked)))
        for branch, own in found.branches.items()
        for each in own
        if each.is_outage
    ]
    return [*say.exposed(rows_of(found)), *dict.fromkeys(unknown)]


def fix_exposed(ctx: Context, declined: Declined) -> Outcome:
    try:
        found = survey(ctx)
    except (Failed, Invalid) as error:
        return Outcome(Status.FAILED, say.not_audited(str(error)))
    # As with a check's other PRs, nobody asked for these.
    with ctx.derive(replace(ctx.request, actor=None)) as unasked:
        fixer = Fixer(unasked, found, lambda _, each: not found.advisor.ignoring(each), declined=declined)
        outcome = fixer.run()
    # A flaw with no fix is no fault of the check's.
    status = Status.UNCHANGED if outcome.status is Status.REFUSED else outcome.status
    return Outcome(status, outcome.message, outcome.changes)
