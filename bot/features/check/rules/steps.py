"""Decides a check's tasks where larger steps get PRs of their own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from bot.core.branch_names import BranchKind, kind_of, separate_step, step_topic
from bot.dependencies.rules.moves import Move
from bot.features.check.rules.dependency_status import DependencyStatus
from bot.features.check.rules.tasks import OpenChange, Task, decide


def decide_by_step(
    standings: Mapping[str, DependencyStatus],
    changes: Sequence[OpenChange],
    branch_by_dependency: Mapping[str, str],
    branch_for: Callable[[str], str],
) -> list[Task]:
    """Decides the ordinary PRs, and then those of each separate step, which have no groups.

    Small steps come first, so that they are not the ones left without room. An open revert stops them all.
    """
    ordinary = [change for change in changes if not separate_step(change.pull.branch)]
    reverts = [change for change in changes if kind_of(change.pull.branch) is BranchKind.REVERT]
    taken = [move for change in ordinary if change.chosen or change.touched for move in change.moves]
    tasks = decide(standings, ordinary, branch_by_dependency)
    for step in ("minor", "major"):
        of_step = {
            name: replace(each, moves=_untaken(each.separate_moves.get(step, ()), taken))
            for name, each in standings.items()
        }
        open_here = [change for change in changes if separate_step(change.pull.branch) == step]
        branches = {name: branch_for(step_topic(name, step)) for name in branch_by_dependency}
        decided = decide(of_step, [*open_here, *reverts], branches)
        tasks += [task for task in decided if kind_of(task.branch) is BranchKind.BUMP]
    return sorted(tasks, key=lambda task: task.action != "close")


def _untaken(moves: Sequence[Move], taken: Sequence[Move]) -> tuple[Move, ...]:
    """The moves that no person's PR makes already."""
    return tuple(
        move
        for move in moves
        if not any(other.name == move.name and other.target.agrees_with(move.target) for other in taken)
    )
