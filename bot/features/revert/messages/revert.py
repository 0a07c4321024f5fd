"""A revert's title, commit message, PR description and replies."""

import re
from collections.abc import Mapping, Sequence

from bot.core.markdown import block, bullets, clip, code, codes, defuse, one_line, paragraphs, plain, table
from bot.dependencies.messages.availability import held
from bot.dependencies.rules.holds import Hold
from bot.features.revert.rules import TRAILER, Revert, RevertMethod, RevertOptions
from bot.versions.values import Value

_MOST_LISTED = 50
_WAYS = {
    RevertMethod.GIT: "This is a clean three-way revert, as `git revert` makes it.",
    RevertMethod.PINS: (
        "A plain `git revert` conflicts with a later change next to the pins. I restored each pin to its "
        "own earlier value, kept the later change and reverted the rest with git."
    ),
    RevertMethod.ONLY: "I restored each of its pins to its own earlier value. The rest of the change stays.",
}


def headline(subject: str, only: str | None) -> str:
    """Words a revert's subject. Only a whole revert takes the form that history reads as one."""
    pieces = re.split(r"(\(#\d+\))", subject)  # a PR's number in brackets closes nothing, and is the link
    quoted = "".join(piece if index % 2 else defuse(piece) for index, piece in enumerate(pieces))
    return f'Revert the {only} part of "{quoted}"' if only else f'Revert "{quoted}"'


def _what(revert: Revert) -> str:
    if revert.options.only:
        return f"Takes {revert.options.only} back out of {revert.change}."
    reversing = f", reversing\nchanges made to {revert.mainline}" if revert.mainline else ""
    commits = "\n".join(f"This reverts commit {sha}{reversing}." for sha in revert.commits)
    return paragraphs(revert.repo and f"Reverts {revert.repo}{revert.change}", commits)


def commit_message(revert: Revert, actor: str | None) -> str:
    options = revert.options
    trailers = [
        options.classification and f"Classification: {options.classification}",
        actor and f"Requested-by: {actor}",
        *dict.fromkeys(f"{TRAILER}: {back.name}" for back in revert.restored),
    ]
    return paragraphs(
        headline(revert.subject, options.only),
        _what(revert),
        options.reason and defuse(f"Reason: {one_line(options.reason)}"),
        "\n".join(filter(None, trailers)),
    )


def description(
    revert: Revert, asked: str, verified: Sequence[str], amiss: Sequence[str], elsewhere: str | None
) -> str:
    options = revert.options
    rows = [
        [code(back.title), codes(back.current) or "none", codes(back.earlier) or "none"]
        for back in revert.restored
        if back.current or back.earlier
    ]
    return paragraphs(
        _what(revert),
        asked,
        options.classification and f"Classification: {code(options.classification)}",
        *options.opening,
        _WAYS[revert.way] + (" It moves a submodule." if revert.moves_submodule else ""),
        table(["Dependency", "From", "Back to"], rows) if rows else None,
        warnings(amiss),
        elsewhere,
        f"### Verified\n\n{bullets(verified, _MOST_LISTED)}" if verified else None,
    )


def summary(revert: Revert) -> str:
    moves = (
        f"{code(back.title)} goes back to {codes(back.earlier)}." for back in revert.restored if back.earlier
    )
    return paragraphs(bullets(moves, most=10), None if revert.way is RevertMethod.GIT else _WAYS[revert.way])


def warnings(amiss: Sequence[str]) -> str:
    return "\n\n".join(f"**Warning:** {line}" for line in list(dict.fromkeys(amiss))[:_MOST_LISTED])


def not_regenerated(cause: str) -> str:
    return f"Generated files were not refreshed. {cause}"


def back_to_held(title: str, value: Value, hold: Hold) -> str:
    return f"{code(title)} goes back to {code(value)}, which is {held(hold)}"


def also_on(commands: Mapping[str, str]) -> str:
    holds = "holds" if len(commands) == 1 else "hold"
    return paragraphs(
        f"{codes(commands)} also {holds} this change. To revert it there:",
        block("\n".join(commands.values())),
    )


def link_back(number: int, options: RevertOptions) -> str:
    what = f"take {code(options.only)} back out of this" if options.only else "revert this"
    return f"I opened #{number} to {what}." + (f" Reason: {plain(options.reason)}" if options.reason else "")


def commit_name(sha: str, subject: str, number: int | None) -> str:
    commit = f"{sha[:12]} ({code(clip(subject, 120))})"
    return f"#{number}, in {commit}" if number else commit


def already_reverted(change: str, by: str) -> str:
    return f"{change} is already reverted, by {by}."


def nothing_left(change: str, only: str | None, branch: str) -> str:
    what = f"The {code(only)} part of {change}" if only else change
    return f"{what} is already reverted: undoing it changes nothing on {code(branch)}."


def latest_is_revert(name: str, change: str, command: str) -> str:
    return (
        f"The latest change to {code(name)} is already reverted, by {change}. "
        f"To undo that revert instead: {code(command)}"
    )


def no_longer_needed(base: str) -> str:
    return f"I closed this, because the change is now reverted on {code(base)}."
