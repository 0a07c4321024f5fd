"""Lists what a release adds to an earlier one, from history alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.context import Project
from bot.features.releasing.picks import find_originals
from bot.git import Commit
from bot.git.reverts import standing
from bot.history.landed import OwnName
from bot.history.reverted import undone_between
from bot.history.rules import landings


@dataclass(frozen=True)
class Landed:
    """One change: a commit, or a PR's merge commit with the commits that it brought in."""

    commit: Commit
    parts: tuple[Commit, ...] = ()
    is_pick: bool = False  # it came by a cherry-pick; `commit` is the original

    @property
    def author(self) -> str:
        return (self.parts[0] if self.parts else self.commit).author.name


@dataclass(frozen=True)
class Changes:
    """The changes, oldest first, and how many commits were left out for each reason."""

    landed: list[Landed]
    shipped: int
    reverted: int


def changes_between(project: Project, since: str | None, tip: str) -> Changes:
    git, default = project.git, project.tip(project.default_branch)
    after = [f"^{since}"] if since else []
    commits = git.log(tip, *after)
    on_branch = git.log("--no-merges", tip, f"^{default}", *after)
    on_earlier = _still_on(project, since, tip, default) if since else []
    on_default = git.log(default, *after) if on_branch or on_earlier else []
    originals = find_originals(project, [*on_branch, *on_earlier], on_default)
    shipped = _shipped(project, on_earlier, on_branch, originals)
    new = {commit.sha: commit for commit in commits if commit.sha not in shipped}
    cancelled = _cancelled(undone_between(project, since, tip), new)
    whole = {
        commit.sha: change
        for change in _grouped(project, on_default, default, {})
        for commit in (change.commit, *change.parts)
    }
    landed, left_out = [], Counter[str]()
    for change in _grouped(project, commits, tip, originals):
        if _is_among(change, shipped):
            left_out["shipped"] += 1
        elif _is_among(change, cancelled):
            left_out["reverted"] += 1
        elif original := originals.get(change.commit.sha):
            landed.append(replace(whole.get(original.sha, Landed(original)), is_pick=True))
        else:
            landed.append(change)
    return Changes(landed, left_out["shipped"], left_out["reverted"])


def _still_on(project: Project, earlier: str, tip: str, default: str) -> list[Commit]:
    """The earlier release's own commits, less those that were reverted before it was made."""
    own = project.git.log("--no-merges", earlier, f"^{tip}", f"^{default}")
    undone = undone_between(project, tip, earlier) if own else {}
    reverted = standing(undone, undone)
    return [commit for commit in own if commit.sha not in reverted]


def _shipped(
    project: Project, on_earlier: list[Commit], on_branch: list[Commit], originals: Mapping[str, Commit]
) -> set[str]:
    """The commits of which the earlier release has a copy. Some were never on the default branch."""
    direct = find_originals(project, [each for each in on_earlier if each.sha not in originals], on_branch)
    copied = {
        original.sha for each in on_earlier if (original := originals.get(each.sha) or direct.get(each.sha))
    }
    return copied | {sha for sha, original in originals.items() if original.sha in copied}


def _cancelled(undone: Mapping[str, set[str]], new: Mapping[str, Commit]) -> set[str]:
    """The new commits that were reverted, and their reverts. A revert of anything released is a change.

    A re-land undoes a revert too, but it is what the release has, so it stays and its first try goes.
    """
    reverts: dict[str, set[str]] = {}
    for sha in reversed(list(undone)):
        is_reland = any(reverts[each] <= new.keys() for each in undone[sha] if each in reverts)
        if not (is_reland and sha in new and not _says_revert(new[sha].message)):
            reverts[sha] = undone[sha]
    pairs = standing(reversed(reverts), reverts)
    needed = {revert for sha, revert in pairs.items() if sha not in new}
    return (pairs.keys() & new.keys()) | (set(pairs.values()) - needed)


def _says_revert(message: str) -> bool:
    return landings.is_revert(message) or bool(landings.reverted_subjects(landings.subject_of(message)))


def _is_among(change: Landed, shas: set[str]) -> bool:
    return change.commit.sha in shas or (
        bool(change.parts) and all(each.sha in shas for each in change.parts)
    )


def _grouped(
    project: Project, commits: Sequence[Commit], tip: str, originals: Mapping[str, Commit]
) -> Iterator[Landed]:
    """Yields the changes among these commits, oldest first.

    A PR's merge commit stands for all that it brought in, unless that is cherry-picks. Any other merge is
    no change by itself.
    """
    unseen, is_ours = {commit.sha: commit for commit in commits}, OwnName(project)

    def first_parents(sha: str) -> list[Commit]:
        chain = []
        while commit := unseen.pop(sha, None):
            chain.append(commit)
            sha = next(iter(commit.parents), "")
        return chain

    def brought_in(merge: Commit) -> list[Commit]:
        found, heads = [], list(merge.parents[1:])
        while heads:
            chain = first_parents(heads.pop())
            found += chain
            heads += [parent for commit in chain for parent in commit.parents[1:]]
        return found

    pending = first_parents(tip)
    while pending:
        commit = pending.pop()
        if len(commit.parents) < 2:
            yield Landed(commit)
        elif landings.pull_number(commit.message, is_ours) is None:
            pending += [each for parent in commit.parents[1:] for each in first_parents(parent)]
        else:
            parts = tuple(each for each in reversed(brought_in(commit)) if len(each.parents) < 2)
            has_picks = any(part.sha in originals for part in parts)
            yield from map(Landed, parts) if has_picks else [Landed(commit, parts)]
