"""Finds a command by its name, and imports only that one."""

import importlib

from bot.core.commands import COMMANDS
from bot.core.model import CommandComment
from bot.grammar import Command

_ROWS = COMMANDS | {alias: row for row in COMMANDS.values() for alias in row.aliases}


def names(*, aliases: bool = True) -> list[str]:
    return list(_ROWS if aliases else COMMANDS)


def find(name: str) -> Command | None:
    if (row := _ROWS.get(name.lower())) is None:
        return None
    declared = vars(importlib.import_module(f"{__package__}.{row.module}")).values()
    return next(value for value in declared if isinstance(value, Command))


def runs_in_branch_lane(comment: CommandComment) -> bool:
    """Whether any of the comment's commands makes branches. If none does, it runs in its thread's lane."""
    commands = (find(line.word) for line in comment.lines)
    return any(command and command.makes_branches for command in commands)
