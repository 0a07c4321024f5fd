import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from bot.pins.formats import lock as lock_format
from tests.loopback import LoopbackServer
from tests.services.locks.projects import PROJECTS

TOOLS = Path(__file__).parents[3] / ".services/lock-tools"


@pytest.fixture(autouse=True)
def _tools(monkeypatch, tmp_path):
    """Puts the tools on PATH, in an empty home. A request that would leave loopback meets a dead proxy."""
    folders = ["yarn-classic/node_modules/.bin", "yarn-berry/node_modules/.bin", "conda/bin", "python/bin"]
    path = [*(str(TOOLS / each) for each in folders), os.environ["PATH"], str(TOOLS / "rust/bin")]
    for name in [each for each in os.environ if each.lower().startswith(("pip_", "uv_", "npm_", "xdg_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    with LoopbackServer() as proxy:
        variables = {
            "PATH": os.pathsep.join(path),
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "HOME": str(tmp_path / "home"),
            "CARGO_HOME": str(tmp_path / "home/.cargo"),
            "HTTPS_PROXY": proxy.root,
            "NO_PROXY": "127.0.0.1",
            "YARN_HTTPS_PROXY": proxy.root,
            "YARN_ENABLE_TELEMETRY": "0",
            "YARN_NPM_MINIMAL_AGE_GATE": "0",
            "npm_config_update_notifier": "false",
            "PIP_CONFIG_FILE": os.devnull,
            "POETRY_VIRTUALENVS_CREATE": "false",
            "POETRY_KEYRING_ENABLED": "false",
            "GOSUMDB": "off",
            "NODE_COMPILE_CACHE": str(tmp_path.parent / "node-cache"),
            "GOTELEMETRY": "off",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield


class Locked:
    """A repository whose lock the real tool made, and the registry that it came from."""

    def __init__(self, project, registry, repo, folder):
        self.project, self.registry, self.repo, self.folder = project, registry, repo, folder

    def publish(self, name, version, needs=()):
        self.project.publish(self.registry, name, version, needs)

    def by_hand(self, files, command=None):
        """Runs the tool on these files as a person would. Returns them with what it wrote."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
            (folder / path).chmod(0o755 if text.startswith("#!") else 0o644)
        path = f"{TOOLS / self.project.yarn}/node_modules/.bin{os.pathsep}{os.environ['PATH']}"
        self.last = subprocess.run(
            command or self.project.command,
            shell=True,
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        return {
            each: (folder / each).read_text()
            for each in {*files, self.project.lock}
            if (folder / each).exists()
        }

    def files(self, commit):
        paths = self.repo.git("ls-tree", "-r", "--name-only", commit).split()
        return {path: self.repo.read(path, commit) for path in paths}

    def versions(self, commit):
        held = lock_format.read(self.project.lock, self.repo.read(self.project.lock, commit))
        return {each.name.removeprefix(self.project.prefix): each.version for each in held}

    def require_settled(self, commit):
        """The tool itself finds nothing to change."""
        files = self.files(commit)
        assert self.by_hand(files) == files
        assert self.last.returncode == 0, self.last.stdout + self.last.stderr

    def merge(self, answer):
        assert answer["status"] == "done", answer["message"]
        commit = answer["changes"][0]["commit"]
        self.repo.git("update-ref", "refs/heads/main", commit)
        return commit


@pytest.fixture
def locked(clone, terminal, tmp_path, monkeypatch):
    """Makes a tool's project with everything at 1.0.0, and then publishes newer versions."""

    def make(tool, change=lambda files: files):
        project = PROJECTS[tool]
        assert shutil.which(project.command.split()[0]), "Run .ci/install-services first."
        registry = stack.enter_context(project.registry())
        for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "GOPROXY", "npm_config_registry"):
            monkeypatch.setenv(name, registry.url)
        made = Locked(project, registry, clone, tmp_path)
        for name, needs in {"top": ["leaf"], "leaf": [], "other": [], "extra": []}.items():
            made.publish(name, "1.0.0", needs)
        files = made.by_hand(change(project.files(registry)))
        assert made.last.returncode == 0, made.last.stdout + made.last.stderr
        clone.commit(files, "Start")
        for patch in "01":
            made.publish("top", f"{project.top}.{patch}", ["leaf", "extra"])
            made.publish("leaf", f"1.1.{patch}")
        made.publish("other", "1.1.0")
        monkeypatch.setenv("HOME", tempfile.mkdtemp(dir=tmp_path))  # no cache remembers the old listings
        monkeypatch.setenv("CARGO_HOME", os.environ["HOME"])
        terminal.configure(discover=True)
        return made

    with ExitStack() as stack:
        yield make
