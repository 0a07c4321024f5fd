"""A clone on disk as a forge: a branch of the bot's stands for its open PR."""

from bot.core.branch_names import BranchKind, kind_of
from bot.forge.records import Account, PullRequest, RepoInfo
from bot.git import Clone


class LocalForge:
    def __init__(self, clone: Clone) -> None:
        self._clone = clone

    def account(self) -> Account:
        return Account("relbot", "relbot@localhost")

    def info(self) -> RepoInfo:
        path = str(self._clone.work_tree or self._clone.git_dir)
        return RepoInfo(path, self._clone.default_branch, url=path, clone_url=path)

    def open_pull_from(self, branch: str) -> PullRequest | None:
        head = self._clone.branch(branch)
        if head is None:
            return None
        named_base = branch.partition("--")[2]
        base = named_base if named_base and self._clone.branch(named_base) else self._clone.default_branch
        landed = self._clone.branch(base)
        if landed and self._has_landed(branch, head, landed):
            return None
        commit = self._clone.commit(head)
        body = commit.message.partition("\n")[2].strip()
        return PullRequest(0, commit.subject, body, None, self.account().login, branch, head, base)

    def _has_landed(self, branch: str, head: str, base: str) -> bool:
        """Whether the branch has been merged, squashed or picked.

        A squashed bump stays open, for the next check to move on or delete.
        """
        clone = self._clone
        fork_point = clone.merge_base(base, head)
        if fork_point in (head, base, None) or kind_of(branch) is BranchKind.BUMP:
            return fork_point == head
        merge = clone.merge(str(fork_point), base, head)
        if not merge.conflicts and merge.tree == clone.commit(base).tree:
            return True
        return not clone.log("--cherry-pick", "--right-only", f"{base}...{head}")
