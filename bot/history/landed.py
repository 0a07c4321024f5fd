"""Finds what a PR or a commit put on a branch: by squash, merge commit, rebase or push."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from bot.context import Context, Project
from bot.core.errors import Invalid, Refused
from bot.core.frozen import frozen
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.forge.records import PullRequest
from bot.git import Commit
from bot.history.rules import landings

_URL = lazy_regex(r"<?https?://[^/\s]+/([\w.-]+/[\w.-]+)/(pull/\d+|commit/[0-9a-fA-F]{7,64})(?:[/?#.>]\S*)?")
_NUMBER = lazy_regex(r"(?:([\w.-]+/[\w.-]+)(?=#))?#?([0-9]{1,64})")
_SHA = lazy_regex(r"[0-9a-fA-F]{7,64}")
_REMOTE_NAME = lazy_regex(r"\s(?!file:)[^/\s]+:\S*?([\w.-]+/[\w.-]+?)(?:\.git)?/?$", re.MULTILINE)
_LONGEST_NUMBER = 15
_MOST_SINGLE_STEPS = 5
_MOST_COMMITS_IN_PULL = 250  # GitHub's own limit


@frozen
class ChangeRef:
    """A CHANGE, as typed: a PR's number or a commit's SHA."""

    number: int | None = None
    sha: str | None = None

    def __str__(self) -> str:
        return f"#{self.number}" if self.sha is None else self.sha[:12]


@frozen
class Landing:
    """What a PR or a commit put on a branch. The change is the difference between `before` and `after`."""

    branch: str
    commits: tuple[Commit, ...]  # along first parents, oldest first: several only for a rebase
    before: str  # a commit; the empty tree before a root commit
    number: int | None = None
    pull: PullRequest | None = None  # on GitHub only
    original: "Landing | None" = None  # what this one is a cherry-pick of

    @property
    def after(self) -> str:
        return self.commits[-1].sha

    @property
    def subject(self) -> str:
        """The change's subject, as a revert quotes it."""
        if self.pull and self.pull.number == self.number and len(self.commits) > 1:
            return f"{self.pull.title} (#{self.number})"
        return self.commits[-1].subject

    @property
    def ref(self) -> ChangeRef:
        return ChangeRef(self.number) if self.number else ChangeRef(sha=self.after)


class OwnName:
    """Whether an OWNER/NAME is this repository. Looks nothing up until it is asked."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def __call__(self, repo: str) -> bool:
        return not self._names or repo.lower() in self._names

    @cached_property
    def _names(self) -> set[str]:
        """The names that this repository goes by.

        A clone goes by its remotes and its configuration; failing those, by its usual trailer.
        """
        project = self._project
        if project.hosted:
            return {project.name.lower()}
        remotes = project.git.git("config", "--get-regexp", r"^remote\..*\.url$", accept=(0, 1)).text
        if known := [*_REMOTE_NAME.findall(remotes), *project.config.repositories]:
            return {name.lower() for name in known}
        recent = project.git.log("-200", project.tip(project.current_branch))
        named = Counter(filter(None, (landings.resolved_repository(commit.message) for commit in recent)))
        return {name.lower() for name, times in named.items() if times == max(named.values())}


def parse_change(ctx: Context, typed: str | None, base: str | None = None) -> ChangeRef:
    """`#N`, `N`, a URL or a SHA. With nothing typed, the PR that the comment is on.

    Bare digits that may be a short SHA are tried as both. `base` is one more branch to look on.
    """
    change, text = parse_as_written(ctx, typed), (typed or "").strip().rstrip(".,")
    if change.number is None or not _SHA.fullmatch(text) or not (sha := _commit_named(ctx, text, base)):
        return change
    if not text.startswith("0") and _is_pull(ctx, change.number, base):
        raise Invalid(
            f"{code(text)} is both a pull request and a commit. "
            f"Write {code(change)} for the pull request, or {code(sha)} for the commit."
        )
    return ChangeRef(sha=text)


def _commit_named(project: Project, prefix: str, base: str | None) -> str | None:
    """A mirror has a branch's commits only once it has looked at the branch."""
    for branch in [*_likely_branches(project, None), *filter(None, [base])]:
        project.tip(branch)
    sha = project.git.resolve(prefix)
    return sha if sha and sha.startswith(prefix) else None


def _is_pull(project: Project, number: int, base: str | None) -> bool:
    if pull_of(project, number) or (not project.hosted and project.git.resolve(f"refs/pull/{number}/head")):
        return True
    branches = [*_likely_branches(project, None), *filter(None, [base])]
    return any(_of_number(project, number, branch, None, ()) for branch in branches)


