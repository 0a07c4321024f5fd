"""Real merges, made without a work tree."""

from functools import lru_cache

from tests.standin.gitrepo import Date
from tests.standin.server import ApiError

_COMMITTER = "GitHub <noreply@github.com>"


def trial_merge(pull) -> str | None:
    """A merge commit that is on no branch, or None if the PR conflicts."""
    repo = pull.repo
    return _trial(repo, repo.tip(pull.base), pull.head, repo.signature(_COMMITTER, pull.created_at))


@lru_cache(maxsize=16)  # every read of a PR asks
def _trial(repo, base: str, head: str, who: str) -> str | None:
    tree = _merged_tree(repo, base, head)
    return tree and _commit(repo, tree, [base, head], who, who, f"Merge {head} into {base}")


def land(pull, how: str, title: str | None, message: str | None, date: Date) -> list[str]:
    """Write the commits that would land, oldest first. No ref moves."""
    repo, base = pull.repo, pull.repo.tip(pull.base)
    committer = repo.signature(_COMMITTER, date)
    if how == "rebase":
        return _rebase(pull, base, committer)
    squashed = (f"{pull.title} (#{pull.number})", pull.body)
    subject, body = {
        "squash": squashed,
        "push": (squashed[0], f"{pull.body}\n\nPull Request resolved: {pull.url}".strip()),
        "merge": (f"Merge pull request #{pull.number} from {pull.head_owner}/{pull.branch}", pull.title),
    }[how]
    text = f"{title or subject}\n\n{body if message is None else message}"
    parents = [base, pull.head] if how == "merge" else [base]
    tree = _clean_tree(repo, base, pull.head)
    return [_commit(repo, tree, parents, repo.signature(pull.author, date), committer, text)]


def _rebase(pull, tip: str, committer: str) -> list[str]:
    repo, landed = pull.repo, []
    span = f"{tip}..{pull.head}"
    log = repo.git(
        "log", "-z", "--reverse", "--no-merges", "--date=raw", "--format=%H%n%P%n%an <%ae> %ad%n%B", span
    )
    for entry in log.split("\0")[:-1]:
        sha, parent, author, message = entry.split("\n", 3)
        # Git 2.39 cannot be told the merge base, so the tip's tree is hung on the commit's parent.
        ours = repo.git("commit-tree", f"{tip}^{{tree}}", "-p", parent, "-m", "Scaffold")
        tip = _commit(repo, _clean_tree(repo, ours, sha), [tip], author, committer, message)
        landed.append(tip)
    return landed


def _merged_tree(repo, ours: str, theirs: str) -> str | None:
    merged = repo.run("merge-tree", "--write-tree", ours, theirs, check=False)
    return None if merged.returncode else merged.stdout.decode().split()[0]


def _clean_tree(repo, ours: str, theirs: str) -> str:
    if tree := _merged_tree(repo, ours, theirs):
        return tree
    raise ApiError(405, "Pull Request is not mergeable")


def _commit(repo, tree: str, parents: list[str], author: str, committer: str, message: str) -> str:
    head = [
        f"tree {tree}",
        *(f"parent {sha}" for sha in parents),
        f"author {author}",
        f"committer {committer}",
    ]
    text = "\n".join([*head, "", message.strip(), ""])
    return repo.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=text.encode())
