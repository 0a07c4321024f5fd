"""Where a change or a dependency's version is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.core.markdown import code, codes, paragraphs, plain, table

ByVariant = Mapping[str, Sequence[str]]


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
