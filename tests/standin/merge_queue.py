"""Merge queues. An entry waits until a test calls `finish` or `remove`."""

from tests.standin import merges, shapes
from tests.standin.accounts import ACTIONS_LOGIN

QUEUE_LOGIN = "github-merge-queue[bot]"


class QueueRefusal(Exception):
    pass


class Entry:
    """A PR in its base's queue. `sha` is the merge group's commit, on the branch `branch`."""

    def __init__(self, pull, by: str) -> None:
        repo = pull.repo
        self.pull, self.base_sha = pull, repo.tip(pull.base)
        self.sha = merges.land(pull, "squash", None, None, None)[-1]
        self.branch = f"gh-readonly-queue/{pull.base}/pr-{pull.number}-{self.base_sha}"
        pull.queue_entry = self
        pull.record("added_to_merge_queue", by)
        pull.announce("enqueued", by)
        repo.set_ref(f"refs/heads/{self.branch}", self.sha, QUEUE_LOGIN)
        if by != ACTIONS_LOGIN:
            repo.github.emit(repo, "merge_group", by, action="checks_requested", merge_group=self._group())

    def finish(self) -> None:
        """Merges the group if its required checks have passed, and else evicts it as a timeout would."""
        pull, repo = self.pull, self.pull.repo
        required = [name for rule in repo.protections_of(pull.base) for name in rule.checks]
        if not all(repo.passed(self.sha, name) for name in required):
            self.remove("CI_TIMEOUT")
            return
        self.remove("MERGE")
        repo.git("update-ref", f"refs/heads/{pull.base}", self.sha)
        pull.landed = [self.sha]
        pull.mark_merged(self.sha, QUEUE_LOGIN)
        repo.refs_changed(QUEUE_LOGIN)

    def remove(self, reason: str = "MANUAL", by: str = QUEUE_LOGIN) -> None:
        pull = self.pull
        pull.queue_entry = None
        pull.queue_removals.append(reason)
        pull.record("removed_from_merge_queue", by)
        pull.announce("dequeued", by, reason=reason)
        pull.repo.set_ref(f"refs/heads/{self.branch}", None, QUEUE_LOGIN)

    def _group(self) -> dict:
        person = {"name": "GitHub", "email": "noreply@github.com"}
        commit = {"id": self.sha, "tree_id": self.sha, "message": self.pull.title}
        commit |= {"timestamp": shapes.time(self.pull.repo.now()), "author": person, "committer": person}
        return {
            "head_sha": self.sha,
            "head_ref": f"refs/heads/{self.branch}",
            "base_sha": self.base_sha,
            "base_ref": f"refs/heads/{self.pull.base}",
            "head_commit": commit,
        }


def enqueue(pull, by: str, head: str | None = None) -> Entry:
    if not any(rule.merge_queue for rule in pull.repo.protections_of(pull.base)):
        raise QueueRefusal("No merge queue found for the base branch")
    if pull.queue_entry:
        raise QueueRefusal("Pull request is already in the queue")
    if head not in (None, pull.head):
        raise QueueRefusal("Expected head oid does not match the current head oid")
    if not pull.open or pull.draft or not merges.trial_merge(pull):
        raise QueueRefusal("Pull request is not mergeable")
    if obstacle := pull.obstacle(queueing=True):
        raise QueueRefusal(f"Pull request {obstacle}")
    return Entry(pull, by)
