"""The CPU time of single commands, as a scheduled job or a person runs them."""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

import yaml

from benchmarks import projects
from benchmarks.comparing import Side, compare, medians
from benchmarks.measure import Row, ratio
from tests.index import PackageIndex
from tests.standin import GitHub, GitRepo, Repo


def _config(path: Path, dependencies: dict[str, object], **keys: object) -> list[str | Path]:
    """Writes a configuration, and returns the option that names it."""
    path.write_text(yaml.safe_dump({"dependencies": dependencies, **keys}))
    return ["--config", path]


def start_up(folder: Path, sides: Sequence[Side]) -> Iterator[Row]:
    clone = GitRepo(folder / "clone.git")
    clone.commit({"VERSION": "1.0\n"}, "Start")
    config = _config(folder / "config.yaml", {"lib": {"pins": [{"file": "VERSION"}]}})
    commands = {
        "`relbot --version`": ["--version"],
        "`relbot --help`": ["--help"],
        "Local `bump --dry-run`": ["bump", "lib", "2.0", "--dry-run", "--repo", clone.path, *config],
    }
    for measure, words in commands.items():
        yield compare(f"{measure}, CPU", sides, partial(Side.cpu, words=words, environment={}), 1)


def _pinning(github: GitHub, packages: Sequence[str], folder: Path) -> list[str | Path]:
    """Hosts a repository that pins these packages at 1.59, and returns the command that checks it."""
    repo = projects.host(github, "acme/packages")
    repo.commit({"requirements.txt": "".join(f"{package}==1.59\n" for package in packages)}, "Pin")
    dependencies: dict[str, object] = {
        name: {"source": {"pypi": name}, "pins": [{"requirement": "requirements.txt", "package": name}]}
        for name in packages
    }
    return ["check", "--repo", repo.name, *_config(folder / "config.yaml", dependencies)]


def hosted_check(folder: Path, sides: Sequence[Side]) -> Iterator[Row]:
    packages = [f"package-{number}" for number in range(5)]
    with GitHub(folder / "github", validate=False) as github, PackageIndex() as index:
        for package in packages:
            index.add(package, *(f"1.{minor}" for minor in range(40, 60)))
        words = _pinning(github, packages, folder)
        environment = github.environment() | {"PIP_INDEX_URL": index.url}
        measure = "Hosted `check` that changes nothing, CPU"
        yield compare(measure, sides, lambda side: side.cpu(words, environment), 0.6)


def large_pages(folder: Path, sides: Sequence[Side]) -> Iterator[Row]:
    packages = [f"package-{number}" for number in range(100)]
    with GitHub(folder / "github", validate=False) as github, PackageIndex() as index:
        for package in packages:
            index.add(package, *(f"1.{minor}" for minor in range(60)), wheels=9, requires_python=">=3.9")
        words = _pinning(github, packages, folder)
        environment = github.environment() | {"PIP_INDEX_URL": index.url}

        def check(side: Side) -> float:
            index.unchanged.clear()
            return side.cpu(words, environment)

        def first_check(side: Side) -> float:
            shutil.rmtree(side.folder / "data/indexes", ignore_errors=True)
            return check(side)

        yield compare("`check` of 100 packages with 600 files each, CPU", sides, first_check, 0.4)
        yield compare("The same, repeated", sides, check, 0.4)
        check(sides[0])
        sent = len(packages) - len(index.unchanged)
        yield Row("Pages sent again for that repeat", str(sent), "", "0", not sent)


def hosted_bump(folder: Path, sides: Sequence[Side]) -> Iterator[Row]:
    with GitHub(folder / "github", validate=False) as github:
        nccl = projects.host(github, "NVIDIA/nccl", projects.upstream())
        config = _config(folder / "config.yaml", {"nccl": projects.nccl_config(nccl.clone_url)})
        repo = projects.host(github, "acme/medium", projects.project(projects.MEDIUM))
        versions = {side: count(projects.PINNED + 20) for side in sides}

        def bump(side: Side, number: int) -> float:
            words = ["bump", "nccl", projects.version(number), "--repo", repo.name, *config]
            seconds = side.cpu(words, github.environment())
            _withdraw(repo)
            return seconds

        seen = partial(bump, number=projects.PINNED + 19)
        yield compare("Warm hosted bump on 2,500 files, CPU", sides, seen, 0.75)
        unseen = "The same, to a release that no cache holds"
        yield compare(unseen, sides, lambda side: bump(side, next(versions[side])), 1)


def _withdraw(repo: Repo) -> None:
    repo.open_pulls[0].close()
    repo.delete_branch("relbot/bump-nccl")


def discovery(folder: Path, sides: Sequence[Side]) -> Iterator[Row]:
    """Compares a bump with discovery to one without, by the other relbot if there is one."""
    clone = GitRepo(folder / "clone.git")
    projects.copy(projects.project(projects.LARGE), clone)
    nccl: dict[str, object] = {"nccl": projects.nccl_config(str(projects.upstream()))}

    def bump(side: Side, config: list[str | Path]) -> float:
        version = projects.version(projects.PINNED + 1)
        seconds = side.cpu(["bump", "nccl", version, "--repo", clone.path, *config], {})
        clone.delete_branch("relbot/bump-nccl")
        return seconds

    discovering = partial(bump, sides[0], _config(folder / "discover.yaml", nccl, discover=True))
    declared = partial(bump, sides[-1], _config(folder / "declared.yaml", nccl))
    baseline = "the other, without it" if len(sides) > 1 else "without it"
    measure = "Warm local bump on 20,000 files with `discover: true`, CPU"
    yield ratio(measure, *medians([discovering, declared]), baseline, 1.5)
