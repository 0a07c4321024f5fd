"""Checks that the tools which a repository's lock files need are there."""

from collections import defaultdict
from collections.abc import Iterator

from bot.context import Context
from bot.core.markdown import code, codes
from bot.core.model import Finding
from bot.locks.table import program_of
from bot.locks.tool import LockTool


def tools(ctx: Context, *, is_service: bool) -> Iterator[Finding]:
    if not ctx.readable_config.discover:
        return
    needed: dict[LockTool, list[str]] = defaultdict(list)
    for lock in ctx.locks(ctx.tip(ctx.current_branch)):
        needed[lock.tool].append(lock.path)
    is_allowed = ctx.config.stale_locks == "warn"
    for tool, paths in needed.items():
        rule, listed = f"lock tool {tool}", codes(paths)
        if tool.refresh is None:
            yield Finding(rule, "review", f"relbot cannot run it, so it cannot refresh {listed}.")
        elif program_of(tool):
            yield Finding(rule, "pass", f"It is installed, for {listed}.")
        else:
            fix = f"{code(tool)} is not on PATH. Install it, so that bumps can refresh {listed}."
            yield Finding(rule, "review" if is_allowed else "fail", fix)
    if needed and is_service and ctx.operator.run.sandbox is None:
        fix = "Set it to a command prefix such as bubblewrap, or to `[]` to accept the risk."
        result = f"The service runs no lock tool without `run.sandbox`. {fix}"
        yield Finding("sandbox", "review" if is_allowed else "fail", result)