def parse_as_written(ctx: Context, typed: str | None) -> ChangeRef:
    """Reads a CHANGE by its shape alone, so that digits are a PR's number."""
    if typed is None:
        if ctx.request.pull_number is None:
            raise Invalid("Name a change: `#N`, a pull request's URL or a commit's SHA.")
        return ChangeRef(ctx.request.pull_number)
    repo, text = None, typed.strip().rstrip(".,")
    if url := _URL.fullmatch(text):
        kind, _, text = url[2].partition("/")
        repo, is_number = url[1], kind == "pull"
    elif numbered := _NUMBER.fullmatch(text):
        repo, text, is_number = numbered[1], numbered[2], True
    else:
        is_number = False
    if repo and not OwnName(ctx)(repo):
        raise Invalid(f"{code(typed)} belongs to {code(repo)}, not to this repository. Ask there.")
    if is_number and len(text) <= _LONGEST_NUMBER and int(text):
        return ChangeRef(int(text))
    if _SHA.fullmatch(text) and not (is_number and "#" in typed):
        return ChangeRef(sha=text.lower())
    raise Invalid(f"{code(typed)} is not a change. Give `#N`, a pull request's URL or a commit's SHA.")


def is_change(typed: str) -> bool:
    """Whether it has the shape of a CHANGE rather than of a name."""
    text = typed.strip().rstrip(".,")
    return bool(_NUMBER.fullmatch(text) or _SHA.fullmatch(text) or text.startswith("#") or "://" in text)


def release_branches(project: Project) -> dict[str, str]:
    """The release branches' tips by name, newest first."""
    release = project.config.release
    tips = project.git.branches(release.branch.partition("{")[0])
    ordered = sorted(((key, name) for name in tips if (key := release.numbers_of(name))), reverse=True)
    return {name: tips[name] for _, name in ordered}


def find_landing(project: Project, change: ChangeRef, branch: str | None = None) -> Landing | None:
    """Finds a change's latest landing, reverted or not: on `branch`, or by default wherever it landed.

    Raises Invalid for a PR that GitHub does not have, and Refused where a shallow clone cannot tell.
    """
    pull = pull_of(project, change.number)
    searched: list[str] = []
    for name in [branch] if branch else _likely_branches(project, pull):
        if change.number:
            landing = _of_number(project, change.number, name, pull, searched)
        else:
            landing = _of_sha(project, str(change.sha), name)
        if landing:
            return landing
        searched.append(project.tip(name))
    if project.git.is_shallow():
        raise too_shallow(f"to find {change}")
    if change.number:
        project.known_pull(change.number)  # raises if there is no such PR
    return None


def pull_of(project: Project, number: int | None) -> PullRequest | None:
    """The PR of this number, or None: history may name a PR that GitHub does not have."""
    with suppress(Invalid):
        return project.known_pull(number) if number else None
    return None


def too_shallow(purpose: str) -> Refused:
    return Refused(
        f"This clone is shallow, and lacks the history {purpose}. "
        "Run `git fetch --unshallow`, then try again."
    )


def _likely_branches(project: Project, pull: PullRequest | None) -> Iterator[str]:
    if pull:  # a stacked PR's base is not where it lands
        first = [pull.base] if project.is_release_branch(pull.base) else []
        names = [*first, project.default_branch, pull.base]
    else:
        names = [project.current_branch, project.default_branch]
    yield from (name for name in dict.fromkeys(names) if project.git.branch(name))
    if pull is None:
        yield from (name for name in release_branches(project) if name not in names)


def landing_of(project: Project, branch: str, commits: Sequence[Commit], number: int | None) -> Landing:
    """Makes a landing of commits that follow one another, oldest first."""
    first = commits[0]
    if not first.parents and project.git.is_shallow() and "\nparent " in _header(project, first.sha):
        raise too_shallow(f"before {first.sha[:12]}")
    before = first.parents[0] if first.parents else project.git.empty_tree()
    return Landing(branch, tuple(commits), before, number)


def _header(project: Project, sha: str) -> str:
    return project.git.git("cat-file", "commit", sha).text.partition("\n\n")[0]


def _of_sha(project: Project, typed: str, branch: str) -> Landing | None:
    tip = project.tip(branch)
    sha = project.git.resolve(typed)
    if sha is None or not sha.startswith(typed) or not project.git.is_ancestor(sha, tip):
        return None
    commit = project.git.commit(sha)
    number = _number_of(project, commit, OwnName(project))
    landing = landing_of(project, branch, [commit], number)
    if not project.hosted:
        return landing
    if number:
        return replace(landing, pull=pull_of(project, number))
    for pull in project.pulls_with_commit(sha):
        if pull.merge_commit == sha and len(_merged_commits(project, pull, commit)) == 1:
            return replace(landing, number=pull.number, pull=pull)
    return landing


