"""Writes the configuration, with comments, which a YAML library would not."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from bot.features.init.grouping import DraftDependency, DraftVariant
from bot.pins.mentions import Unplaced

_WIDTH = 110
_BARE = re.compile(
    r"(?!(?i:true|false|yes|no|on|off|null|y|n)$)(?:[A-Za-z_]|\.[a-z]\w*[/.-])[\w./-]*", re.ASCII
)
_HEADER = """\
# What relbot may bump. `relbot init` wrote this from the pins it found; it is yours to edit.
#
#   relbot validate                    check this file, and that every pin matches
#   relbot status                      see what is behind
#   relbot bump NAME [VERSION]         make a branch that moves every pin of NAME
#
# A dependency has a `source`, which says what versions exist, and `pins`, which say where it is written.
# A git source takes `tag: "release-{version}"` for tags of another shape, or `branch: main` to follow a tip.
# Dependencies also take `allowed: "<2"`, `cooldown_days: 3`, `labels` and `reviewers`.
"""


def write(proposals: Sequence[DraftDependency], leftovers: Sequence[str]) -> str:
    entries = ["\n".join(_dependency(proposal)) for proposal in proposals]
    body = "dependencies:\n" + "\n\n".join(entries) if entries else "dependencies: {}"
    rest = [_comment(f"  {line}") for line in leftovers]
    ending = "\n".join(["", "# Seen, but not placed:", *rest, ""]) if rest else ""
    return f"{_HEADER}\n{body}\n{ending}"


def summarise(unplaced: Sequence[Unplaced]) -> list[str]:
    """Words one line for each thing that was not placed, however often it was seen."""
    spots = defaultdict(list)
    for each in sorted(set(unplaced)):
        spots[each.what, each.why].append(each.location)
    return [
        f"{first}{f' and {len(more)} more' if more else ''}: {what}: {why}"
        for (what, why), (first, *more) in spots.items()
    ]


def _dependency(proposal: DraftDependency) -> Iterator[str]:
    yield f"  {_scalar(proposal.name)}:  {_comment('now ' + ', '.join(proposal.pinned))}"
    yield from (f"    {_comment(note)}" for note in proposal.notes)
    if proposal.source:
        yield f"    source: {_flow(proposal.source.as_config())}"
    if None in proposal.variants:
        yield from _variant(proposal.variants[None], " " * 4)
    if names := sorted(filter(None, proposal.variants)):
        yield "    variants:"
        for name in names:
            yield f"      {_scalar(name)}:"
            yield from _variant(proposal.variants[name], " " * 8)


def _variant(variant: DraftVariant, indent: str) -> Iterator[str]:
    if variant.requires:
        yield f"{indent}requires: [{', '.join(_flow(each.as_config()) for each in variant.requires)}]"
    yield f"{indent}pins:"
    for place, paths in variant.pins.items():
        yield from _pin(place.as_config(paths[0] if len(paths) == 1 else sorted(paths)), f"{indent}  ")


def _pin(pin: Mapping[str, str | list[str]], indent: str) -> Iterator[str]:
    if len(line := f"{indent}- {_flow(pin)}") <= _WIDTH:
        yield line
        return
    for position, (key, value) in enumerate(pin.items()):
        start = f"{indent}{' ' if position else '-'} {key}:"
        if isinstance(value, str):
            yield f"{start} {_scalar(value)}"
        else:
            yield start
            yield from (f"{indent}    - {_scalar(path)}" for path in value)


def _flow(mapping: Mapping[str, str | list[str]]) -> str:
    def written(value: str | list[str]) -> str:
        return _scalar(value) if isinstance(value, str) else f"[{', '.join(map(_scalar, value))}]"

    return "{" + ", ".join(f"{key}: {written(value)}" for key, value in mapping.items()) + "}"


def _scalar(text: str) -> str:
    if _BARE.fullmatch(text):
        return text
    if "\\" in text and text.isprintable():  # a regex reads better with its backslashes single
        return "'" + text.replace("'", "''") + "'"
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else "?" for character in text)
