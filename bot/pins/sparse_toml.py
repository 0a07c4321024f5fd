"""Blanks the entries of a large TOML lock file that an address cannot lead to, since parsing them is slow."""

import re


def sparse_toml(text: str, array: str, wanted: str) -> str:
    """The text, with a comment of equal length for each `[[array]]` entry that does not hold `wanted`."""
    if '"""' in text or "'''" in text:  # a header may then be part of a string
        return text
    header = f"[[{array}]]\n"
    parts = re.split(f"(?m)^(?={re.escape(header)})", text)
    start, entries = parts[:2], parts[2:]  # the first entry stays, so that the array is still there
    return "".join(start) + "".join(
        entry if wanted in entry or _has_other_table(entry, array) else "#" * (len(entry) - 1) + "\n"
        for entry in entries
    )


def _has_other_table(entry: str, array: str) -> bool:
    return bool(re.search(rf"\n[ \t]*+\[(?!\[?{re.escape(array)}\.)", entry))
