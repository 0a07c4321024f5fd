"""The Procfile's processes on one database, as if each worker had a machine of its own."""

import time
from contextlib import ExitStack, closing

import requests
import yaml

from bot.jobs.clock import Clock
from tests.jobs.samples import open_queue
from tests.live import QUICK
from tests.standin.accounts import presented_secret
from tests.web.processes import PROCFILE, Process

TIMING = {
    "RELBOT_POLL_SECONDS": "0.2",
    "RELBOT_HEARTBEAT_SECONDS": "3",  # any shorter, and a busy machine makes living workers look dead
    "RELBOT_STOP_SECONDS": "1",
}


class Fleet(ExitStack):
    """Each worker has a token of its own, which tells who sent a request."""

    def __init__(self, github, database_url, config, folder):
        super().__init__()
        self._github, self._folder = github, folder
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        self._environment = github.environment() | QUICK | TIMING | {"DATABASE_URL": database_url}
        self._workers = {}  # by token: the machine and the process
        self._processes = []
        self._webhook = None
        self._repositories = config["repositories"]
        self.queue = self.enter_context(closing(open_queue(folder, database_url)))

    def start(self, workers):
        web = self._run(f"{PROCFILE['web']} --bind 127.0.0.1:0", "web")
        for number in range(workers):
            self._start_worker(f"worker-{number}")
        self.await_workers()
        self._webhook = f"{web.url}/webhook"

    def await_workers(self):
        for _, worker in list(self._workers.values()):
            worker.logged("Worker started")

    def deliver(self, delivery):
        """Whether it was taken. Like GitHub, this never tries again."""
        body, headers = delivery.signed()
        answer = requests.post(self._webhook, body, headers=headers, timeout=60)
        assert answer.status_code in (200, 202, 503), answer.text
        return answer.ok

    def sweep(self):
        """Brings the next sweep forward. A short period would instead swamp a busy machine with sweeps."""
        Clock(self.queue, self._repositories, {"sweep"}, None, sweep_seconds=1).tick(time.time())

    def kill_sender(self, call, *, keep_disk):
        """Kills the worker that waits for this call's answer, and starts another. False if it is dead."""
        machine, worker = self._workers.pop(presented_secret(call.headers), (None, None))
        if worker:
            worker.child.kill()
            self._start_worker(machine if keep_disk else f"{machine}-new")
        return worker is not None

    def assert_alive(self):
        for _, worker in list(self._workers.values()):
            assert worker.child.poll() is None, worker.output[-5000:]

    @property
    def log(self):
        return [line for process in self._processes for line in process.log]

    def _start_worker(self, machine):
        token = self._github.personal_token(self._github.bot_login)
        worker = self._run(PROCFILE["worker"], machine, GITHUB_TOKEN=token)
        self._workers[token] = machine, worker
        return worker

    def _run(self, command, machine, **more):
        environment = self._environment | more | {"RELBOT_DATA_DIR": str(self._folder / machine)}
        self._processes.append(process := self.enter_context(Process(command, environment, self._folder)))
        return process
