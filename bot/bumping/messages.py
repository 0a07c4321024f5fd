"""A bump's title, commit message and PR description."""

import re
from collections.abc import Sequence
from datetime import date

from bot.bumping.notes import messages as upstream_messages
from bot.bumping.notes.records import UpstreamNotes
from bot.core.markdown import (
    bullets,
    clip,
    code,
    codes,
    defuse,
    one_line,
    paragraphs,
    series,
    table,
)
from bot.dependencies.messages.bump import command
from bot.dependencies.rules.moves import AppliedMove, Edits, trailers
from bot.dependencies.rules.rollbacks import Transition
from bot.versions.values import Value, distinct

_MOST_NAMES_IN_TITLE = 3
_LONGEST_DESCRIPTION = 55_000  # GitHub takes 65,536 characters, and people's own words need some
_MOST_COMMANDS = 5  # of one kind


def title(steps: Sequence[AppliedMove], base: str | None, is_reland: bool) -> str:
    """Words a bump's title.

    `base` is given off the default branch. PyTorch's merge rules need the word "submodule".
    """
    names = list(dict.fromkeys(step.move.name for step in steps))
    verb = "Downgrade" if all(step.lowers == "all" for step in steps) else "Bump"
    if len(names) > _MOST_NAMES_IN_TITLE:
        has_submodule = any(step.submodule for step in steps)
        what = f"{len(names)} dependencies" + (", submodules among them" if has_submodule else "")
    else:
        what = series(
            _phrase([step for step in steps if step.move.name == name], verb, names) for name in names
        )
    return f"{f'[{base}] ' if base else ''}{'Reland: ' if is_reland else ''}{verb} {what}"


def _phrase(steps: Sequence[AppliedMove], verb: str, names: Sequence[str]) -> str:
    old = distinct(value for step in steps for value in step.old)
    new = list(dict.fromkeys(str(step.move.target) for step in steps))
    shows_old = len(names) == len(old) == len(new) == 1 and str(old[0]) != new[0]
    return "".join(
        [
            steps[0].move.name,
            " submodule" if any(step.submodule for step in steps) else "",
            f" from {old[0]}" if shows_old else "",
            f" to {series(new)}",
            " (a downgrade)" if verb == "Bump" and any(step.lowers != "none" for step in steps) else "",
        ]
    )


def commit_message(subject: str, steps: Sequence[AppliedMove], actor: str | None, reason: str | None) -> str:
    moved = (
        f"{_label(step)}: {', '.join(map(str, step.old)) or 'unknown'} -> {step.move.target}"
        for step in steps
    )
    return paragraphs(
        defuse(subject),
        defuse("\n".join(moved)),
        reason and defuse(f"Reason: {one_line(reason)}"),
        (f"Requested-by: {actor}\n" if actor else "") + trailers(step.move for step in steps),
    )


def _label(step: AppliedMove) -> str:
    return step.move.name + ("" if step.move.variant == "default" else f" ({step.move.variant})")


def description(
    opening: Sequence[str],
    edits: Edits,
    files: Sequence[str],
    unmoved: Sequence[str],
    upstream: Sequence[UpstreamNotes],
    *,
    search: str | None,
    footer: str,
    today: date,
    earlier: str,
) -> str:
    """Words a PR's description. Upstream's text gets the room that ours leaves."""
    rows = [
        [code(_label(step)), codes(step.old) or "unknown", code(step.move.target)] for step in edits.steps
    ]
    drift = [
        f"{code(_label(step))}: "
        + series(f"{code(path)} had {codes(held)}" for path, held in step.drift.items())
        for step in edits.steps
        if step.drift
    ]
    start = paragraphs(*opening, table(["Dependency", "From", "To"], rows), bullets(unmoved))
    warnings = paragraphs(_section("Warnings", bullets(dict.fromkeys(edits.warnings), most=20)), search)
    end = paragraphs(
        _section("Drift mended", bullets(clip(line, 2000) for line in drift)),
        _section("Files", bullets(map(code, files), most=300)),
        _section("Verified", bullets(dict.fromkeys(edits.verified), most=50)),
        footer,
    )
    room = _LONGEST_DESCRIPTION - len(start) - len(warnings) - len(end)
    lifted = upstream_messages.lifted(upstream, room // 4)
    room -= len(lifted or "")
    changes = []
    for done, notes in enumerate(upstream):
        changes.append(upstream_messages.section(notes, room // (len(upstream) - done), today, earlier))
        room -= len(changes[-1] or "") + 2
    return paragraphs(start, lifted, warnings, *changes, end)


def commands_footer(
    prefix: str, rebuilds: Sequence[Sequence[str]], upstream: Sequence[UpstreamNotes], *, has_ci: bool
) -> str:
    """Words the commands that a reviewer may want. `upstream` is of the dependencies that have a source."""
    holds = [["hold", each.name, _typed(each.new), "-m", "REASON"] for each in upstream]
    ends = [
        ["bisect", each.name, "--good", _typed(each.old), "--bad", _typed(each.new), "--run", "COMMAND"]
        for each in upstream
        if not each.is_downgrade and _typed(each.old) != _typed(each.new)
    ]
    purposes = {
        "To rebuild this if it conflicts": rebuilds,
        "To keep a version out": holds,
        "To find the upstream change that broke it": [["bisect"]] if has_ci and ends else ends,
    }
    lines = (
        f"{purpose}: " + ", ".join(code(command(prefix, *words)) for words in commands[:_MOST_COMMANDS])
        for purpose, commands in purposes.items()
        if commands
    )
    return f"---\n\n{bullets(lines)}"


def _typed(value: Value) -> str:
    return value.sha if value.sha and (value.past_tag or not value.version) else value.version or str(value)


def _section(heading: str, text: str) -> str | None:
    return f"### {heading}\n\n{text}" if text else None


def reland(name: str, value: Value, undone: Transition) -> str:
    number = re.search(r"\(#(\d+)\)$|^Merge pull request #(\d+)", undone.subject)
    revert = f"#{number[1] or number[2]}" if number else undone.commit
    is_later = value.sha and undone.old.sha and not value.tag and not value.agrees_with(undone.old)
    what = f"{code(value)} contains {code(undone.old)}, which" if is_later else code(value)
    return f"**This is a re-land.** {code(name)} {what} was rolled back by {revert}: is the cause mended?"
