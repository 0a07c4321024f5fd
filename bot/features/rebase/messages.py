"""What `rebase` says."""

import shlex
from collections.abc import Sequence
from typing import Protocol

from bot.core.markdown import block, bullets, code, codes, count, paragraphs, plain
from bot.forge.records import PullRequest


class DescribedCommit(Protocol):
    @property
    def sha(self) -> str: ...

    @property
    def parents(self) -> tuple[str, ...]: ...

    @property
    def subject(self) -> str: ...


def rebased(
    pull: PullRequest,
    old: str,
    onto: str,
    author: str | None,
    dropped: Sequence[DescribedCommit],
    faithful: bool,
) -> str:
    opening = f"@{author}, before" if author else "Before"
    return paragraphs(
        f"Rebased {code(pull.branch)} onto {code(onto)}: {code(old[:7])} is now {code(pull.head[:7])}.",
        _dropped(dropped, onto),
        None
        if faithful
        else f"{code(onto)} has commits that {code(pull.base)} lacks. They are now part of this PR, "
        "so it needs a new approval.",
        f"{opening} you add to the branch, update your copy:",
        block(f"git checkout {shlex.quote(pull.branch)}\ngit pull --rebase", "sh"),
    )


def planned(pull: PullRequest, onto: str, tip: str, kept: int, dropped: Sequence[DescribedCommit]) -> str:
    return paragraphs(
        f"Dry run: I would replay {count(kept, 'commit')} onto {code(onto)} at {code(tip[:7])}, "
        f"and force-push {code(pull.branch)}. Nothing conflicts.",
        _dropped(dropped, onto),
    )


def _dropped(commits: Sequence[DescribedCommit], onto: str) -> str | None:
    lines = [
        f"{_named(commit)}: {'a merge commit' if len(commit.parents) > 1 else f'already in {code(onto)}'}"
        for commit in commits
    ]
    return f"Left out:\n{bullets(lines, 10)}" if lines else None


def _named(commit: DescribedCommit) -> str:
    return f"{code(commit.sha[:7])} ({plain(commit.subject)})"


def record(steps: Sequence[tuple[str, str, str, bool]]) -> str:
    """Words the record of a PR's rebases.

    Each step is the old head, the new one, the branch, and whether approvals carry over.
    """
    if not steps:
        return "My rebase of this PR did not go through, and its branch is as it was."
    lines = [
        f"{code(old[:7])} → {code(new[:7])}, onto {code(onto)}{'' if faithful else ' (needs a new approval)'}"
        for old, new, onto, faithful in steps
    ]
    return f"My rebases of this PR. For merging, an approval carries over them.\n{bullets(lines)}"


def up_to_date(pull: PullRequest, onto: str, tip: str) -> str:
    return f"{code(pull.branch)} is already up to date with {code(onto)} ({code(tip[:7])})."


def _by_hand(pull: PullRequest, onto: str) -> str:
    base, target = (shlex.quote(f"upstream/{branch}") for branch in (pull.base, onto))
    rebase = f"git rebase {base}" if onto == pull.base else f"git rebase --onto {target} {base}"
    steps = [f"git checkout {shlex.quote(pull.branch)}", "git fetch upstream", rebase]
    return paragraphs(
        "To do it by hand, with this repository as the remote `upstream`:",
        block("\n".join([*steps, "git push --force-with-lease"]), "sh"),
    )


def conflict(
    pull: PullRequest, onto: str, commit: DescribedCommit, paths: Sequence[str], rebuild: str | None
) -> str:
    return paragraphs(
        f"I changed nothing: {_named(commit)} conflicts with {code(onto)} in:",
        bullets(map(code, paths), 20),
        rebuild or _by_hand(pull, onto),
    )


def merges_hold_changes(pull: PullRequest, onto: str, merges: Sequence[DescribedCommit]) -> str:
    return paragraphs(
        "I changed nothing. A rebase leaves out merge commits, and here that would lose changes made in "
        f"{codes((commit.sha[:7] for commit in merges[:10]), 'or')}. Squash the branch first, "
        f"or merge {code(onto)} into it instead of rebasing {code(pull.branch)}."
    )


def fork_forbids(pull: PullRequest, onto: str) -> str:
    return paragraphs(
        f"I changed nothing: the fork does not let me push to {code(pull.branch)}. The author can tick "
        "**Allow edits by maintainers** on this PR, unless an organisation owns the fork.",
        _by_hand(pull, onto),
    )


def push_denied(pull: PullRequest, onto: str, cause: str, is_fork: bool) -> str:
    hint = " A fork must allow edits by maintainers, and belong to a person." if is_fork else ""
    return paragraphs(f"I changed nothing. {cause}{hint}", _by_hand(pull, onto))


def pushed_meanwhile(pull: PullRequest) -> str:
    return f"Someone pushed to {code(pull.branch)} while I was rebasing it, so I changed nothing. Ask again."


def never_rebased(pull: PullRequest, kind: str) -> str:
    return (
        f"I will not rebase {code(pull.branch)}: it is {kind}, and a rebase rewrites its history. "
        "Open the PR from a branch of its own instead."
    )


def in_stack(pull: PullRequest) -> str:
    return (
        f"I will not rebase {code(pull.branch)}: it is part of a stack, whose branches must move together. "
        "Rebase with the stack's own tool, such as `ghstack`."
    )


def closed(pull: PullRequest) -> str:
    return f"#{pull.number} is {'merged' if pull.merged else 'closed'}, so there is nothing to rebase."


def fork_is_gone(pull: PullRequest) -> str:
    return f"The fork that held {code(pull.branch)} has been deleted, so there is no branch to push to."


def onto_itself(branch: str) -> str:
    return f"{code(branch)} is this PR's own branch. Name the branch to put it on top of."


def unrelated(onto: str) -> str:
    return f"This PR shares no history with {code(onto)}, so it cannot be rebased onto it."


def too_many_commits(most: int) -> str:
    return (
        f"This PR has more than {most} commits of its own. Check that its base is right, or rebase by hand."
    )


def nothing_left(onto: str) -> str:
    return (
        f"I changed nothing: {code(onto)} already has all of this PR's changes, so a rebase would leave it "
        "empty. If it has landed, close it. If it was reverted, open a new PR that reverts the revert."
    )


def would_lose_signatures(pull: PullRequest) -> str:
    return (
        f"{code(pull.base)} requires signed commits, and my rebase would leave #{pull.number} with none: "
        "I can sign only as a GitHub App. Rebase it yourself, with `git rebase --gpg-sign`."
    )
