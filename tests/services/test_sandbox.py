"""The bubblewrap prefix that the manual gives, run for real."""

import os
import re
from pathlib import Path

import pytest
import yaml

from bot.core.errors import Refused
from tests.dependencies.test_regenerate import Project
from tests.loopback import LoopbackServer

pytestmark = pytest.mark.services


@pytest.fixture
def sandbox():
    manual = (Path(__file__).parents[2] / "docs/guides/regenerate.md").read_text()
    return yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])["run"]["sandbox"]


def test_a_command_regenerates_a_file(tmp_path, sandbox):
    project = Project(tmp_path)
    script = "cp pin.txt $TMPDIR/pin && cp $HOME/pin lock.txt && git ls-files | grep -q pin.txt"
    assert project.changes(project.run(script, origin="comment", sandbox=sandbox)) == ["M lock.txt"]


def test_the_bots_files_process_and_network_are_out_of_reach(tmp_path, sandbox):
    project = Project(tmp_path)
    with LoopbackServer() as server:
        probes = {
            "repository": f"test -e {project.repo.path}",
            "process": f"kill -0 {os.getpid()}",
            "network": f"bash -c ': > /dev/tcp/{server.host.replace(':', '/')}'",
        }
        script = "; ".join(f"{probe} && touch {name}" for name, probe in probes.items()) + "; true"
        unconfined = project.run(script, origin="comment", sandbox=[])
        assert project.changes(unconfined) == ["A network", "A process", "A repository"]
        assert project.run(script, origin="comment", sandbox=sandbox) == project.tree


def test_the_time_limit_reaches_into_the_sandbox(tmp_path, sandbox):
    project = Project(tmp_path)
    lock = tmp_path / "lock"
    lock.touch()
    shared = [*sandbox[:-1], "--bind", str(lock), "/lock", "--"]
    with pytest.raises(Refused, match=r"(?s)stopped after 2 seconds.*held"):
        project.run(
            "setsid flock /lock sh -c 'echo held; sleep 60' & wait", sandbox=shared, timeout_seconds=2
        )
    assert project.run(f"flock -w 10 {lock} true") == project.tree
