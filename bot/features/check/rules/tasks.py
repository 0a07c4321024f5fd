"""Decides what a check does about each PR: open, bring up to date, close or leave alone."""

from collections.abc import Mapping, Sequence
from typing import Literal

from bot.core.frozen import frozen
from bot.dependencies.rules.moves import Move
from bot.features.check.rules.dependency_status import DependencyStatus
from bot.forge.records import PullRequest

TaskAction = Literal["open", "update", "rebuild", "close", "leave"]
TaskReason = Literal[
    "touched",
    "chosen",
    "security",
    "reverting",
    "retargeted",
    "unknown",
    "taken",
    "unneeded",
    "unconfigured",
    "together",
]


@frozen
class OpenChange:
    """An open PR of the bot's that moves pins."""

    pull: PullRequest
    names: tuple[str, ...]
    moves: tuple[Move, ...] = ()  # none for a revert
    touched: bool = False
    retargeted: bool = False
    fresh: bool = False  # it was finished, and its base has not moved since

    @property
    def chosen(self) -> bool:
        return any(move.chosen for move in self.moves)


@frozen
class Task:
    action: TaskAction
    branch: str
    names: tuple[str, ...]
    moves: tuple[Move, ...] = ()  # what the PR should hold
    seen: tuple[Move, ...] = ()  # what it held
    why: TaskReason | None = None
    number: int | None = None  # of the open PR; 0 for a local branch
    url: str | None = None


def decide(
    standings: Mapping[str, DependencyStatus],
    changes: Sequence[OpenChange],
    branch_by_dependency: Mapping[str, str],
) -> list[Task]:
    """Decides the tasks. `branch_by_dependency` names the branch for a new PR; a group shares one.

    A dependency stays in the PR that it is in. Closing comes first, since it makes room.
    """
    reverting = {name for change in changes if not change.moves for name in change.names}
    claimed = {name for change in changes for name in change.names}
    waiting: dict[str, list[str]] = {}
    for name, standing in standings.items():
        if standing.moves and name not in claimed:
            waiting.setdefault(branch_by_dependency[name], []).append(name)
    tasks = []
    for change in changes:
        branch, names = change.pull.branch, [name for name in change.names if name in branch_by_dependency]
        joining = waiting.pop(branch, [])
        is_shared = any(
            branch_by_dependency[name] != branch for name in names
        )  # `a` and `b` are on `a-b`'s branch
        if joining and (is_shared or change.chosen):
            tasks.append(_task("leave", change, joining, why="taken"))
            joining = []
        if all(name in standings for name in names):
            members = [standings[name] for name in (*names, *joining)]
            tasks.append(_for_open(change, members, is_reverting=not reverting.isdisjoint(names)))
    for branch, names in waiting.items():
        moves = tuple(move for name in names for move in standings[name].moves)
        tasks.append(Task("open", branch, tuple(names), moves))
    return sorted(tasks, key=lambda task: task.action != "close")


def with_group_members(
    names: Sequence[str], changes: Sequence[OpenChange], branch_by_dependency: Mapping[str, str]
) -> list[str]:
    """These dependencies, and all that share a group or an open PR with one: a PR is rebuilt whole."""
    wanted, size = set(names), 0
    while size < len(wanted):
        size, branches = len(wanted), {branch_by_dependency[name] for name in wanted}
        wanted |= {name for name, home in branch_by_dependency.items() if home in branches}
        together = (change.names for change in changes if not wanted.isdisjoint(change.names))
        wanted |= {name for members in together for name in members if name in branch_by_dependency}
    return [name for name in branch_by_dependency if name in wanted]


def _for_open(change: OpenChange, members: Sequence[DependencyStatus], *, is_reverting: bool) -> Task:
    names = [member.name for member in members]
    hands_off: dict[TaskReason, bool] = {
        "touched": change.touched,
        "reverting": is_reverting or not change.moves,
        "retargeted": change.retargeted,
        "unknown": any(member.is_unknown for member in members),
    }
    if why := next((why for why, applies in hands_off.items() if applies), None):
        return _task("leave", change, names, why=why)
    if not members:
        return _task("close", change, change.names, why="unconfigured")
    if change.chosen:
        why = "security" if any(move.security for move in change.moves) else "chosen"
        return _task("leave" if change.fresh else "rebuild", change, names, change.moves, why)
    moves = [move for member in members for move in member.moves]
    if not moves:
        return _task("close", change, names, why="unneeded")
    is_current = change.fresh and set(moves) == set(change.moves)
    return _task("leave" if is_current else "update", change, names, moves)


def _task(
    action: TaskAction,
    change: OpenChange,
    names: Sequence[str],
    moves: Sequence[Move] = (),
    why: TaskReason | None = None,
) -> Task:
    pull = change.pull
    return Task(action, pull.branch, tuple(names), tuple(moves), change.moves, why, pull.number, pull.url)


TaskEnding = Literal[
    "opened", "updated", "rebuilt", "closed", "kept", "queued", "full", "overtaken", "broken"
]


@frozen
class TaskResult:
    """What became of a task, or would in a dry run. The task's `number` and `url` are as they now stand."""

    task: Task
    ending: TaskEnding
    detail: str = ""  # Markdown: the PR's title, why it was closed, or what broke
    notes: tuple[str, ...] = ()  # what else there was to say about the PR, such as a refused reviewer
