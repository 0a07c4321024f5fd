"""From a comment's webhook to its PR, on the real service."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import yaml

from benchmarks import projects
from benchmarks.measure import ROUNDS, Row, git, megabytes_on_disk, ratio, timed, wait_for
from tests.jobs.samples import open_queue
from tests.live import LiveService
from tests.standin import GitHub, Repo

_PINS = (".ci/pins/nccl.txt", "requirements.txt")


@dataclass
class Bumper:
    github: GitHub
    data: Path
    versions: Iterator[int]
    requests: int = 0
    counted: int = 0  # all but the 304s

    def bump(self, repo: Repo) -> float:
        """Seconds until GitHub is asked to open the PR. Each bump is to a version not seen before."""
        opened: list[float] = []
        self.github.after("POST .*/pulls$", lambda _: opened.append(time.perf_counter()))
        self.github.clear_logs()
        issue = repo.thread(1)
        answered, started = len(issue.replies), time.perf_counter()
        issue.comment("alice", f"@bot bump nccl {projects.version(next(self.versions))}")
        wait_for(lambda: len(issue.replies) > answered)
        self.settle()
        self.requests, self.counted = len(self.github.requests), len(self.github.counted)
        with quietly(repo):
            repo.open_pulls[0].close()
            repo.delete_branch("relbot/bump-nccl")
            repo.commit({"NEWS": f"{started}\n"}, "Move on")  # so that the next fetch has work to do
        return opened[0] - started

    def settle(self) -> None:
        """Waits for the jobs that the bump's own webhooks cause."""
        queue = open_queue(self.data)
        for _ in range(3):
            time.sleep(0.5)
            wait_for(lambda: not any(queue.backlog().counts[state] for state in ("queued", "running")))
        queue.close()


@contextmanager
def quietly(repo: Repo) -> Iterator[None]:
    repo.webhooks = False
    yield
    repo.webhooks = True


def bare_git(mirror: Path, repo: Repo, number: int) -> None:
    """The same fetch, commit and push, with no look-up, check or API call."""
    git(mirror, "fetch", "-q", "--no-tags", "origin", "+refs/heads/main:refs/heads/main")
    edited = {}
    for path in _PINS:
        text = git(mirror, "cat-file", "blob", f"main:{path}") + f"\n# {number}\n"
        edited[path] = f"100644 blob {git(mirror, 'hash-object', '-w', '--stdin', stdin=text.encode())}"
    edited["third_party/nccl"] = f"160000 commit {number + 1:040x}"
    for folder in (".ci/pins", ".ci", "third_party", ""):
        rows = (row.split("\t") for row in git(mirror, "ls-tree", f"main:{folder}").splitlines())
        listing = "".join(
            f"{edited.get(f'{folder}/{name}'.lstrip('/'), entry)}\t{name}\n" for entry, name in rows
        )
        edited[folder] = f"040000 tree {git(mirror, 'mktree', '--missing', stdin=listing.encode())}"
    commit = git(mirror, "commit-tree", edited[""].split()[-1], "-p", "main", "-m", "Bump")
    url = repo.clone_url.replace("://", f"://x-access-token:{repo.github.token}@")
    with quietly(repo):
        git(mirror, "push", "-q", url, f"+{commit}:refs/heads/baseline")


def run(folder: Path) -> Iterator[Row]:
    with GitHub(folder / "github", validate=False) as github:
        nccl = projects.host(github, "NVIDIA/nccl", projects.upstream())
        large = projects.host(github, "acme/large", projects.project(projects.LARGE))
        tenth = projects.host(github, "acme/tenth", projects.project(projects.TENTH))
        config = {
            "repositories": [large.name, tenth.name],
            "dependencies": {"nccl": projects.nccl_config(nccl.clone_url)},
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        bumper = Bumper(github, folder / "data", count(projects.PINNED + 1))
        with LiveService(github, {}, folder):
            bumper.bump(tenth)
            yield from _cold(bumper, large, folder)
            yield from _warm(bumper, large, tenth, folder)
        with LiveService(github, {"RELBOT_PACING": "on"}, folder):
            paced = median([bumper.bump(large) for _ in range(4)][1:])
            yield Row("Warm service, webhook to PR opened, with writes paced", f"{paced:.2f} s")


def _cold(bumper: Bumper, repo: Repo, folder: Path) -> Iterator[Row]:
    firsts, clones = [], []
    for _ in range(3):
        for cache in (bumper.data / "mirrors", bumper.data / "history", folder / "checkout"):
            shutil.rmtree(cache, ignore_errors=True)
        firsts.append(bumper.bump(repo))
        clones.append(timed(lambda: git(folder, "clone", "-q", repo.clone_url, "checkout")))
    yield ratio("First bump on a new mirror", median(firsts), median(clones), "`git clone`", 0.5)
    ours, theirs = megabytes_on_disk(bumper.data / "mirrors"), megabytes_on_disk(folder / "checkout")
    yield Row(
        "Its disk", f"{ours:.0f} MB ({ours / theirs:.2f}×)", f"{theirs:.0f} MB", "0.1×", ours <= theirs / 10
    )


def _warm(bumper: Bumper, large: Repo, tenth: Repo, folder: Path) -> Iterator[Row]:
    git(folder, "clone", "-q", "--bare", "--filter=blob:none", large.clone_url, "baseline.git")
    bare_git(folder / "baseline.git", large, 0)
    bumper.bump(tenth)
    rounds = [
        (
            bumper.bump(tenth),
            bumper.bump(large),
            timed(partial(bare_git, folder / "baseline.git", large, number)),
        )
        for number in range(1, ROUNDS + 1)
    ]
    on_tenth, on_large, baseline = map(median, zip(*rounds, strict=True))
    yield ratio("Warm service, webhook to PR opened", on_large, baseline, "bare git", 4.6)
    yield ratio("The same, against a tenth the size", on_large, on_tenth, "on the tenth", 1.5)
    yield Row(
        "API requests that count for one bump, with the webhooks it causes",
        str(bumper.counted),
        f"{bumper.requests} with the 304s",
        "12",
        bumper.counted <= 12,
    )
