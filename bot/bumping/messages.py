"""A bump's title, commit message and PR description."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from bot.core.markdown import (
    block,
    bullets,
    clip,
    code,
    codes,
    count,
    defuse,
    details,
    link,
    one_line,
    paragraphs,
    series,
    table,
)
from bot.dependencies.rules.moves import AppliedMove, Edits, trailers
from bot.dependencies.rules.rollbacks import Transition
from bot.versions.values import Value, distinct

_MOST_NAMES_IN_TITLE = 3
_MOST_COMMITS = 30
_ROOM_FOR_NOTES = 16_000


class HasDiffstat(Protocol):
    @property
    def files(self) -> int: ...
    @property
    def added(self) -> int: ...
    @property
    def removed(self) -> int: ...


@dataclass
class UpstreamNotes:
    name: str
    old: Value
    new: Value
    compare_url: str | None = None
    release_url: str | None = None
    diffstat: HasDiffstat | None = None
    commits: list[tuple[str, str]] = field(default_factory=list)  # SHA and subject
    release_notes: str | None = None
    failure: str | None = None


def diffstat(stat: HasDiffstat) -> str:
    return f"{count(stat.files, 'file')}, +{stat.added:,} −{stat.removed:,}"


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
    search: str | None = None,
) -> str:
    rows = [
        [code(_label(step)), codes(step.old) or "unknown", code(step.move.target)] for step in edits.steps
    ]
    drift = [
        f"{code(_label(step))}: "
        + series(f"{code(path)} had {codes(held)}" for path, held in step.drift.items())
        for step in edits.steps
        if step.drift
    ]
    return paragraphs(
        *opening,
        table(["Dependency", "From", "To"], rows),
        bullets(unmoved),
        _section("Warnings", bullets(dict.fromkeys(edits.warnings), most=20)),
        search,
        _section("Drift mended", bullets(clip(line, 2000) for line in drift)),
        _section("Files", bullets(map(code, files), most=300)),
        _section("Verified", bullets(dict.fromkeys(edits.verified), most=50)),
        *(_upstream(notes, _ROOM_FOR_NOTES // len(upstream)) for notes in upstream),
    )


def _section(heading: str, text: str) -> str | None:
    return f"### {heading}\n\n{text}" if text else None


def _upstream(notes: UpstreamNotes, room: int) -> str | None:
    facts = [
        notes.compare_url and link("Compare", notes.compare_url),
        notes.release_url and link("Release", notes.release_url),
        diffstat(notes.diffstat) if notes.diffstat else None,
    ]
    subjects = (f"{code(sha[:7])} {code(clip(subject, 120))}" for sha, subject in notes.commits)
    commits = bullets(subjects, most=max(1, min(_MOST_COMMITS, room // 300)), fold=False)
    text = paragraphs(
        " · ".join(filter(None, facts)),
        commits and details(count(len(notes.commits), "commit"), commits),
        notes.release_notes and details("Release notes", block(clip(defuse(notes.release_notes), room))),
        notes.failure and f"I could not read what changed upstream. {notes.failure}",
    )
    return _section(f"Upstream: {code(notes.name)} {code(notes.old)} to {code(notes.new)}", text)


def reland(name: str, value: Value, undone: Transition) -> str:
    number = re.search(r"\(#(\d+)\)$|^Merge pull request #(\d+)", undone.subject)
    revert = f"#{number[1] or number[2]}" if number else undone.commit
    is_later = value.sha and undone.old.sha and not value.tag and not value.agrees_with(undone.old)
    what = f"{code(value)} contains {code(undone.old)}, which" if is_later else code(value)
    return f"**This is a re-land.** {code(name)} {what} was rolled back by {revert}: is the cause mended?"
