import base64
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.core.settings import Settings
from bot.jobs import heartbeat
from bot.jobs.database import Database
from bot.jobs.queue import JobQueue
from tests.jobs.samples import event_job, open_queue
from tests.web.seeded import PASSWORD, seed, service


def login(password):
    return {"Authorization": "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()}


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


@pytest.fixture
def queue(tmp_path):
    with closing(open_queue(tmp_path)) as queue:
        yield queue


@pytest.fixture
def client(queue, tmp_path):
    return service(queue, tmp_path).test_client()


def test_health_needs_a_living_worker(client, queue):
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json["status"]) == (503, "no worker alive")
    heartbeat.beat(queue.database, "worker", 600)
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json) == (200, {"status": "ok", "database": True, "workers": 1})


def test_a_database_that_is_down_shows_everywhere(tmp_path):
    with closing(JobQueue(Database(Settings(tmp_path, tmp_path / "missing")))) as queue:
        client = service(queue, tmp_path).test_client()
        health = client.get("/healthz")
        assert (health.status_code, health.json["database"]) == (503, False)
        assert metrics(client) == {("relbot_database_up",): 0}
        assert client.get("/", headers=login(PASSWORD)).status_code == 503


def test_metrics_come_from_the_database_and_name_no_repository(client, queue):
    seed(queue)
    queue.put(event_job("waiting"))
    expected = {
        ("relbot_database_up",): 1,
        ("relbot_workers",): 2,
        ("relbot_jobs", "queued"): 1,
        ("relbot_jobs", "delayed"): 1,
        ("relbot_jobs", "running"): 0,
        ("relbot_job_seconds_count", "command", "done"): 2,
        ("relbot_job_seconds_sum", "command", "done"): pytest.approx(4.2),
        ("relbot_dependencies", "current"): 2,
    }
    found = metrics(client)
    assert {name: found[name] for name in expected} == expected
    assert "acme" not in client.get("/metrics").text


def test_the_status_page_is_off_without_a_password(queue, tmp_path):
    client = service(queue, tmp_path, password=None).test_client()
    assert client.get("/", headers=login("")).status_code == 404


@pytest.mark.parametrize(
    "headers", [{}, login(""), login("wrong"), {"Authorization": "Bearer x"}, {"Authorization": "Basic é"}]
)
def test_the_status_page_asks_for_its_password(client, headers):
    answer = client.get("/", headers=headers)
    assert (answer.status_code, answer.www_authenticate.type) == (401, "basic")


def test_the_status_page_is_read_only(client):
    assert client.post("/", headers=login(PASSWORD)).status_code == 405


def test_before_any_check_the_page_names_the_configured_dependencies(client):
    page = client.get("/", headers=login(PASSWORD)).text
    assert (page.count(">nccl<"), page.count("not checked yet")) == (2, 2)
    assert "No jobs yet" in page
