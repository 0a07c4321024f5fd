"""What `relbot init` says."""

from collections.abc import Sequence

from bot.core.markdown import block, bullets, code, codes, count, paragraphs, plain, table

MOST_ROWS = 15


def written(path: str, imported: Sequence[str], left_out: Sequence[str]) -> str:
    origin = f", with the settings of {codes(imported)}" if imported else ""
    return paragraphs(
        f"Wrote {code(path)}{origin}.",
        f"Not imported:\n\n{bullets(map(plain, left_out), len(left_out))}" if left_out else None,
    )


def found(
    rows: Sequence[tuple[str, Sequence[str], int]], total: int, unplaced: int, example: str | None
) -> str:
    """Words what discovery finds. A row has a dependency's name, pinned versions and number of files."""
    cells = [[code(name), plain(", ".join(pinned)), str(files)] for name, pinned, files in rows]
    unclear = f", and {count(unplaced, 'place')} that I do not understand" if unplaced else ""
    return paragraphs(
        f"I found {count(total, 'dependency', 'dependencies')}{unclear}. `relbot status` lists them all."
        if total
        else "I found no pins. Declare yours under `dependencies`.",
        table(["Dependency", "Pinned", "Files"], cells) if cells else None,
        example and f"Read the file over, then try:\n\n{block(example, 'sh')}",
    )
