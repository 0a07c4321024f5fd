"""Finds the labels in a command's words, which may have commas between them and lack quotes."""

from collections.abc import Iterable, Sequence

from bot.core.errors import Invalid

_MOST_WORDS = 100  # every run of them is tried as a label


def read_labels(words: Sequence[str], existing: Iterable[str]) -> tuple[list[str], list[str]]:
    """The existing labels, as the repository spells them, and the unknown ones."""
    spelling = {label.lower(): label for label in existing}
    pending = [
        piece
        for word in words
        for piece in ([word] if word.lower() in spelling else word.replace(",", ",\0").split("\0"))
        if piece.strip()
    ]
    if len(pending) > _MOST_WORDS:
        raise Invalid(f"That is more than {_MOST_WORDS} words. Name only the labels.")
    known: list[str] = []
    unknown: list[str] = []
    is_open = False  # the last unknown label was cut off at a space, as in `module: nccl`
    while pending:
        runs = ((length, _joined(pending[:length])) for length in range(len(pending), 0, -1))
        length, found = next(((length, run) for length, run in runs if run.lower() in spelling), (1, None))
        word = pending[0].strip()
        if found:
            known.append(spelling[found.lower()])
        elif is_open:
            unknown[-1] = _joined([unknown[-1], word])
        elif word != ",":
            unknown.append(_joined([word]))
        is_open = not found and not word.endswith(",") and (is_open or word.endswith(":"))
        del pending[:length]
    return list(dict.fromkeys(known)), list(dict.fromkeys(unknown))


def _joined(words: Sequence[str]) -> str:
    return " ".join(word.strip() for word in words).rstrip(", ")
