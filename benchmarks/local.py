"""The terminal command on a local clone, as a whole process."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import yaml

from benchmarks import projects
from benchmarks.measure import RELBOT, ROUNDS, Row, ratio, whole_process
from tests.standin import GitRepo

_IMPORTS = "import git, yaml, pydantic, click"


def run(folder: Path) -> Iterator[Row]:
    config = folder / "config.yaml"
    config.write_text(
        yaml.safe_dump({"dependencies": {"nccl": projects.nccl_config(str(projects.upstream()))}})
    )
    clones = {size: GitRepo(folder / f"{size.files}.git") for size in (projects.LARGE, projects.TINY)}
    for size, clone in clones.items():
        projects.copy(projects.project(size), clone)
    environment = {"RELBOT_DATA_DIR": str(folder / "data")}

    def relbot(size: projects.Size, command: str) -> tuple[float, float]:
        last_bump = str(size.commits - 2)
        words = ["nccl", projects.version(projects.PINNED + 1)] if command == "bump" else [last_bump]
        clone = clones[size]
        result = whole_process(
            [RELBOT, command, *words, "--repo", str(clone.path), "--config", str(config)], environment
        )
        (branch,) = clone.branches().keys() - {"main"}
        clone.delete_branch(branch)
        return result

    for command in ("bump", "revert"):
        first, _ = relbot(projects.LARGE, command)
        relbot(projects.TINY, command)
        rounds = [
            (
                *relbot(projects.LARGE, command),
                relbot(projects.TINY, command)[0],
                whole_process([sys.executable, "-c", _IMPORTS], {})[0],
            )
            for _ in range(ROUNDS)
        ]
        large, memory, tiny, imports = map(median, zip(*rounds, strict=True))
        yield ratio(f"Local {command}", large, imports, f"`{_IMPORTS}`", 3)
        yield ratio("The same, against 20 files", large, tiny, "on 20 files", 2)
        yield Row("Its memory", f"{memory:.0f} MB", "", "100 MB", memory <= 100)
        if command == "bump":
            yield Row("Its first run, which reads the pins' history", f"{first:.2f} s")
