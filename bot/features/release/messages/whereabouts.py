"""Where a change or a dependency's version is."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from bot.core.markdown import bullets, code, codes, paragraphs, plain, table
from bot.history.rules import landings
from bot.versions.releases import ReleaseVersion
from bot.versions.values import Value

ByVariant = Mapping[str, Sequence[str]]

_MOST_ROWS = 30


class ChangeOnBranch(NamedTuple):
    """A change on one release branch. `pick` and `revert` are commits."""

    branch: str | None
    pick: str | None
    revert: str | None
    first_tag: str | None
    first_candidate: str | None
    is_misfit: bool  # the branch does not fit `release.branch`, so only its tags were read


class PinsInSeries(NamedTuple):
    branch: str
    now: ByVariant
    tag: str | None = None
    released: ByVariant | None = None


class NewCommit(NamedTuple):
    sha: str
    message: str
    revert: str | None


def release_heading(name: str, version: ReleaseVersion, sha: str, at: datetime, *, is_tagged: bool) -> str:
    if is_tagged:
        return f"{code(name)} is {sha[:12]}, of {at:%Y-%m-%d}."
    return f"{version} is not tagged yet. Its branch {code(name)} is at {sha[:12]}."


def contents(
    heading: str,
    previous: str | None,
    commits: Sequence[NewCommit],
    moved: Sequence[tuple[str, Sequence[Value], Sequence[Value]]],
    notes_command: str,
) -> str:
    """Says what is new in a release. `moved` has each dependency's title, and its old and new values."""
    count = f"{len(commits):,} commit{'' if len(commits) == 1 else 's'}"
    since = f"that {code(previous)} lacks" if previous else "as the first release"
    steps = (f"{code(name)}: {codes(old) or 'none'} to {codes(new) or 'none'}" for name, old, new in moved)
    return paragraphs(
        f"{heading} It has {count} {since}{', newest first:' if commits else '.'}",
        bullets(map(_new_commit, commits), _MOST_ROWS),
        paragraphs("Its pins differ in:", bullets(steps, _MOST_ROWS)) if moved else None,
        f"For the full notes, use {code(notes_command)}.",
    )


def _new_commit(commit: NewCommit) -> str:
    picked = [f", picked from {sha[:12]}" for sha in landings.picked_from(commit.message)[-1:]]
    undone = [f", **reverted** by {commit.revert[:12]}"] if commit.revert else []
    return "".join([f"{commit.sha[:12]} {plain(landings.subject_of(commit.message))}", *picked, *undone])


def nowhere(name: str) -> str:
    return f"{name} has not landed, so no release has it."


def origin(name: str, title: str, branch: str, commit: str, revert: str | None) -> str:
    undone = f" It was **reverted** there by {revert[:12]}." if revert else ""
    return f"{name} ({plain(title)}) landed on {code(branch)} as {commit[:12]}.{undone}"


def change(opening: str, branches: Sequence[ChangeOnBranch]) -> str:
    if not branches:
        return paragraphs(opening, "No release branch or release has it.")
    rows = [
        [
            code(each.branch) if each.branch else "unknown" if each.is_misfit else "deleted",
            (f"by cherry-pick, {each.pick[:12]}" if each.pick else "directly")
            + (f", then **reverted** by {each.revert[:12]}" if each.revert else ""),
            code(each.first_tag) if each.first_tag else "none" if each.revert else "none yet",
        ]
        for each in branches
    ]
    header = ["Branch", "Got it", "First release with it"]
    candidates = [each.first_candidate for each in branches if each.first_candidate]
    first = f"The first {'candidates with it are' if candidates[1:] else 'candidate with it is'}"
    return paragraphs(
        opening,
        table(header, rows),
        f"{first} {codes(candidates)}." if candidates else None,
        None if any(each.is_misfit for each in branches) else "No other release branch has it.",
    )


def only_named(template: str) -> str:
    return f"I read only release tags, and the branches that are named like {code(template)}."


def _values(by_variant: ByVariant | None) -> str:
    variants: dict[str, list[str]] = {}
    for variant, values in (by_variant or {}).items():
        variants.setdefault(codes(values), []).append(variant)
    if len(variants) < 2:
        return next(iter(variants), "not pinned")
    return "; ".join(f"{values} ({', '.join(names)})" for values, names in variants.items())


def dependency(name: str, rows: Sequence[PinsInSeries]) -> str:
    cells = [
        [
            code(row.branch),
            _values(row.now),
            *([code(row.tag), _values(row.released)] if row.tag else ["–", "–"]),
        ]
        for row in rows
    ]
    return table(["Branch", code(name), "Latest release", f"{code(name)} in it"], cells)
