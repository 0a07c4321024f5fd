"""An upstream with a bug in it, and CI that finds it."""

from tests.standin import GitRepo

CHECK = "linux-h100"


def upstream(folder, releases=6):
    """Tags 1.0, 1.1 and so on. Returns the source to configure."""
    repo = GitRepo(folder / "upstream")
    for minor in range(releases):
        repo.tag(f"v1.{minor}", repo.commit({"lib.c": f"{minor}\n"}, f"Release 1.{minor}"))
    return {"git": str(repo.path)}


def probe_pull(repo):
    return next((pull for pull in repo.open_pulls if pull.branch.startswith("relbot/bisect-")), None)


def broken_from(version, path="VERSION"):
    return lambda repo, sha: {CHECK: "failure" if repo.read(path, sha).strip() >= version else "success"}


def run_ci(repo, settle, conclusions, most=40):
    """Reports on the probes' PR until it is closed. Returns the heads that were tested."""
    tested = []
    while (pull := probe_pull(repo)) and len(tested) < most:
        tested.append(pull.head)
        for name, conclusion in conclusions(repo, pull.head).items():
            repo.check(pull.head, name, conclusion, workflow="trunk", ref=f"ciflow/trunk/{pull.number}")
        settle()
    return tested


def fail(repo, pull, *names):
    for name in names or [CHECK]:
        repo.check(pull.head, name, "failure", workflow="trunk", ref=f"ciflow/trunk/{pull.number}")
