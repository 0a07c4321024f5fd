import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from bot.core.cleanup import prune_scratch_folders, scratch_folder
from tests.jobs.samples import eventually

WORKER = """
import sys
from bot.core.cleanup import scratch_folder
from bot.dependencies.processes import run_in
with scratch_folder() as tree:
    run_in(tree, ["sh", "-c", f"touch made $HOME/made; sleep 60 & echo $$ $! > {sys.argv[1]}; wait"], (), 60)
"""
PUSHER = """
import pathlib, sys
from bot.git.runner import GitRunner
GitRunner(pathlib.Path(sys.argv[1]))("push", sys.argv[2], "main")
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_command_dies_with_its_worker_and_leaves_no_folder(tmp_path):
    pids, temporary = tmp_path / "pids", tmp_path / "tmp"
    temporary.mkdir()
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", WORKER, pids], env=environment) as worker:
        eventually(lambda: pids.exists() and pids.read_text())
        assert len(list(temporary.iterdir())) == 2
        assert all(map(is_running, pids.read_text().split()))
        worker.kill()

    eventually(lambda: not list(temporary.iterdir()))
    assert not any(map(is_running, pids.read_text().split()))


def test_a_push_dies_with_its_worker(clone):
    clone.commit({"a": "1\n"})
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/a.git"
        with subprocess.Popen([sys.executable, "-c", PUSHER, clone.path, url]) as worker:
            connection, _ = silent.accept()
            connection.settimeout(30)
            with connection, connection.makefile("rb") as request:
                assert request.readline().startswith(b"GET /a.git/info/refs")
                worker.kill()

                assert request.read().endswith(b"\r\n\r\n")  # it returns once git hangs up


def test_pruning_removes_only_folders_that_nobody_uses(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    left, other = tmp_path / "relbot-scratch-left", tmp_path / "other"
    with scratch_folder() as used:
        for folder in (left, other, used):
            (folder / "inner").mkdir(parents=True)
            os.utime(folder, (0, 0))
        prune_scratch_folders()
        assert set(Path(tmp_path).iterdir()) == {used, other}
