"""What a PR or a refusal says of lock files."""

import shlex
from collections.abc import Mapping, Sequence

from bot.core.markdown import block, code, codes, count, defuse, details, paragraphs, table

_MOST_ROWS = 100
_UNFOLDED_ROWS = 15

Row = tuple[str, Sequence[str], Sequence[str]]  # a package, its old versions and its new ones

OFFLINE = "With `--offline` I do not run its tool, which asks a registry."
NO_SANDBOX = (
    "The service runs lock tools only under `run.sandbox`, which is not set. "
    "The operator can set it to a command prefix such as bubblewrap, or to `[]` to accept the risk."
)


def stale(path: str, cause: str, folder: str, command: str) -> str:
    by_hand = f"cd {shlex.quote(folder)} && {command}" if folder else command
    return paragraphs(
        f"I could not refresh {code(path)}. {cause}",
        "To do it by hand, run this once the manifests have the change:",
        block(defuse(by_hand), "sh"),
    )


def refusal(faults: Sequence[str], *, is_strict: bool) -> str:
    advice = " With `stale_locks: warn`, I change the manifests without the lock." if is_strict else ""
    return paragraphs(*faults, f"Nothing was changed.{advice}")


def left_stale(paths: Sequence[str]) -> str:
    return (
        f"{codes(paths)} {'is' if len(paths) == 1 else 'are'} now out of date, and must be refreshed by hand."
    )


def not_followed(path: str) -> str:
    return f"{code(path)} may now be out of date. With `discover: true`, I refresh lock files."


def section(moved: Mapping[str, Sequence[Row]], faults: Sequence[str]) -> str | None:
    """Lists every package that moved in each lock, and says how to refresh the locks that were left."""
    parts = []
    for path, rows in moved.items():
        cells = [[code(name), codes(old) or "(added)", codes(new) or "(removed)"] for name, old, new in rows]
        more = f"And {len(rows) - _MOST_ROWS} more." if len(rows) > _MOST_ROWS else None
        listed = paragraphs(table(["Package", "From", "To"], cells[:_MOST_ROWS]), more)
        folded = details(count(len(rows), "package"), listed) if len(rows) > _UNFOLDED_ROWS else listed
        parts += [f"In {code(path)}:", folded] if rows else [f"No version moved in {code(path)}."]
    return paragraphs("### Lock files", *faults, *parts) if parts or faults else None


def also_moved(path: str, rows: Sequence[Row]) -> str:
    named = [f"{name} {', '.join(new) or '(removed)'}" for name, _, new in rows[:5]]
    more = f", with {len(rows) - 5} more" if len(rows) > 5 else ""
    return f"Also moved in {code(path)}: {codes(named)}{more}."


def went_down(path: str, row: Row) -> str:
    name, old, new = row
    return f"{code(name)} goes down in {code(path)}, from {codes(old)} to {codes(new)}."
