"""What GitHub does when refs move: push events, CI, and the effects on pull requests and issues."""

import os
import re
from pathlib import Path

from tests.standin import shapes
from tests.standin.accounts import ACTIONS_LOGIN

NO_COMMIT = "0" * 40
_MOST_TAGS = 3
_CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w.-]+/[\w.-]+)?#(\d+)\b", re.I)


def react(repo, by: str) -> None:
    before, after = repo.seen_refs, _read_refs(repo.git_dir)
    repo.seen_refs = after
    moved = sorted(ref for ref in before.keys() | after.keys() if before.get(ref) != after.get(ref))
    tags = [ref for ref in moved if ref.startswith("refs/tags/")]
    for ref in moved:
        old, new = before.get(ref), after.get(ref)
        if ref not in tags:
            _branch_moved(repo, ref, old, new, by)
        elif len(tags) <= _MOST_TAGS:
            if new and by != ACTIONS_LOGIN:
                repo.ci_tags.append((ref.removeprefix("refs/tags/"), new))
            _announce(repo, ref, old, new, by, [], forced=bool(old and new))


def close_mentioned(repo, text: str, by: str, commit: str | None) -> None:
    """`Fixes #N` closes an issue or PR once it reaches the default branch."""
    for name, number in _CLOSING.findall(text):
        target = repo.github.repos.get(name.lower()) if name else repo
        if target and (thread := target.thread(int(number))):
            thread.close(by, commit=commit)


def _branch_moved(repo, ref: str, old: str | None, new: str | None, by: str) -> None:
    branch = ref.removeprefix("refs/heads/")
    heads = [
        pull for pull in (repo.parent or repo).open_pulls if (pull.head_repo, pull.branch) == (repo, branch)
    ]
    entry = {"ref": ref, "old": old, "new": new, "by": by, "at": repo.now(), "id": len(repo.activity) + 1}
    repo.activity.append(entry)
    if not (repo.webhooks or repo.threads or heads):
        return
    commits = _new_commits(repo, branch, old, new) if new else []
    forced = bool(old and new) and not any(old in commit["parents"] for commit in commits)
    entry["forced"] = forced
    _announce(repo, ref, old, new, by, commits, forced)
    for pull in heads:
        pull.head_moved(new, by, forced)
    arrived = {commit["id"] for commit in commits}
    for pull in repo.open_pulls:
        if pull.base == branch and not new:
            pull.close(by)
        elif pull.base == branch and pull.head in arrived:
            pull.mark_merged(new, by)
    if branch == repo.default_branch:
        for commit in commits:
            close_mentioned(repo, commit["message"], by, commit["id"])


def _new_commits(repo, branch: str, old: str | None, new: str) -> list[dict]:
    known = old or (branch != repo.default_branch and repo.seen_refs.get(f"refs/heads/{repo.default_branch}"))
    span = f"{known}..{new}" if known else new
    log = repo.git("log", "-z", "-250", "--reverse", "--format=%H%n%T%n%P%n%an%n%ae%n%aI%n%B", span, "--")
    commits = []
    for entry in log.split("\0")[:-1]:
        sha, tree, parents, name, email, date, message = entry.split("\n", 6)
        person = {"name": name, "email": email}
        commits.append(
            {"id": sha, "tree_id": tree, "parents": parents.split(), "message": message.rstrip()}
            | {"author": person, "committer": person, "timestamp": date}
            | {"distinct": True, "url": f"{repo.url}/commit/{sha}"}
        )
    return commits


def _announce(repo, ref, old, new, by: str, commits: list[dict], forced: bool) -> None:
    if not repo.webhooks:
        return
    listed = [{key: value for key, value in commit.items() if key != "parents"} for commit in commits]
    repo.github.emit(
        repo,
        "push",
        by,
        ref=ref,
        before=old or NO_COMMIT,
        after=new or NO_COMMIT,
        created=not old,
        deleted=not new,
        forced=forced,
        base_ref=None,
        compare=f"{repo.url}/compare/{old}...{new}",
        commits=listed,
        head_commit=listed[-1] if listed else None,
        pusher={"name": by, "email": None},
        repository=shapes.repository(repo) | {"created_at": int(repo.created_at.timestamp())},
    )


def _read_refs(git_dir: Path) -> dict[str, str]:
    """Branches and tags, straight from disk: this runs after every change, and a process is slow."""
    refs = {}
    if (packed := git_dir / "packed-refs").exists():
        found = re.findall(r"^(\w{40}) (refs/(?:heads|tags)/.*)$", packed.read_text(), re.M)
        refs = {ref: sha for sha, ref in found}
    for kind in ("heads", "tags"):
        for folder, _, names in os.walk(git_dir / "refs" / kind):
            for file in (Path(folder, name) for name in names if not name.endswith(".lock")):
                refs[file.relative_to(git_dir).as_posix()] = file.read_text().strip()
    return refs
