"""A check's part in advisories. The audit is loaded only for a repository that sets `advisories`."""

from collections.abc import Sequence

from bot.context import Context
from bot.core.model import Finding, Outcome
from bot.features.check.bump_pulls import Declined, branch_for
from bot.versions.values import Value


def exposure(ctx: Context) -> list[Finding]:
    from bot.features.audit import unasked

    return unasked.exposure(ctx)


def fix(ctx: Context) -> Outcome:
    from bot.features.audit import unasked

    def declined(base: str, name: str, variants: Sequence[str], value: Value) -> str | None:
        own = {name: branch_for(ctx, base, name)}
        if ctx.forge.open_pull_from(own[name]):  # someone has asked for it again
            return None
        closed = ctx.once(("declined", base, name), lambda: Declined(ctx, base, own, ()))
        return closed.objection(name, variants, value)

    return unasked.fix_exposed(ctx, declined)
