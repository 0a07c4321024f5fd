"""A worker that loses its way to PostgreSQL, while it still reaches GitHub."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

import pytest

from tests.jobs.samples import eventually
from tests.live import QUICK
from tests.standin.accounts import presented_secret
from tests.web.processes import PROCFILE, Process

pytestmark = pytest.mark.services


class Relay(socketserver.ThreadingTCPServer):
    """Leads to a port on loopback. While `is_open` is clear, it keeps silent or closes its connections."""

    daemon_threads = True

    def __init__(self, target, is_silent):
        super().__init__(("127.0.0.1", 0), None)
        self._target, self._is_silent = target, is_silent
        self.port = self.server_address[1]
        self.is_open = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, near, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._target)) as far:
            while True:
                ready = select.select([near, far], [], [])[0][0]
                is_passing = self.is_open.wait(None if self._is_silent else 0)
                if not (is_passing and (data := ready.recv(2**16))):
                    return
                (far if ready is near else near).sendall(data)

    def __exit__(self, *_):
        self.is_open.set()
        self.shutdown()
        self.server_close()


@pytest.mark.parametrize("is_silent", [True, False], ids=["silent", "closed"])
def test_it_writes_nothing_after_another_took_its_job_and_works_once_it_is_back(
    github, postgres, tmp_path, is_silent
):
    issue = github.create_repo("acme/torchlet", {"README.md": "hello\n"}).open_issue("alice", "Chat", "")
    (tmp_path / "config.yaml").write_text("repositories: [acme/torchlet]\n")
    url, token = postgres.new_database(), github.personal_token(github.bot_login)
    settings = github.environment() | QUICK | {"RELBOT_HEARTBEAT_SECONDS": "1", "DATABASE_URL": url}

    def ask():
        github.outbox.clear()
        issue.comment("alice", "@bot help")
        (delivery,) = github.outbox.drain()
        assert web.deliver(delivery).ok

    def hold_until_answered(_):
        relay.is_open.clear()
        eventually(lambda: issue.replies)

    with Relay(postgres.port, is_silent) as relay:
        own = {"DATABASE_URL": url.replace(f":{postgres.port}/", f":{relay.port}/"), "GITHUB_TOKEN": token}
        with Process("relbot worker", settings | own, tmp_path) as first:
            first.logged("Waiting for the database")
            relay.is_open.set()
            first.logged("Job finished")
            with Process(f"{PROCFILE['web']} --bind 127.0.0.1:0", settings, tmp_path) as web:
                github.after("GET .*/issues/1/comments", hold_until_answered)
                ask()
                eventually(lambda: not relay.is_open.is_set())
                with Process("relbot worker", settings, tmp_path) as second:
                    second.logged("Took over jobs")
                    eventually(lambda: issue.replies)
                    github.clear_logs()
                    relay.is_open.set()
                    assert "stopped writing" in first.logged("Job delayed")["cause"]
                assert len(issue.replies) == 1
                assert token not in [presented_secret(call.headers) for call in github.writes]
                ask()
                eventually(lambda: len(issue.replies) == 2)
