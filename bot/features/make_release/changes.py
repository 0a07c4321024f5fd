"""Lists what a release adds to an earlier one, from history alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bot.context import Project
from bot.core.frozen import frozen
from bot.features.make_release.picks import Originals, find_originals, is_named_by
from bot.git import Commit
from bot.git.reverts import standing
from bot.history.landed import OwnName
from bot.history.reverted import undone_between
from bot.history.rules import landings


@frozen
class Landed:
    """One change: a commit, or a PR's merge commit with the commits that it brought in."""

    commit: Commit
    parts: tuple[Commit, ...] = ()
    is_pick: bool = False  # it came by a cherry-pick; `commit` is the original

    @property
    def author(self) -> str:
        return (self.parts[0] if self.parts else self.commit).author.name


@frozen
class Changes:
    """The changes, oldest first, and how many commits were left out for each reason."""

    landed: list[Landed]
    shipped: int
    reverted: int


def changes_between(project: Project, since: str | None, tip: str) -> Changes:
    git, default = project.git, project.tip(project.default_branch)
    after = [f"^{since}"] if since else []
    commits = git.log(tip, *after)
    on_branch = _own_commits(project, tip, default, *after)
    on_earlier = _own_commits(project, since, default, f"^{tip}") if since else []
    on_default = git.log(default, *after) if on_branch or on_earlier else []
    originals = find_originals(project, [*on_branch, *on_earlier], on_default)
    shipped = _shipped(project, since, on_earlier, on_branch, originals) if since and on_earlier else set()
    new = {commit.sha: commit for commit in commits if commit.sha not in shipped}
    undone = undone_between(project, since, tip)
    surviving = _surviving(project, originals, undone)
    cancelled = _cancelled(undone, new) - surviving.keys()
    originals |= surviving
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
        elif change.commit.sha in originals:
            copied = (each for each in originals[change.commit.sha] if each.sha not in shipped)
            landed += [replace(whole.get(each.sha, Landed(each)), is_pick=True) for each in copied]
        else:
            landed.append(change)
    return Changes(landed, left_out["shipped"], left_out["reverted"])


def _own_commits(project: Project, tip: str, default: str, *excluded: str) -> list[Commit]:
    """A release branch's own commits. Of any that were merged back, only those with a pick's trailer."""
    revisions = ("--no-merges", tip, f"^{default}", *excluded)
    picks = project.git.log("--exclude-first-parent-only", "--grep=cherry picked from commit", *revisions)
    return list(dict.fromkeys([*project.git.log(*revisions), *picks]))


def _shipped(
    project: Project, earlier: str, on_earlier: list[Commit], on_branch: list[Commit], originals: Originals
) -> set[str]:
    """The commits of which the earlier release has a copy. Some were never on the default branch."""
    undone = undone_between(project, next(iter(on_earlier[-1].parents), None), earlier)
    direct = find_originals(project, [each for each in on_earlier if each.sha not in originals], on_branch)
    held = {each.sha: originals.get(each.sha) or direct.get(each.sha, []) for each in on_earlier}
    surviving = _surviving(project, held, undone)
    held |= {sha: surviving.get(sha, []) for sha in standing(undone, undone)}
    copied = {original.sha for each in held.values() for original in each}
    return copied | {sha for sha, each in originals.items() if all(one.sha in copied for one in each)}


def _surviving(project: Project, originals: Originals, undone: Mapping[str, set[str]]) -> Originals:
    """What is left of each squash of several picks whose reverts name only some of them."""
    surviving = {}
    for sha in standing(undone, undone):
        if len(picked := originals.get(sha, [])) > 1:
            reverts = [project.git.commit(revert) for revert, targets in undone.items() if sha in targets]
            left = [each for each in picked if not any(is_named_by(revert, each) for revert in reverts)]
            if 0 < len(left) < len(picked):
                surviving[sha] = left
    return surviving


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


def _grouped(project: Project, commits: Sequence[Commit], tip: str, originals: Originals) -> Iterator[Landed]:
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
