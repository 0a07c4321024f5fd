"""Joins the tasks whose packages must move together into one PR."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.core.branch_names import separate_step
from bot.dependencies.rules.moves import Move
from bot.features.check.rules.tasks import OpenChange, Task

Followers = Callable[[Sequence[Move], Sequence[Move]], Sequence[Move] | None]
"""What must follow some moves, given the targets to prefer. None if the moves cannot be made together."""


def joined(tasks: Sequence[Task], changes: Sequence[OpenChange], followers: Followers) -> list[Task]:
    """Gives each PR the moves that its own need. Of PRs that then share a dependency, one stays."""
    needs = {task: _needs(task, followers) for task in tasks}
    result = []
    for tied in _tied(needs):
        if not any(moves for task in tied for moves in needs[task].values()):
            result += tied
        elif busy := next((task for task in tied if not _proposes(task) and task.action != "close"), None):
            result += [_waiting(task, busy) if _proposes(task) else task for task in tied]
        else:
            sizes = {name: len(moves) for task in tied for name, moves in needs[task].items()}
            result += _merged(tied, sorted(sizes, key=lambda name: (-sizes[name], name)), changes, followers)
    return sorted(result, key=lambda task: task.action != "close")


def _proposes(task: Task) -> bool:
    return task.action in ("open", "update") or (task.action == "leave" and task.why is None)


def _needs(task: Task, followers: Followers) -> dict[str, Sequence[Move]]:
    """By each dependency that a task moves, what must follow it."""
    names = dict.fromkeys(move.name for move in task.moves) if _proposes(task) else ()
    return {name: followers([move for move in task.moves if move.name == name], ()) or () for name in names}


def _tied(needs: dict[Task, dict[str, Sequence[Move]]]) -> list[list[Task]]:
    """Groups the tasks that share a dependency, among those for the same size of step."""
    groups: list[tuple[set[tuple[str | None, str]], list[Task]]] = []
    for task, needed in needs.items():
        names = [*task.names, *(move.name for moves in needed.values() for move in moves)]
        keys = {(separate_step(task.branch), name) for name in names}
        met = [group for group in groups if group[0] & keys]
        groups = [group for group in groups if not group[0] & keys]
        groups.append(
            (keys.union(*(each for each, _ in met)), [*(one for _, each in met for one in each), task])
        )
    return [tasks for _, tasks in groups]


def _waiting(task: Task, busy: Task) -> Task:
    """Leaves a task undone, since a PR that is not the check's to change holds a package that it needs."""
    if task.action == "open":
        return replace(task, action="leave", why="together", number=busy.number, url=busy.url)
    return replace(task, action="leave", why="together")


def _merged(
    tied: list[Task], leaders: list[str], changes: Sequence[OpenChange], followers: Followers
) -> list[Task]:
    own = [move for task in tied if _proposes(task) for move in task.moves]
    moves: list[Move] = []
    for name in leaders:
        if all(move.name != name for move in moves):
            more = [*moves, *(move for move in own if move.name == name)]
            if (following := followers(more, own)) is not None:
                moves = [*more, *following]
    home = min(
        filter(_proposes, tied), key=lambda task: (task.action == "open", leaders[0] not in task.names)
    )
    is_fresh = any(change.fresh and change.pull.branch == home.branch for change in changes)
    kept = replace(home, names=tuple(dict.fromkeys(move.name for move in moves)), moves=tuple(moves))
    if home.action != "open":
        kept = replace(kept, action="leave" if is_fresh and set(moves) == set(home.seen) else "update")
    others = [task for task in tied if task is not home and task.action != "open"]
    return [*(replace(task, action="close", moves=(), why="together") for task in others), kept]
