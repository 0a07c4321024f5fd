"""A clone on disk as a forge: a branch of the bot's stands for its open PR."""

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
        if landed and self._clone.is_ancestor(head, landed):
            return None
        commit = self._clone.commit(head)
        body = commit.message.partition("\n")[2].strip()
        return PullRequest(0, commit.subject, body, None, self.account().login, branch, head, base)
