"""The notes for 1,000 commits on a local clone, as a whole process."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import projects
from benchmarks.measure import RELBOT, ROUNDS, Row, whole_process
from tests.standin import GitRepo

_MOST_SECONDS = 5


def run(folder: Path) -> Iterator[Row]:
    clone = GitRepo(folder / "project.git")
    projects.copy(projects.project(projects.TENTH), clone)
    clone.tag("v1.0.0", clone.sha("main~1000"))
    command = [RELBOT, "release", "notes", "1.1.0", "--repo", str(clone.path)]
    seconds = median(
        whole_process(command, {"RELBOT_DATA_DIR": str(folder / f"data-{number}")})[0]
        for number in range(ROUNDS)
    )
    yield Row(
        "Notes for 1,000 commits", f"{seconds:.2f} s", "", f"{_MOST_SECONDS} s", seconds <= _MOST_SECONDS
    )
