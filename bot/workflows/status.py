"""The dashboard's table, on demand. Writes nothing."""

from collections.abc import Sequence

from bot.context import Context
from bot.model import Outcome, Status
from bot.replies import dashboard as say
from bot.replies.check import no_dependencies
from bot.replies.text import paragraphs
from bot.workflows.check import look_up
from bot.workflows.pin_check import check_pins
from bot.workflows.pinned import read_pins


def show_status(ctx: Context, base: str, names: Sequence[str], *, strict: bool) -> Outcome:
    """With no names, every dependency."""
    dependencies = ctx.config_on(base).dependencies
    if not dependencies:
        return Outcome(Status.DONE, no_dependencies(ctx.command_prefix))
    check = look_up(ctx, base, names)
    standings = {name: check.standings[name] for name in names or dependencies}
    rows = say.rows(standings, check.outlook)
    table = say.whole_table(rows) if ctx.request.origin == "terminal" else say.overview(rows)
    if strict:
        found = check_pins(
            ctx, read_pins(ctx, ctx.tip(base), {name: dependencies[name] for name in standings})
        )
        results = {finding.result for finding in found}
        status = (
            Status.REFUSED if "fail" in results else Status.FAILED if "unknown" in results else Status.DONE
        )
        return Outcome(status, paragraphs(table, say.strict(found)), findings=tuple(found))
    broken = [name for name, standing in standings.items() if standing.error]
    return Outcome(
        Status.FAILED if broken else Status.DONE,
        paragraphs(table, say.errors(broken) if broken else None),
        findings=say.findings(standings, check.outlook),
    )