def _of_number(
    project: Project, number: int, branch: str, pull: PullRequest | None, searched: Sequence[str]
) -> Landing | None:
    tip, is_ours = project.tip(branch), OwnName(project)
    merged = project.git.resolve(pull.merge_commit) if pull and pull.merge_commit else None
    if merged and not project.git.is_ancestor(merged, tip):
        merged = None
    mentions = _mentions(project, number, tip, *(f"^{sha}" for sha in [merged, *searched] if sha))
    if last := next((commit for commit in mentions if _number_of(project, commit, is_ours) == number), None):
        commits = [last]
        while len(last.parents) == 1:
            last = project.git.commit(last.parents[0])
            if _number_of(project, last, is_ours) != number:
                break
            commits.insert(0, last)
    elif pull and merged:
        commits = _merged_commits(project, pull, project.git.commit(merged))
    else:
        commits = [] if project.hosted else _rebased_from_fetched_head(project, number, tip)
    return replace(landing_of(project, branch, commits, number), pull=pull) if commits else None


def _mentions(project: Project, number: int, *revisions: str) -> Iterator[Commit]:
    """Yields the commits that mention a PR's number.

    One at a time at first, since git stops walking only once it has all that it was asked for.
    """
    search = ("--extended-regexp", *(f"--grep={each}" for each in landings.mention_patterns(number)))
    for skipped in range(_MOST_SINGLE_STEPS):
        found = project.git.log(*search, f"--skip={skipped}", "-1", *revisions)
        if not found:
            return
        yield found[0]
    yield from project.git.log(*search, f"--skip={_MOST_SINGLE_STEPS}", *revisions)


def _number_of(project: Project, commit: Commit, is_ours: OwnName) -> int | None:
    """The PR that landed as this commit.

    A revert made by hand may end in the number of the very PR that it undoes.
    """
    number = landings.pull_number(commit.message, is_ours)
    if number is None or not landings.is_revert(commit.message):
        return number
    return None if number in claimed_reverts(project, commit, is_ours) else number


def claimed_reverts(project: Project, commit: Commit, is_ours: OwnName) -> set[int]:
    """The PRs that a commit says it reverts."""
    undone = filter(None, map(project.git.resolve, landings.reverted_commits(commit.message)))
    numbers = (landings.pull_number(project.git.commit(sha).message, is_ours) for sha in undone)
    return {*filter(None, numbers), *landings.reverted_numbers(commit.message, is_ours)}


def _merged_commits(project: Project, pull: PullRequest, last: Commit) -> list[Commit]:
    """The commits that a PR's merge put on the branch.

    GitHub names only the last commit of a rebase merge.
    """
    if len(last.parents) != 1 or last.subject.endswith(f"(#{pull.number})"):
        return [last]
    if last.sha == pull.head:  # fast-forwarded, so only GitHub knows where the PR began
        commits = [last]
        for commit in project.git.log("--first-parent", f"-{_MOST_COMMITS_IN_PULL}", last.parents[0]):
            if all(other.number != pull.number for other in project.pulls_with_commit(commit.sha)):
                break
            commits.insert(0, commit)
        return commits
    head = project.pull_head(pull.number)
    return (_copies(project, last.sha, project.git.log(head, f"^{last.sha}")) if head else []) or [last]


def _rebased_from_fetched_head(project: Project, number: int, tip: str) -> list[Commit]:
    """Finds a rebase-merged PR's commits in a clone.

    A rebase merge leaves no number in history, but a clone may have fetched the PR's own ref.
    """
    head = project.git.resolve(f"refs/pull/{number}/head")
    proposed = project.git.log("--no-merges", head, f"^{tip}") if head else []
    if not proposed:
        return []
    later = project.git.log("--fixed-strings", f"--grep={proposed[0].subject}", tip, f"^{head}")
    last = next((commit for commit in later if identity(commit) == identity(proposed[0])), None)
    return _copies(project, last.sha, proposed) if last else []


def _copies(project: Project, last: str, proposed: Sequence[Commit]) -> list[Commit]:
    """The run of commits, ending at `last`, that a rebase made of the proposed ones."""
    unmatched = Counter(map(identity, proposed))
    commits: list[Commit] = []
    for commit in project.git.log("--first-parent", f"-{len(proposed)}", last):
        if not unmatched[identity(commit)]:
            break
        unmatched[identity(commit)] -= 1
        commits.insert(0, commit)
    return commits


def identity(commit: Commit) -> tuple[object, ...]:
    """What a rebase or a cherry-pick keeps."""
    return commit.subject, commit.author, commit.authored
