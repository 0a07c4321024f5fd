"""A bump as plain values: what was wished for, what it resolved to, and how a commit records it."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bot.core.frozen import frozen
from bot.versions.values import Value

TRAILER = "Relbot-Bump"

Lowered = Literal["none", "some", "all"]  # of the places that a move changed


@frozen
class BumpRequest:
    """A request to bump one dependency.

    With neither `version` nor `ref`, the newest. With no `variants`, all that are not frozen.
    """

    name: str
    version: str | None = None
    ref: str | None = None
    variants: tuple[str, ...] = ()
    only_from: str | None = None
    every: bool = False


@frozen
class Move:
    """A move of one variant's pins to `target`."""

    name: str
    variant: str
    target: Value
    only_from: str | None = None
    every: bool = False
    chosen: bool = False  # a person named the version, so the scheduled check leaves it alone
    follows: bool = False  # another move's requirements call for it
    security: bool = False  # it is the smallest fix of an advisory
    bisected: bool = False  # no person chose it: a bisection found it to pass
    is_limit: bool = False  # it moved only bounds such as `<2`, so nothing is to be installed at the target


@frozen
class AppliedMove:
    """A move that changed something."""

    move: Move
    old: tuple[Value, ...]  # lowest first; more than one is drift
    drift: dict[str, tuple[Value, ...]]  # what each file held, where they disagreed
    submodule: bool
    lowers: Lowered = "none"


@dataclass
class Edits:
    """What a set of moves makes of a tree. Sentences are Markdown."""

    tree: str
    steps: list[AppliedMove] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    verified: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def trailers(moves: Iterable[Move]) -> str:
    """Words the moves as commit trailers.

    They let a later command add to the PR, and the scheduled check know what it holds.
    """
    lines = []
    for move in moves:
        target = move.target
        parts = {"variant": move.variant, "version": target.version, "tag": target.tag, "sha": target.sha}
        words = [
            f"{key}={text}"
            for key, text in {**parts, "build": target.build, "from": move.only_from}.items()
            if text
        ]
        flags = {
            "past-tag": target.past_tag,
            "all": move.every,
            "chosen": move.chosen,
            "follows": move.follows,
            "security": move.security,
            "bisected": move.bisected,
        }
        lines.append(f"{TRAILER}: {shlex.join([move.name, *words, *filter(flags.get, flags)])}")
    return "\n".join(lines)


def moves_in(message: str) -> list[Move]:
    moves = []
    for line in re.findall(rf"^{TRAILER}: (\S.*)$", message, re.MULTILINE):
        try:
            name, *words = shlex.split(line)
        except ValueError:
            continue  # a person reworded it
        said = {key: text for key, _, text in (word.partition("=") for word in words)}
        target = Value(
            said.get("version"),
            said.get("tag"),
            said.get("sha"),
            past_tag="past-tag" in said,
            build=said.get("build"),
        )
        flags = (flag in said for flag in ("all", "chosen", "follows", "security", "bisected"))
        moves.append(Move(name, said.get("variant", ""), target, said.get("from"), *flags))
    return moves


def bumps_to(
    name: str, targets: Mapping[str, Value], unfrozen: Sequence[str], base: str | None
) -> Iterator[list[str]]:
    """The words of the `bump` commands that take these variants there: one for each value."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for variant, value in targets.items():
        version = [value.version + ".*" * value.series] if value.version else []
        ref = value.sha if value.past_tag else None if value.version else value.sha or value.tag
        groups.setdefault((*version, *(["--ref", ref] if ref else [])), []).append(variant)
    for words, variants in groups.items():
        limits = (
            [] if variants == list(unfrozen) else [word for each in variants for word in ("--variant", each)]
        )
        yield ["bump", name, *words, *limits, *(["--base", base] if base else [])]
