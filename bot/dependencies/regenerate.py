"""Runs the operator's commands after a dependency's pins change, to refresh the files made from them."""

from collections.abc import Sequence

from bot.context import Context
from bot.core.errors import Refused
from bot.core.markdown import code


def regenerate(ctx: Context, base_branch: str, tree: str, dependencies: Sequence[str]) -> str:
    """Runs these dependencies' commands and returns the tree. One that several share runs once, last."""
    run = ctx.operator.run
    by_name = {name.lower(): listed for name, listed in run.commands.items()}
    commands: list[tuple[str, ...]] = []
    for name in dependencies:
        own = by_name.get(name.lower(), ())
        commands = [*(command for command in commands if command not in own), *own]
    if not commands:
        return tree
    if ctx.hosted and ctx.request.origin != "terminal":
        _require_trust(ctx, base_branch)

    from bot.dependencies.processes import run_in
    from bot.git.worktree import checked_out  # most bumps need neither

    ctx.progress("Checking out a temporary work tree")
    with checked_out(ctx.git, tree) as work_tree:
        for command in commands:
            ctx.progress(f"Running {' '.join(command)}")
            run_in(work_tree.path, command, run.sandbox or (), run.timeout_seconds)
        return work_tree.snapshot()


def _require_trust(ctx: Context, branch: str) -> None:
    needs = "This change needs the operator's `run` commands, which run the repository's code"
    if branch != ctx.default_branch and not ctx.is_release_branch(branch):
        raise Refused(
            f"{needs}. I run them only on the default and release branches, and {code(branch)} is neither. "
            "Use `relbot` from a terminal instead."
        )
    if ctx.operator.run.sandbox is None:
        raise Refused(
            f"{needs}, and `run.sandbox` is not set. "
            "The operator can set it to a command prefix such as bubblewrap, or to `[]` to accept the risk."
        )
