"""Makes and reads the bot's branch names: `relbot/KIND-TOPIC`, then `--BASE` off the default branch."""

import hashlib
import re
from collections.abc import Collection
from enum import StrEnum

from bot.core.model import OWN_PREFIX
from bot.core.regexes import lazy_regex

_LONGEST_STEM = 100
_BEFORE_BASE = "--"
_PULL_NUMBER = lazy_regex(r"[1-9]\d{0,10}")  # a SHA in a name has twelve characters


class BranchKind(StrEnum):
    ADD = "add"
    BISECT = "bisect"
    BUMP = "bump"
    CHERRY_PICK = "cherry-pick"
    RELEASE = "release"
    REVERT = "revert"

    @property
    def prefix(self) -> str:
        return f"{OWN_PREFIX}{self}-"


def branch_name(kind: BranchKind, topic: str, base: str, default_branch: str) -> str:
    """`topic` is a dependency, a group, a PR's number or the like. A long one is cut and gets a digest."""
    stem = f"{kind}-{topic.replace('/', '-')}"
    if len(stem) > _LONGEST_STEM:
        stem = f"{stem[:_LONGEST_STEM].rstrip('.-')}-{hashlib.sha256(stem.encode()).hexdigest()[:8]}"
    return OWN_PREFIX + stem + ("" if base == default_branch else _BEFORE_BASE + base)


def kind_of(branch: str) -> BranchKind | None:
    return next((kind for kind in BranchKind if branch.startswith(kind.prefix)), None)


def step_topic(name: str, step: str) -> str:
    """The topic of a dependency's PR for one size of step. The name is cut so that the step is not."""
    return f"{name[: _LONGEST_STEM - 20].rstrip('./')}.{step}"


def separate_step(branch: str) -> str | None:
    """The step that this bump branch is kept for, if it is one of those."""
    found = re.search(rf"\.(minor|major)(?:{_BEFORE_BASE}|$)", branch)
    return found[1] if found and kind_of(branch) is BranchKind.BUMP else None


def is_for_base(branch: str, base: str, default_branch: str, topics: Collection[str]) -> bool:
    """Whether it is a branch of the bot's for this base. `topics` are known names, which may hold `--`."""
    if (kind := kind_of(branch)) is None:
        return False
    if base != default_branch:
        return branch.endswith(_BEFORE_BASE + base)
    return _BEFORE_BASE not in branch or branch.removeprefix(kind.prefix) in topics


def reverted_pull(branch: str) -> int | None:
    """The number of the PR that this branch reverts as a whole."""
    topic = branch.removeprefix(BranchKind.REVERT.prefix).partition(_BEFORE_BASE)[0]
    return int(topic) if kind_of(branch) is BranchKind.REVERT and _PULL_NUMBER.fullmatch(topic) else None
