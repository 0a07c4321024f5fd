"""What a worker does without its database."""

import os
import socket
import subprocess
import sys

import pytest

from bot.core.errors import Outage
from bot.core.model import Request
from bot.jobs.lease import Lease


def test_a_worker_waits_for_its_database_and_can_be_stopped_meanwhile(tmp_path):
    (config := tmp_path / "config.yaml").write_text("repositories: [acme/torchlet]\n")
    with socket.socket() as unready:
        unready.bind(("127.0.0.1", 0))
        environment = {
            "DATABASE_URL": f"postgresql://relbot@127.0.0.1:{unready.getsockname()[1]}/relbot",
            "RELBOT_CONFIG": str(config),
            "RELBOT_DATA_DIR": str(tmp_path),
            "GITHUB_TOKEN": "not-a-real-token",
            "GITHUB_API_URL": f"http://127.0.0.1:{unready.getsockname()[1]}",
        }
        with subprocess.Popen(
            [sys.executable, "-m", "bot", "worker"],
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as worker:
            is_waiting = any("Waiting for the database" in line for line in worker.stdout)
            worker.terminate()
            worker.communicate()
    assert (is_waiting, worker.returncode) == (True, 0)


def test_no_write_passes_the_gate_without_a_lease(bot, small):
    bot.services.require_lease = Lease().require
    with (
        bot.services.open("acme/torchlet", Request("job", "event")) as ctx,
        pytest.raises(Outage, match="stopped writing"),
        ctx.gate("comment"),
    ):
        pytest.fail("The write was made.")
