"""A worker's memory and child processes over a thousand bumps."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from benchmarks import projects
from benchmarks.measure import Row, wait_for
from tests.live import LiveService
from tests.standin import GitHub

_REPOSITORIES, _ROUNDS = 4, 250


def run(folder: Path) -> Iterator[Row]:
    with GitHub(folder / "github", validate=False) as github:
        nccl = projects.host(github, "NVIDIA/nccl", projects.upstream())
        repos = [
            projects.host(github, f"acme/r{n}", projects.project(projects.TINY)) for n in range(_REPOSITORIES)
        ]
        config = {
            "repositories": [repo.name for repo in repos],
            "dependencies": {"nccl": projects.nccl_config(nccl.clone_url)},
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        with LiveService(github, {}, folder) as service:
            worker, megabytes = service.child.pid, []
            for number in range(_ROUNDS):
                wanted = projects.version(
                    projects.PINNED + 1 + number % (projects.RELEASED - projects.PINNED)
                )
                issues = [repo.open_issue("alice", "Bump", "") for repo in repos]
                for issue in issues:
                    issue.comment("alice", f"@bot bump nccl {wanted}")
                wait_for(lambda issues=issues: all(issue.replies for issue in issues))
                assert all("✅" in issue.replies[0] for issue in issues), issues[0].replies
                github.clear_logs()
                megabytes.append(_resident_megabytes(worker))
            time.sleep(5)
            leaked = _git_children(worker)
    half, end = megabytes[_ROUNDS // 2], megabytes[-1]
    figure = f"{end:.0f} MB; {half:.0f} MB at half-way"
    yield Row("Worker memory after 1,000 bumps", figure, "", "200 MB, flat", end <= min(200, half * 1.05))
    yield Row("Git processes left", str(leaked), "", "0", not leaked)


def _resident_megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def _git_children(pid: int) -> int:
    found = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it ended meanwhile
            found += bool(re.match(rf"\d+ \(git.*\) \S {pid} ", path.read_text()))
    return found
