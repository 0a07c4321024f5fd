"""Finds the originals of many cherry-picks at once, in a fixed number of git calls."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

from bot.context import Project
from bot.core.regexes import lazy_regex
from bot.git import Commit
from bot.git.runner import decode
from bot.history.landed import OwnName
from bot.history.rules import landings

_HEAD_START = timedelta(days=60)  # by which a pick may come before its original lands
_TRIMMINGS = lazy_regex(r"\[[^\]]*\]|\(#\d+\)")

Originals = dict[str, list[Commit]]
"""By a pick's SHA, the commits that it copies. A squashed PR of picks copies several."""


def find_originals(project: Project, picks: Sequence[Commit], landed: Sequence[Commit]) -> Originals:
    """Finds each pick's originals among `landed`: by what it says, or else by what it changes."""
    if not picks:
        return {}
    latest = max(pick.committed for pick in picks) + _HEAD_START
    is_ours = OwnName(project)
    by_prefix = {commit.sha[:7]: commit for commit in landed}
    by_number = {landings.pull_number(commit.message, is_ours): commit for commit in reversed(landed)}
    by_number.pop(None, None)
    found = {
        pick.sha: named
        for pick in picks
        if (named := _by_trailer(pick, by_prefix) or _by_number(pick, by_number, is_ours))
    }
    if unnamed := [pick for pick in picks if pick.sha not in found]:
        alike = _by_content(project, unnamed, [commit for commit in landed if commit.committed <= latest])
        found |= {sha: [original] for sha, original in alike.items()}
    return found


def is_named_by(revert: Commit, commit: Commit) -> bool:
    """Whether a message says that it reverts this commit."""
    by_sha = landings.is_among(commit.sha, landings.reverted_commits(revert.message))
    return by_sha or commit.subject in landings.reverted_subjects(revert.message)


def _by_trailer(pick: Commit, by_prefix: Mapping[str, Commit]) -> list[Commit]:
    """A trailer does not count if an original had it already, or if the same squash reverted that commit."""
    shas = dict.fromkeys(landings.picked_from(pick.message))
    named = [commit for sha in shas if (commit := by_prefix.get(sha[:7])) and commit.sha.startswith(sha)]
    inherited = [sha for commit in named for sha in landings.picked_from(commit.message)]
    return [each for each in named if not (landings.is_among(each.sha, inherited) or is_named_by(pick, each))]


def _by_number(pick: Commit, by_number: Mapping[int | None, Commit], is_ours: OwnName) -> list[Commit]:
    """The commit of the PR that its title or trailer names, or else those that it lists as a squash."""
    message, is_revert = pick.message, landings.is_revert(pick.message)
    numbers = [landings.pull_number(message, is_ours)]
    if not is_revert:
        numbers.append(landings.pull_number(landings.title_of(message), is_ours))
        numbers.append(landings.resolved_number(message, is_ours))
    # A revert made by hand may end in the number of the PR that it undoes.
    named = [each for each in map(by_number.get, numbers) if each and not is_named_by(pick, each)]
    named = [each for each in named if not is_revert or landings.is_revert(each.message)]
    listed = [
        commit
        for subject in (line[2:].strip() for line in message.splitlines() if line.startswith("* "))
        if (commit := by_number.get(landings.pull_number(subject, is_ours)))
        if commit.subject == subject and not is_named_by(pick, commit)
    ]
    return list(dict.fromkeys([*named[:1], *listed]))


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
