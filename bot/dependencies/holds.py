"""Holds live in `holds.yaml` on the orphan branch `relbot/state`, so they outlive the database."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date

import yaml

from bot.context import Context, Project, signing
from bot.core.errors import Failed, Moved, Outage
from bot.dependencies.rules.holds import Hold
from bot.git import TreeEntry
from bot.git.objects import FILE

STATE_BRANCH = "relbot/state"
HOLDS_FILE = "holds.yaml"
FORMAT = 1
_MOST_TRIES = 25


def active_holds(project: Project) -> list[Hold]:
    return [
        hold
        for hold in _stored(project, project.git.branch(STATE_BRANCH))
        if hold.is_active(project.now().date())
    ]


def change_holds(ctx: Context, change: Callable[[list[Hold]], list[Hold]], message: str) -> bool:
    """Apply `change` to the active holds, again if someone else wrote first. False if it changes nothing."""
    for _ in range(_MOST_TRIES):
        tip, before = ctx.git.branch(STATE_BRANCH), active_holds(ctx)
        after = change(before)
        if after == before:
            return False
        if ctx.dry_run:
            return True
        text = yaml.safe_dump(
            {"version": FORMAT, "holds": list(map(_as_yaml, after))}, sort_keys=False, allow_unicode=True
        )
        tree = ctx.git.edit_tree(tip, {HOLDS_FILE: TreeEntry(FILE, ctx.git.write_blob(text.encode()))})
        commit = ctx.git.write_commit(tree, [tip] if tip else [], message, ctx.committer, ctx.author)
        commit = signing.signed_for(ctx, STATE_BRANCH, commit, tip)
        try:
            ctx.git.move(f"refs/heads/{STATE_BRANCH}", commit, expected=tip)
        except Moved:  # someone else's write went through, so the tries do end
            ctx.git.refresh()
        else:
            return True
    raise Outage(f"`{STATE_BRANCH}` keeps moving, so I could not write to it.")


def _as_yaml(hold: Hold) -> dict[str, str]:
    return {key: str(value) for key, value in asdict(hold).items() if value is not None}


def _stored(project: Project, tip: str | None) -> list[Hold]:
    """Reads the stored holds.

    An unreadable file is never "no holds": that would let a held version through.
    """
    data = project.git.read(tip, HOLDS_FILE) if tip else None
    if data is None:
        return []
    place = f"`{HOLDS_FILE}` on `{STATE_BRANCH}`"
    try:
        state = yaml.load(data, yaml.BaseLoader)
        if int(state["version"]) > FORMAT:
            raise Failed(f"{place} was written by a later relbot. Upgrade this one.")
        return [_hold(row) for row in state["holds"]]
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
        raise Failed(f"{place} is malformed. Revert the commit that broke it.") from None


def _hold(row: dict[str, str]) -> Hold:
    if not all(isinstance(value, str) for value in row.values()):
        raise TypeError("a hold's values are text")
    until = date.fromisoformat(row["until"]) if row.get("until") else None
    return Hold(
        row["name"],
        row.get("specifier") or None,
        row["reason"],
        row["by"],
        date.fromisoformat(row["since"]),
        until,
    )
