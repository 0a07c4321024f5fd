"""What `relbot init` says."""

from collections.abc import Sequence

from bot.core.markdown import block, bullets, code, count, paragraphs, plain, table

_MOST_ROWS, _MOST_LEFTOVERS = 40, 10


def written(
    path: str, found: Sequence[tuple[str, Sequence[str], int]], leftovers: Sequence[str], example: str | None
) -> str:
    """Words the reply to `init`.

    `found` gives each dependency's name, pinned versions and number of files.
    """
    rows = [[code(name), plain(", ".join(pinned)), str(files)] for name, pinned, files in found[:_MOST_ROWS]]
    return paragraphs(
        f"Wrote {code(path)} with {count(len(found), 'dependency', 'dependencies')}.",
        table(["Dependency", "Pinned", "Files"], rows) if rows else "I found no pins. Add yours to the file.",
        f"The file lists {len(found) - len(rows)} more." if len(found) > len(rows) else None,
        f"Seen, but not placed:\n\n{bullets(map(plain, leftovers), _MOST_LEFTOVERS)}" if leftovers else None,
        example and f"Read it over, then try:\n\n{block(example, 'sh')}",
    )
