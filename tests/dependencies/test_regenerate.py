import json
import sys

import pytest

from bot.context import LocalContext
from bot.core import redact
from bot.core.errors import Invalid, Refused
from bot.core.model import Request
from bot.dependencies.processes import run_in
from bot.dependencies.regenerate import regenerate
from bot.git import Mirror
from bot.git.remote import Remote
from bot.git.worktree import checked_out
from tests.standin.gitrepo import Executable, Gitlink, GitRepo, Symlink

FILES = {
    ".gitattributes": "* text=auto\n*.bat eol=crlf\n*.c ident\n",
    ".gitignore": "build/\n*.log\n",
    "pin.txt": "1.1\n",
    "lock.txt": "1.0\n",
    "kept.log": "tracked, though ignored\n",
    "dos.txt": b"caf\xe9\r\n",
    "run.bat": "echo\n",
    "id.c": "$Id$\n",
    "docs/old.txt": "old\n",
    "tool": Executable("#!/bin/sh\n"),
    "link": Symlink("./docs/"),
    "third_party/nccl": Gitlink("1" * 40),
}


class Project:
    """A repository whose operator runs shell scripts after a bump of `gizmo`."""

    def __init__(self, folder):
        self.folder = folder
        self.repo = GitRepo(folder / "project.git")
        self.repo.commit(FILES)
        self.tree = self.repo.git("rev-parse", "main^{tree}")

    def context(self, *scripts, origin="terminal", **run):
        config = self.folder / "config.yaml"
        commands = {"gizmo": [["sh", "-c", script] for script in scripts]}
        config.write_text(json.dumps({"run": {"commands": commands, **run}}))
        ctx = LocalContext(self.repo.path, config, self.folder / "data", Request("test", origin))
        ctx.hosted = origin != "terminal"
        return ctx

    def run(self, *scripts, branch="main", names=("gizmo",), **options):
        return regenerate(self.context(*scripts, **options), branch, self.tree, names)

    def changes(self, tree):
        return (
            self.repo.git("diff-tree", "-r", "--name-status", self.tree, tree).replace("\t", " ").splitlines()
        )


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_only_what_the_commands_change_is_changed(project):
    tree = project.run(
        "cp pin.txt lock.txt; rm docs/old.txt; chmod +x pin.txt; echo more >> kept.log",
        "mkdir build new; touch build/junk junk.log new/file third_party/nccl/junk; mkfifo new/.gitignore",
    )
    assert project.changes(tree) == ["D docs/old.txt", "M kept.log", "M lock.txt", "A new/file", "M pin.txt"]
    assert project.repo.git("show", f"{tree}:lock.txt") == "1.1"


def test_commands_that_change_nothing_give_the_same_tree(project):
    assert project.run("touch *; rmdir third_party/nccl; git ls-files | grep -q pin.txt") == project.tree


def test_other_dependencies_run_nothing(project):
    assert project.run("exit 1", names=["other"], origin="comment") == project.tree


def test_a_command_that_dependencies_share_runs_once_and_last(project):
    def say(word):
        return ["sh", "-c", f"echo {word} >> lock.txt"]

    tree = project.run(names=["a", "B"], commands={"a": [say("a"), say("all")], "b": [say("b"), say("all")]})
    assert project.repo.git("show", f"{tree}:lock.txt").split() == ["1.0", "a", "b", "all"]


def test_the_environment_holds_no_secrets(project, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "hush-1")
    monkeypatch.setenv("ANY_OTHER_NAME", "hush-2")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:hush-3@index.test/simple")
    monkeypatch.setenv("https_proxy", "me:hush-4@proxy.test:3128")
    monkeypatch.setenv("HOME", str(project.folder / "hush-5"))
    seen = project.repo.git("show", project.run("env > seen") + ":seen")
    assert "hush" not in seen
    assert "PIP_INDEX_URL=https://index.test/simple" in seen


