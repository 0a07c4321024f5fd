"""Generates the repositories, once: they are kept in .bench/."""

import random
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import git
from tests.standin import GitHub, GitRepo, Repo

CACHE = Path(__file__).parent.parent / ".bench"
PINNED = 100  # the project's history has pinned each of nccl 2.1.0 to 2.100.0
RELEASED = 140
_START = 1_500_000_000


@dataclass(frozen=True)
class Size:
    files: int
    commits: int


LARGE, TENTH, TINY = Size(20_000, 30_000), Size(2_000, 3_000), Size(20, 300)
MEDIUM = Size(2_500, 3_000)


def version(number: int) -> str:
    return f"2.{number}.0"


def nccl_config(url: str) -> dict[str, object]:
    pins = [
        {"submodule": "third_party/nccl"},
        {"file": ".ci/pins/nccl.txt", "value": "{tag}"},
        {"requirement": "requirements.txt", "package": "nvidia-nccl-cu12"},
    ]
    return {
        "source": {"git": url, "tag": "v{version}-{*}"},
        "pins": pins,
        "ciflow": ["trunk"],
        "reviewers": ["bob"],
    }


def upstream() -> Path:
    def history() -> Iterator[bytes]:
        for number in range(1, RELEASED + 1):
            yield _commit(number, f"Release {number}", {f"src/{number % 30}.c": _source(number, 0)})
            yield f"reset refs/tags/v{version(number)}-1\nfrom refs/heads/main\n".encode()

    return _generated("nccl", history())


def project(size: Size) -> Path:
    """Files of about 10 KB, three folders deep. Each commit changes one; a hundred of them bump nccl."""
    tags = _tags(upstream())
    paths = [f"src/m{number % 40}/p{number // 40 % 25}/f{number}.py" for number in range(size.files)]

    def history() -> Iterator[bytes]:
        chance, every = random.Random(0), size.commits // PINNED
        yield _commit(0, "Import", {path: _source(number, 0) for number, path in enumerate(paths)})
        for number in range(1, size.commits):
            if number % every == every - 2:
                pinned = version(number // every + 1)
                files = {
                    ".ci/pins/nccl.txt": f"v{pinned}-1\n".encode(),
                    "requirements.txt": f"numpy==2.0.0\nnvidia-nccl-cu12=={pinned}\n".encode(),
                }
                yield _commit(number, f"Bump nccl to {pinned} (#{number})", files)
                yield f"M 160000 {tags[f'v{pinned}-1']} third_party/nccl\n".encode()
            else:
                chosen = chance.randrange(size.files)
                yield _commit(
                    number, f"Change a module (#{number})", {paths[chosen]: _source(chosen, number)}
                )

    return _generated(f"project-{size.files}", history())


def _tags(path: Path) -> dict[str, str]:
    rows = git(path, "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/tags").splitlines()
    return dict(row.split() for row in rows)


def _source(file: int, edit: int) -> bytes:
    noise = random.Random(file).randbytes(2400).hex()
    lines = (
        f"value_{noise[at : at + 8]} = compute(table, 0x{noise[at + 8 : at + 24]})\n"
        for at in range(0, 4800, 24)
    )
    return f"# edit {edit}\n{''.join(lines)}".encode()


def _commit(number: int, message: str, files: dict[str, bytes]) -> bytes:
    header = f"commit refs/heads/main\ncommitter dev <dev@example.com> {_START + number * 3600} +0000\n"
    changes = (
        b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
        for path, data in files.items()
    )
    return f"{header}data {len(message)}\n{message}\n".encode() + b"".join(changes)


def _generated(name: str, history: Iterator[bytes]) -> Path:
    path, draft = CACHE / f"{name}.git", CACHE / f"{name}.draft"
    if not path.exists():
        print(f"Generating {name}...", flush=True)
        shutil.rmtree(draft, ignore_errors=True)
        GitRepo(draft)
        with subprocess.Popen(
            ["git", "-C", draft, "fast-import", "--quiet"], stdin=subprocess.PIPE
        ) as importer:
            assert importer.stdin
            importer.stdin.writelines(history)
        git(draft, "repack", "-a", "-d", "-f", "-b", "-q")  # as a server would hold it
        draft.rename(path)
    return path


def copy(source: Path, target: GitRepo) -> None:
    shutil.copytree(source / "objects/pack", target.path / "objects/pack", dirs_exist_ok=True)
    updates = git(source, "for-each-ref", "--format=update %(refname) %(objectname)")
    git(target.path, "update-ref", "--stdin", stdin=f"{updates}\n".encode())


def host(github: GitHub, name: str, source: Path | None = None) -> Repo:
    """A repository on the stand-in, with writers and an issue to comment on."""
    repo = github.create_repo(name, None if source else {"README.md": "hello\n"})
    repo.webhooks = False
    if source:
        copy(source, repo)
        repo.refs_changed()
    for login in ("alice", "bob"):
        repo.grant(login, "write")
    repo.open_issue("alice", "Dependencies", "")
    repo.webhooks = True
    return repo
