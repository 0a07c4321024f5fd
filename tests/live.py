"""The real service as a process, fed by the stand-in's webhooks. The demo and the benchmarks use it too."""

import threading

import requests

from tests.web.processes import Process

QUICK = {"RELBOT_PACING": "off", "RELBOT_CHECKS_SECONDS": "0.1", "RELBOT_BACKOFF_SECONDS": "0.2"}


class LiveService(Process):
    """`relbot serve`, with gunicorn, the SQLite queue and a worker. Each webhook reaches it at once."""

    def __init__(self, github, environment, folder):
        settings = github.environment() | QUICK | {"RELBOT_DATA_DIR": str(folder / "data")} | environment
        super().__init__("relbot serve --host 127.0.0.1 --port 0", settings, folder)
        self._github = github
        self._stopping = threading.Event()
        self._courier = threading.Thread(target=self._forward, args=(f"{self.url}/webhook",), daemon=True)
        self._courier.start()

    def _forward(self, url):
        with requests.Session() as session:
            while not self._stopping.wait(0.002):
                for delivery in self._github.outbox.drain():
                    body, headers = delivery.signed()
                    session.post(url, body, headers=headers, timeout=60).raise_for_status()

    def stop(self):
        self._stopping.set()
        self._courier.join()
        return super().stop()
