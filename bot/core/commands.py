"""The table of commands. A new command is one row here, and its code in one feature's folder."""

from typing import NamedTuple

from bot.core.model import Role


class CommandRow(NamedTuple):
    module: str  # under `bot.features`; imported only when the command is wanted
    role: Role  # unless `permissions` sets another
    aliases: tuple[str, ...] = ()


COMMANDS = {
    "add": CommandRow("add.commands", Role.WRITE),
    "bisect": CommandRow("bisect.commands", Role.WRITE),
    "audit": CommandRow("audit.commands", Role.READ),
    "bump": CommandRow("bump.commands", Role.WRITE),
    "check": CommandRow("check.commands.check", Role.WRITE),
    "cherry-pick": CommandRow("release.commands.cherry_pick", Role.WRITE),
    "ci": CommandRow("ci.commands.ci", Role.READ, aliases=("drci",)),
    "eligible": CommandRow("release.commands.eligible", Role.READ),
    "help": CommandRow("help.commands", Role.READ),
    "hold": CommandRow("holds.commands.hold", Role.WRITE),
    "label": CommandRow("labels.commands", Role.TRIAGE),
    "merge": CommandRow("merge.commands", Role.WRITE),
    "rebase": CommandRow("rebase.commands", Role.WRITE),
    "release": CommandRow("make_release.commands", Role.MAINTAIN),
    "retry": CommandRow("ci.commands.retry", Role.WRITE),
    "revert": CommandRow("revert.commands", Role.WRITE),
    "status": CommandRow("check.commands.status", Role.READ),
    "unhold": CommandRow("holds.commands.unhold", Role.WRITE),
    "where": CommandRow("release.commands.where", Role.READ),
}

DEFAULT_ROLES = {
    **{name: row.role for name, row in COMMANDS.items()},
    # What only some uses of a command need.
    "label-ciflow": Role.WRITE,
    "release-notes": Role.READ,
    "override": Role.MAINTAIN,
    "force-merge": Role.MAINTAIN,
}
