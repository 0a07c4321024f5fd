"""Finds the originals of many cherry-picks at once, in a fixed number of git calls."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta

from bot.context import Project
from bot.git import Commit
from bot.git.runner import decode
from bot.history.landed import OwnName
from bot.history.rules import landings

_HEAD_START = timedelta(days=60)  # by which a pick may come before its original lands
_TRIMMINGS = re.compile(r"\[[^\]]*\]|\(#\d+\)")


def find_originals(project: Project, picks: Sequence[Commit], landed: Sequence[Commit]) -> dict[str, Commit]:
    """Maps each pick's SHA to its original among `landed`: by what it says, or else by what it changes."""
    if not picks:
        return {}
    latest = max(pick.committed for pick in picks) + _HEAD_START
    is_ours = OwnName(project)
    by_prefix = {commit.sha[:7]: commit for commit in landed}
    by_number = {landings.pull_number(commit.message, is_ours): commit for commit in reversed(landed)}
    found = {}
    for pick in picks:
        named = [
            commit
            for sha in landings.picked_from(pick.message)
            if (commit := by_prefix.get(sha[:7])) and commit.sha.startswith(sha)
        ]
        numbers = [landings.pull_number(pick.message, is_ours)]
        if not landings.is_revert(pick.message):
            numbers.append(landings.pull_number(landings.title_of(pick.message), is_ours))
            numbers.append(landings.resolved_number(pick.message, is_ours))
        named += [by_number[number] for number in numbers if number and number in by_number]
        if named:
            found[pick.sha] = named[0]
    unnamed = [pick for pick in picks if pick.sha not in found]
    if unnamed:
        found |= _by_content(project, unnamed, [commit for commit in landed if commit.committed <= latest])
    return found


def _by_content(project: Project, picks: Sequence[Commit], landed: Sequence[Commit]) -> dict[str, Commit]:
    """A pick changes the same lines as its original, or most of them under the same title."""
    raw = _diffs(project, [*picks, *landed], "--raw")
    paths = {sha: frozenset(line.partition("\t")[2] for line in lines) for sha, lines in raw.items()}
    alike: dict[object, list[Commit]] = defaultdict(list)
    for commit in landed:
        if commit.sha in paths:
            alike[paths[commit.sha]].append(commit)
            alike[_bare_title(commit)].append(commit)
    suspects = {
        pick: list(dict.fromkeys([*alike[_bare_title(pick)], *alike[paths[pick.sha]]]))
        for pick in picks
        if pick.sha in paths
    }
    involved = {commit for pick, others in suspects.items() if others for commit in (pick, *others)}
    changed = {
        sha: {line for line in lines if line.startswith(("+", "-", "Binary "))}
        for sha, lines in _diffs(project, involved, "--patch", "--unified=0").items()
    }
    found = {}
    for pick, others in suspects.items():
        for other in others:
            ours, theirs = changed[pick.sha], changed[other.sha]
            is_copy = ours == theirs and any(map(_is_content, ours))
            if _bare_title(pick) == _bare_title(other):
                ours, theirs = set(filter(_is_content, ours)), set(filter(_is_content, theirs))
                is_copy = 2 * len(ours & theirs) > len(ours) or ours == theirs
            if is_copy:
                found[pick.sha] = other
                break
    return found


def _is_content(line: str) -> bool:
    return not line.startswith(("+++ ", "--- ", "Binary "))


def _bare_title(commit: Commit) -> str:
    return " ".join(_TRIMMINGS.sub("", landings.title_of(commit.message)[:300]).lower().split())


def _diffs(project: Project, commits: Iterable[Commit], *options: str) -> dict[str, list[str]]:
    """The lines of each commit's diff from its first parent. A commit that changes nothing is left out."""
    pairs = {commit.sha: commit.parents[0] for commit in commits if commit.parents}
    asked = "".join(f"{sha} {parent}\n" for sha, parent in pairs.items()).encode()
    listing = project.git.git("diff-tree", "--stdin", "-r", "--no-renames", *options, stdin=asked)
    diffs: dict[str, list[str]] = {}
    current: list[str] = []
    for line in decode(listing.output).split("\n"):
        if line in pairs:
            current = diffs[line] = []
        elif line:
            current.append(line)
    return diffs
