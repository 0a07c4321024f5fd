"""How fast the webhook answers under a steady load, while a worker runs the jobs."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import quantiles

import requests

from benchmarks import projects
from benchmarks.measure import Row, wait_for
from tests.live import QUICK
from tests.services.postgres import Postgres
from tests.standin import Delivery, GitHub
from tests.web.processes import Process

_RATE, _SECONDS, _THREADS = 50, 20, 50


def run(folder: Path) -> Iterator[Row]:
    with Postgres() as postgres:
        p99, lost = _load(folder / "postgres", {"DATABASE_URL": postgres.new_database()})
    figure = f"p99 {p99:.0f} ms, {lost} dropped"
    yield Row("Webhook at 50 a second, PostgreSQL", figure, "", "250 ms", p99 <= 250 and not lost)
    p99, lost = _load(folder / "sqlite", {})
    yield Row(
        "Webhook at 50 a second, SQLite", f"p99 {p99:.0f} ms, {lost} dropped", "", "none dropped", not lost
    )


def _load(folder: Path, database: dict[str, str]) -> tuple[float, int]:
    """The 99th percentile in ms, and how many comments got no reply."""
    with GitHub(folder / "github", validate=False) as github:
        repo = projects.host(github, "acme/busy")
        issues = [repo.open_issue("alice", "Chat", "") for _ in range(_THREADS)]
        github.outbox.clear()
        for number in range(_RATE * _SECONDS):
            issues[number % _THREADS].comment("alice", "@bot help")
        deliveries = github.outbox.drain()
        (folder / "config.yaml").write_text(f"repositories: [{repo.name}]\n")
        settings = github.environment() | QUICK | database | {"RELBOT_DATA_DIR": str(folder / "data")}
        Process("relbot migrate", settings, folder).child.wait()
        with Process("relbot serve --host 127.0.0.1 --port 0", settings, folder) as service:
            url = f"{service.url}/webhook"
            wait_for(lambda: requests.get(url.replace("webhook", "healthz")).ok)
            start = time.perf_counter() + 1
            with ThreadPoolExecutor(64) as senders:
                sent = [
                    senders.submit(_send, url, each, start + at / _RATE) for at, each in enumerate(deliveries)
                ]
            answers = [answer.result() for answer in sent]
            stored = sum(status == 202 for _, status in answers)
            with suppress(TimeoutError):
                wait_for(lambda: time.sleep(1) or sum(len(issue.replies) for issue in issues) >= stored)
        replies = sum(len(issue.replies) for issue in issues)
        return quantiles([seconds for seconds, _ in answers], n=100)[98] * 1000, len(deliveries) - replies


def _send(url: str, delivery: Delivery, due: float) -> tuple[float, int]:
    """Timed from when it was due, so that a backlog of senders counts too."""
    body, headers = delivery.signed()
    time.sleep(max(0, due - time.perf_counter()))
    status = requests.post(url, body, headers=headers, timeout=30).status_code
    return time.perf_counter() - due, status
