"""The text of a release's notes."""

from collections.abc import Sequence

from bot.core.frozen import frozen
from bot.core.markdown import bullets, clip, code, codes, count, paragraphs, plain, series, table
from bot.versions.values import Value

NO_LABELS = "A clone has no labels, so only titles decided these groups."


@frozen
class Entry:
    title: str
    number: int | None
    sha: str
    author: str
    is_pick: bool
    labels: tuple[str, ...] = ()
    is_known: bool = False  # GitHub has its PR


@frozen
class Move:
    title: str
    old: Sequence[Value]
    new: Sequence[Value]


def summary(changes: int, since: str | None, shipped: int, reverted: int, excluded: int) -> str:
    reasons = {
        f"that {code(since)} already had by cherry-pick": shipped,
        "that cancel out as changes and their reverts": reverted,
        "that the configuration excludes": excluded,
    }
    left_out = series(f"{number:,} {reason}" for reason, number in reasons.items() if number)
    total = f"{count(changes, 'change')} {f'since {code(since)}' if since else 'in this first release'}."
    return f"{total} Left out: {left_out}." if left_out else total


def dependencies(moves: Sequence[Move]) -> str | None:
    rows = [[code(each.title), codes(each.old) or "none", codes(each.new) or "none"] for each in moves]
    return paragraphs("## Dependencies", table(["Dependency", "Old", "New"], rows)) if rows else None


def group(title: str, entries: Sequence[Entry]) -> str | None:
    return paragraphs(f"## {plain(title)}", bullets(map(_line, entries), fold=False)) if entries else None


def _line(entry: Entry) -> str:
    """An author is named without `@`, which would notify everyone on each preview."""
    reference = f"#{entry.number}" if entry.number else entry.sha[:12]
    return f"{plain(clip(entry.title, 200))} ({reference}) by {plain(clip(entry.author, 60))}"
