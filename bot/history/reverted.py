"""What became of a landed change: whether a branch or tag holds it, and what undid it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain

from bot.context import Project
from bot.core.frozen import frozen
from bot.dependencies.pin_changes import MOST_PATHS, pin_changes
from bot.dependencies.revert_pins import without_pin_changes
from bot.git import Commit, FileChange
from bot.git.reverts import Patch, find_undone, read_patches, standing
from bot.history.landed import Landing, OwnName, identity, landing_of
from bot.history.ranges import Ranges
from bot.history.rules import landings

_MOST_PARTS = 250
_MOST_RECENT = 500
_MOST_EARLIER = 10
_HEAD_START = timedelta(days=60)  # a branch that has been still for longer than this cannot hold the change
_REVERTS = (
    "--regexp-ignore-case",
    "--fixed-strings",
    "--grep=revert",
    "--grep=reapply",
    "--grep=back out",
    "--topo-order",
)
_LOOK_BACK = 300  # commits before a range, among which a revert in it is sought by its effect


def copy_on(
    project: Project, landing: Landing, tip: str, name: str, ranges: Ranges | None = None
) -> Landing | None:
    """The change as the branch or tag `name` got it: itself, or a cherry-pick. It may be reverted there."""
    if project.git.commit(tip).committed < _began(project, landing) - _HEAD_START:
        return None
    ranges, search = ranges or Ranges(project.git), _search(landing, _parts(project, landing))
    if picked := _picked(project, landing, name, ranges.search(search, tip, landing.after)):
        return picked
    if ranges.reaches(tip, landing.after):
        return replace(landing, branch=name)
    if _was_reverted_before(project, landing, tip, ranges):
        return _picked(project, landing, name, ranges.search(search, tip))
    return None


def may_hold(project: Project, landing: Landing, tip: str) -> bool:
    """Whether a branch may hold the change, by a quick look that trusts commits' dates.

    `copy_on` does not, and walks back to the branch's cut.
    """
    since = f"--since={_began(project, landing).isoformat()}"
    recent = int(project.git.git("rev-list", "--count", f"-{_MOST_RECENT}", since, tip).text)
    if recent in (0, _MOST_RECENT):
        return recent > 0
    return bool(project.git.log("-1", since, *_search(landing, _parts(project, landing)), tip))


def _began(project: Project, landing: Landing) -> datetime:
    commits = [*landing.commits, *_parts(project, landing)]
    dates = [date for commit in commits for date in (commit.authored, commit.committed)]
    return min(filter(None, [*dates, landing.pull.created_at if landing.pull else None]))


def _search(landing: Landing, parts: Sequence[Commit]) -> list[str]:
    """Options for `git log` that let every copy through."""
    marks = [mark for commit in (*landing.commits, *parts) for mark in (commit.sha[:7], commit.subject)]
    marks += [f"(#{landing.number})", f"/pull/{landing.number}"] if landing.number else []
    return ["--fixed-strings", *(f"--grep={mark}" for mark in dict.fromkeys(marks) if mark)]


def _picked(project: Project, landing: Landing, name: str, suspects: Sequence[Commit]) -> Landing | None:
    parts, is_ours = _parts(project, landing), OwnName(project)
    run: list[Commit] = []
    for commit in suspects:
        if landings.is_revert(commit.message) and not any(landings.is_revert(part.message) for part in parts):
            continue
        copied = [part for part in parts if _is_copy(project, commit, part)]
        is_whole = _is_whole_copy(project, commit, landing, is_ours)
        if copied or is_whole:
            run.insert(0, commit)
            parts = [part for part in parts if part not in copied]
            if is_whole or not parts:
                number = landings.pull_number(run[-1].message, is_ours)
                return replace(landing_of(project, name, run, number), original=landing)
    return None


def _was_reverted_before(project: Project, landing: Landing, tip: str, ranges: Ranges) -> bool:
    """Whether the PR was reverted between the cut and this landing.

    The cut may then hold an earlier landing of it.
    """
    if landing.number is None or not landing.commits[0].parents:
        return False
    reverts = ranges.search(_REVERTS, landing.before, tip)
    is_ours = OwnName(project)
    return any(landing.number in landings.reverted_numbers(commit.message, is_ours) for commit in reverts)


def holds(
    project: Project, landing: Landing, tip: str, name: str, ranges: Ranges | None = None
) -> Landing | None:
    """The change as a branch or tag holds it: as `copy_on`, but None where it has been reverted."""
    copy = copy_on(project, landing, tip, name, ranges)
    return copy if copy and reverted_by(project, copy, tip, ranges) is None else None


def _parts(project: Project, landing: Landing) -> list[Commit]:
    """The commits that someone would pick one by one."""
    if len(landing.commits[-1].parents) < 2:
        return list(landing.commits)
    return project.git.log("--no-merges", f"-{_MOST_PARTS}", f"{landing.before}..{landing.after}")


def _is_copy(project: Project, commit: Commit, source: Commit) -> bool:
    if landings.is_among(source.sha, landings.picked_from(commit.message)):
        return True
    return identity(commit) == identity(source) and _paths(project, commit) == _paths(project, source)


def _paths(project: Project, commit: Commit) -> list[str]:
    return [
        change.path for parent in commit.parents[:1] for change in project.git.changes(parent, commit.sha)
    ]


def _is_whole_copy(project: Project, commit: Commit, landing: Landing, is_ours: OwnName) -> bool:
    if all(_is_copy(project, commit, source) for source in landing.commits):
        return True
    if landing.number is None or len(landing.commits) > 1:
        return False
    numbers = landings.pull_number(commit.message, is_ours), landings.resolved_number(commit.message, is_ours)
    is_retitled = landings.title_of(commit.message).endswith(landing.subject)
    return landing.number in numbers or (is_retitled and landing.subject.endswith(f"(#{landing.number})"))


def reverts_in(project: Project, *revisions: str) -> list[Commit]:
    """The commits that speak of a revert, newest first."""
    return project.git.log(*_REVERTS, *revisions)


def reverted_by(project: Project, landing: Landing, tip: str, ranges: Ranges | None = None) -> Commit | None:
    """The commit that undid it, if that still stands at `tip`, which must hold `landing.after`."""
    if landing.after == tip:
        return None
    ranges = ranges or Ranges(project.git)
    reverts = _Reverts(project, OwnName(project), ranges, tip)
    return reverts.of(landing, ranges.search(_REVERTS, tip, landing.after)) or _undone_silently(
        project, landing, tip
    )


def reverts_between(project: Project, since: str | None, tip: str) -> dict[str, str]:
    """Each commit that stands undone at `tip` by a commit after `since`, with that revert. Both are SHAs.

    The undone commit may be older than `since`.
    """
    undone = undone_between(project, since, tip, _LOOK_BACK)
    return standing(undone, undone)


def undone_between(project: Project, since: str | None, tip: str, look_back: int = 0) -> dict[str, set[str]]:
    """Each revert after `since`, newest first, with the commits that it undoes. It may be undone itself."""
    git = project.git
    revisions = [[tip, f"^{since}"] if since else [tip]]
    if since and look_back:
        revisions.append([f"-{look_back}", since])
    within, *before = (git.log("--topo-order", *each) for each in revisions)
    undone = find_undone(git, [patch for each in revisions for patch in read_patches(git, *each)])
    for revert, targets in _claims(project, [*within, *chain(*before)]):
        undone.setdefault(revert, set()).update(targets)
    return {commit.sha: undone[commit.sha] for commit in within if undone.get(commit.sha)}


def is_undoing(project: Project, landing: Landing) -> bool:
    """Whether a landing takes a change back, and is not itself the revert of a revert."""
    message = landing.commits[-1].message
    if landings.is_revert(message) or not landing.commits[0].parents:
        return landings.takes_back(message)
    git = project.git
    own = Patch(landing.after, landing.before, landing.subject, git.changes(landing.before, landing.after))
    paths = [change.path for change in own.changes[:MOST_PATHS]]
    earlier = read_patches(git, "--first-parent", f"-{_MOST_EARLIER}", landing.before, paths=paths)
    undone, sha, layers = find_undone(git, [own, *earlier]), own.sha, 0
    for patch in earlier:
        if patch.sha in undone.get(sha, ()):
            sha, layers = patch.sha, layers + 1
    return bool(layers % 2)


def _claims(project: Project, commits: Sequence[Commit]) -> Iterator[tuple[str, set[str]]]:
    """Yields each commit that says it is a revert, with those that it names. `commits` are newest first."""
    is_ours = OwnName(project)
    latest: dict[str | int, Commit] = {}  # by subject, by PR, and by its own or its original's short SHA
    for commit in reversed(commits):
        message = commit.message
        shas = landings.reverted_commits(message)
        named = [latest[key] for sha in shas if (key := sha[:7]) in latest]
        named += [latest[number] for number in landings.reverted_pulls(message, is_ours) if number in latest]
        older = set(filter(None, (project.git.resolve(sha) for sha in shas if sha[:7] not in latest)))
        if not named:
            named = [latest[subject] for subject in landings.reverted_subjects(message) if subject in latest]
        meant = {each.sha for each in named if not landings.reverts_and_reapplies(message, each.subject)}
        if meant or older:
            yield commit.sha, meant | older
        keys = [
            *landings.subjects_of(message),
            *(sha[:7] for sha in (commit.sha, *landings.picked_from(message))),
        ]
        latest.update(dict.fromkeys(keys, commit))
        if number := landings.pull_number(message, is_ours):
            latest[number] = commit


@frozen
class _Reverts:
    project: Project
    is_ours: OwnName
    ranges: Ranges
    tip: str

    def of(self, landing: Landing, later: Sequence[Commit]) -> Commit | None:
        """Finds a landing's revert: among `later` (newest first) by its words, or else by its effect.

        Of several that stand, the first made.
        """
        unreverted = list(landing.commits)
        for at in reversed(range(len(later))):
            commit = later[at]
            is_whole = self._undoes_whole(commit, landing)
            undone = [part for part in unreverted if is_whole or self._undoes(commit, part)]
            if undone and self.of(self._as_landing(commit, landing.branch), later[:at]) is None:
                unreverted = [part for part in unreverted if part not in undone]
                if not unreverted:
                    return commit
        return self._by_effect(landing)

    def _by_effect(self, landing: Landing) -> Commit | None:
        git = self.project.git
        own = Patch(landing.after, landing.before, changes=git.changes(landing.before, landing.after))
        if landing.after == self.tip or _has_untouched_file(self.project, own.changes, self.tip):
            return None
        patches = [*self.ranges.patches_after(own, self.tip), own]
        undone = self.project.once(
            ("undone", own.parent, *(patch.sha for patch in patches)),
            lambda: find_undone(git, patches, among=[own.sha]),
        )
        for patch in reversed(patches):
            if own.sha in undone.get(patch.sha, ()):
                commit, since = git.commit(patch.sha), self.ranges.search(_REVERTS, self.tip, patch.sha)
                if self.of(self._as_landing(commit, landing.branch), since) is None:
                    return commit
        return None

    def _as_landing(self, commit: Commit, branch: str) -> Landing:
        number = landings.pull_number(commit.message, self.is_ours)
        return Landing(branch, (commit,), next(iter(commit.parents), commit.sha), number)

    def _undoes_whole(self, commit: Commit, landing: Landing) -> bool:
        numbers = {landing.number, landing.original and landing.original.number}
        if numbers.intersection(landings.reverted_pulls(commit.message, self.is_ours)):
            return True
        quoted = landings.reverted_subjects(commit.message)
        is_rebase = len(landing.commits) > 1 and landing.pull is not None
        return is_rebase and landing.subject in quoted

    def _undoes(self, commit: Commit, target: Commit) -> bool:
        if landings.reverts_and_reapplies(commit.message, target.subject):
            return False
        named = landings.reverted_commits(commit.message)
        if any(landings.is_among(sha, named) for sha in (target.sha, *landings.picked_from(target.message))):
            return True
        quoted = landings.subjects_of(target.message).intersection(landings.reverted_subjects(commit.message))
        return any(not self._means_another(commit, target, subject, named) for subject in quoted)

    def _means_another(self, commit: Commit, target: Commit, subject: str, named: Sequence[str]) -> bool:
        """Whether a revert that quotes this subject means another commit.

        Subjects repeat. A quoted one is the commit that the revert names, or else the last before it.
        """
        git = self.project.git
        for sha in filter(None, map(git.resolve, named)):
            if subject in landings.subjects_of(git.commit(sha).message) and git.is_ancestor(sha, commit.sha):
                return sha not in target.parents[1:]
        between = git.log("--fixed-strings", f"--grep={subject}", f"{target.sha}..{commit.sha}")
        return any(subject in landings.subjects_of(other.message) for other in between)


def _has_untouched_file(project: Project, changes: Sequence[FileChange], tip: str) -> bool:
    """Whether one of the files is at `tip` just as the changes left it."""
    now = project.git.entries(tip, [change.path for change in changes[:MOST_PATHS]])
    return any(change.new and now.get(change.path) == change.new for change in changes)


def _undone_silently(project: Project, landing: Landing, tip: str) -> Commit | None:
    """Finds the commit since which undoing the landing changes nothing, whatever the messages say."""
    changes = project.git.changes(landing.before, landing.after)[:MOST_PATHS]
    paths = [change.path for change in changes]
    if not changes or _has_untouched_file(project, changes, tip):
        return None

    def is_undone(commit: Commit) -> bool:
        undo = project.git.merge(landing.after, commit.sha, landing.before)
        return _has_pins_back(project, landing, commit) if undo.conflicts else undo.tree == commit.tree

    if not is_undone(last := project.git.commit(tip)):
        return None
    touching = [*reversed(project.git.log("--first-parent", f"{landing.after}..{tip}", paths=paths)), last]
    return touching[bisect_left(touching, True, key=is_undone)]


def _has_pins_back(project: Project, landing: Landing, commit: Commit) -> bool:
    """Whether the change is gone at a commit, judged by its pins.

    Git conflicts where a neighbouring pin has changed, even if the change itself is gone.
    """
    is_tag = project.git.branch(landing.branch) is None
    declared = (project.config_at(commit.sha) if is_tag else project.config_on(landing.branch)).dependencies
    moved = pin_changes(project, landing.before, landing.after, declared, ask_upstream=False)
    if not moved:
        return False
    involved = {change.name: declared[change.name] for change in moved}
    still = pin_changes(project, landing.before, commit.sha, involved, ask_upstream=False)
    if {change.title for change in still} & {change.title for change in moved}:
        return False
    rest = without_pin_changes(project, landing.after, moved)
    undo = project.git.merge(rest, commit.sha, landing.before) if rest else None
    return undo is not None and not undo.conflicts and undo.tree == commit.tree
