"""acme/torchlet and its upstreams: the project that the shipped config.yaml describes."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from tests.index import PackageIndex
from tests.standin import GitHub, Gitlink, Issue, Repo

SHIPPED_CONFIG = Path(__file__).parent.parent / "config.yaml"
ROLES = {"alice": "write", "bob": "write", "maya": "maintain", "tess": "triage", "rita": "read"}

GITMODULES = """\
[submodule "third_party/nccl/nccl"]
\tpath = third_party/nccl/nccl
\turl = https://github.com/NVIDIA/nccl
[submodule "third_party/vision"]
\tpath = third_party/vision
\turl = https://github.com/pytorch/vision
"""


def matrix(cu11, cu12, cudnn="8.5.0"):
    return (
        "EXTRA_REQUIREMENTS = {\n"
        f'    "11.8": "nvidia-nccl-cu11=={cu11}; platform_system == \'Linux\'",\n'
        '    "12.1": (\n'
        f'        "nvidia-cudnn-cu12=={cudnn} | "\n'
        f"        \"nvidia-nccl-cu12=={cu12}; platform_system == 'Linux'\"\n"
        "    ),\n"
        "}\n"
    )


def nightly(cu12, cudnn="8.5.0"):
    return f"# @generated\nenv:\n  EXTRA: nvidia-cudnn-cu12=={cudnn} | nvidia-nccl-cu12=={cu12}\n"


def release_nccl(nccl, version, files=None, days_ago=30):
    """Tags a new commit as NCCL does, and returns it."""
    date = nccl.github.now() - timedelta(days=days_ago)
    sha = nccl.commit({"version.mk": f"{version}\n", **(files or {})}, f"NCCL {version}-1", date=date)
    nccl.tag(f"v{version}-1", sha, annotated=True, date=date)
    return sha


@dataclass
class Sample:
    repo: Repo
    nccl: Repo
    vision: Repo
    issue: Issue  # somewhere to comment


def build(github: GitHub, index: PackageIndex) -> Sample:
    """Pins nccl 2.14.3, vision's tip and pillow 8.1.0. nccl 2.16.5 has a tag but no wheel."""
    nccl = github.create_repo("NVIDIA/nccl", {"README.md": "NCCL\n"})
    pinned = release_nccl(nccl, "2.14.3")
    release_nccl(nccl, "2.16.5", {"src/net.c": "int net;\n"})
    release_nccl(nccl, "2.17.1", {"src/nvls.c": "int nvls;\n"})
    nccl.release("v2.17.1-1", "Adds NVLink SHARP.\nFixes #712, reported by @octocat.")
    vision = github.create_repo("pytorch/vision", {"README.md": "vision\n"})
    index.add("nvidia-nccl-cu12", "2.14.3", "2.17.1")
    index.add("pillow", "8.1.0", "8.2.0", "8.3.0")
    repo = github.create_repo(
        "acme/torchlet",
        {
            ".gitmodules": GITMODULES,
            "third_party/nccl/nccl": Gitlink(pinned),
            "third_party/vision": Gitlink(vision.sha("main")),
            ".ci/pins/nccl-cu11.txt": "v2.14.3-1\n",
            ".ci/pins/nccl-cu12.txt": "v2.14.3-1\n",
            ".ci/pins/vision.txt": vision.sha("main") + "\n",
            ".github/workflows/generated-nightly.yml": nightly("2.14.3"),
            "scripts/matrix.py": matrix("2.14.3", "2.14.3"),
            "requirements.txt": "numpy==1.24.0\npillow==8.1.0\n",
            "torchlet/core.py": "def add(a, b):\n    return a + b\n",
        },
    )
    for login, role in ROLES.items():
        repo.grant(login, role)
    github.create_team("acme/distributed", ["bob"])
    issue = repo.open_issue("alice", "Training hangs with NCCL 2.14", "Shall we update?")
    github.outbox.clear()
    github.clear_logs()
    return Sample(repo, nccl, vision, issue)


def environment(github: GitHub, index: PackageIndex, folder: Path) -> dict[str, str]:
    """Makes github.com mean the stand-in and the default index ours, so that nothing leaves the machine."""
    git_config = folder / "gitconfig"
    git_config.write_text(f'[url "{github.url}/"]\n\tinsteadOf = https://github.com/\n')
    return {"GIT_CONFIG_GLOBAL": str(git_config), "PIP_INDEX_URL": index.url}