def test_the_real_repository_is_not_named_and_planted_config_is_not_run(project):
    sprung = project.folder / "sprung"
    tree = project.run(
        f"! grep -rq {project.repo.path} .git",
        f"git config core.fsmonitor 'touch {sprung}'; git config filter.x.clean 'touch {sprung}'",
        "echo '* filter=x' > .git/info/attributes; echo new > new.txt; git init -q nested; touch nested/a",
    )
    assert project.changes(tree) == ["A new.txt"]
    assert not sprung.exists()


def test_a_link_to_the_bots_files_is_stored_as_a_link(project):
    (project.folder / "old.txt").write_text("a secret")
    tree = project.run(f"rm -r docs; ln -s {project.folder} docs")
    assert project.changes(tree) == ["A docs", "D docs/old.txt"]
    assert project.repo.git("ls-tree", tree, "docs").startswith("120000")


def test_a_failure_shows_the_end_of_the_output_as_mere_text(project):
    redact.remember("hush-token")
    with pytest.raises(Refused, match="exit status 3, so nothing was pushed") as caught:
        project.run("seq 100000; printf '\\033[31m@%s hush-%s\\n' alice token >&2; exit 3")
    assert str(caught.value).endswith("\n100000\n@\u2060alice ***\n```")
    assert len(str(caught.value)) < 500


@pytest.mark.parametrize("ending", ["wait", "exit 1"])
def test_nothing_outlives_a_command(project, ending):
    lock = project.folder / "lock"
    hold = f"{sys.executable} -S -c 'import fcntl, os; fcntl.flock(9, fcntl.LOCK_EX)'"
    message = "stopped after 0.5 seconds" if ending == "wait" else "exit status 1"
    with pytest.raises(Refused, match=message):
        project.run(
            f"exec 9> {lock}; {hold}; sleep 60 & {ending}", timeout_seconds=0.5 if ending == "wait" else 30
        )
    assert project.run(f"exec 9> {lock}; {hold}", timeout_seconds=20) == project.tree  # waits for any holder


def test_a_missing_program_is_named(project):
    with pytest.raises(Invalid, match=r"Cannot start `no-such-sandbox` of `run\.sandbox`"):
        project.run("true", sandbox=["no-such-sandbox"])


def test_the_service_needs_a_sandbox_and_a_trusted_branch(project):
    with pytest.raises(Refused, match=r"`run\.sandbox` is not set"):
        project.run("true", origin="comment")
    with pytest.raises(Refused, match="`feature` is neither"):
        project.run("true", origin="event", sandbox=[], branch="feature")
    sandbox = ["env", "INSIDE={worktree}"]
    script = 'test "$INSIDE" = "$PWD" && touch new'
    tree = project.run(script, origin="comment", sandbox=sandbox, branch="release/2.9")
    assert project.changes(tree) == ["A new"]


def test_a_blobless_mirror_is_checked_out_byte_for_byte(project):
    project.repo.git("config", "uploadpack.allowFilter", "true")
    project.repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    mirror = Mirror(project.folder / "data", Remote(f"file://{project.repo.path}"))
    with checked_out(mirror, mirror.branch("main") + "^{tree}") as work_tree:
        assert (work_tree.path / "dos.txt").read_bytes() == FILES["dos.txt"]
        assert (work_tree.path / "run.bat").read_bytes() == b"echo\n"
        (work_tree.path / "lock.txt").write_text("1.1\n")
        assert mirror.read(work_tree.snapshot(), "lock.txt") == b"1.1\n"
    assert not work_tree.path.exists()


def test_a_failing_commands_output_shows_no_path_of_the_server(tmp_path):
    script = "import os; raise SystemExit(os.path.abspath('gen.py') + ' ' + os.path.expanduser('~/.cache'))"

    with pytest.raises(Refused, match=r"\ngen\.py \.cache\n"):
        run_in(tmp_path, [sys.executable, "-c", script], (), 30)
