"""`GET /healthz` and `GET /metrics`. Both are open to all, so neither names a repository or a person."""

from collections import Counter
from collections.abc import Iterator

from flask import Blueprint, Response
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from bot.core.errors import Outage
from bot.jobs.monitor import Monitor
from bot.web.status import DEPENDENCY_STATES


def routes(monitor: Monitor) -> Blueprint:
    blueprint = Blueprint("health", __name__)

    @blueprint.get("/healthz")
    def health() -> ResponseReturnValue:
        try:
            workers = monitor.workers()
        except Outage:
            return {"status": "database unavailable", "database": False, "workers": 0}, 503
        status = "ok" if workers else "no worker alive"
        return {"status": status, "database": True, "workers": workers}, 200 if workers else 503

    @blueprint.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(_FromDatabase(monitor)), content_type=CONTENT_TYPE_LATEST)

    return blueprint


class _FromDatabase(Collector):
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    def collect(self) -> list[Metric]:
        try:
            measured = list(_measure(self._monitor))
        except Outage:
            measured = []
        up = GaugeMetricFamily("relbot_database_up", "Whether the job database answers.", bool(measured))
        return [up, *measured]


def _measure(monitor: Monitor) -> Iterator[Metric]:
    yield GaugeMetricFamily("relbot_workers", "Workers with a recent heartbeat.", monitor.workers())

    backlog = monitor.backlog()
    yield _by_state("relbot_jobs", "Jobs that have not finished.", backlog.counts)
    yield GaugeMetricFamily(
        "relbot_longest_wait_seconds", "How long the oldest queued job has been due.", backlog.longest_wait
    )

    if budgets := monitor.budgets():  # only the lowest, since an installation's name is its owner's
        yield GaugeMetricFamily(
            "relbot_github_requests_remaining", "What is left of the hourly budget.", budgets[0].remaining
        )
        yield GaugeMetricFamily("relbot_github_requests_limit", "The hourly budget.", budgets[0].limit)

    runs = SummaryMetricFamily(
        "relbot_job_seconds", "Runs of jobs and their time.", labels=["kind", "status"]
    )
    for total in monitor.totals():
        runs.add_metric([total.kind, total.status], total.runs, total.seconds)
    yield runs

    found = Counter(DEPENDENCY_STATES[dependency.result] for dependency in monitor.dependencies())
    counts = {state: found[state] for state in DEPENDENCY_STATES.values()}
    yield _by_state("relbot_dependencies", "Dependencies, as the newest checks found them.", counts)


def _by_state(name: str, meaning: str, counts: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=["state"])
    for state, count in counts.items():
        gauge.add_metric([state], count)
    return gauge
