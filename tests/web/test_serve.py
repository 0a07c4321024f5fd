"""The commands that an operator runs, as real processes."""

import socket

import pytest
import requests

from tests.jobs.samples import eventually
from tests.standin import GitHub, faults
from tests.web.processes import PROCFILE, Process

SERVE = "relbot serve --host 127.0.0.1 --port 0"
WEB = f"{PROCFILE['web']} --bind 127.0.0.1:0"


@pytest.fixture
def github(tmp_path):
    with GitHub(tmp_path / "github", validate=False) as github:
        yield github


@pytest.fixture
def start(github, tmp_path):
    (tmp_path / "config.yaml").write_text("repositories: [acme/torchlet]\n")
    quick = {"RELBOT_PACING": "off", "RELBOT_BACKOFF_SECONDS": "0.1", "RELBOT_STATUS_PASSWORD": "open sesame"}
    return lambda command, **more: Process(command, github.environment() | quick | more, tmp_path)


@pytest.fixture
def issue(github):
    repo = github.create_repo("acme/torchlet", {"README.md": "hello\n"})
    repo.grant("alice", "write")
    issue = repo.open_issue("alice", "Dependencies", "")
    github.outbox.drain()
    return issue


def test_serve_answers_a_comment_once_through_an_outage_and_stops_cleanly(github, issue, start):
    issue.comment("alice", "@bot help")
    [delivery] = github.outbox.drain()
    github.before("POST .*/comments$", faults.BAD_GATEWAY)
    with start(SERVE) as service:
        answers = [service.deliver(delivery) for _ in range(2)]
        assert [answer.status_code for answer in answers] == [202, 202]
        [job] = answers[0].json()["jobs"]
        eventually(lambda: issue.replies)
        url = service.url
        assert requests.get(f"{url}/healthz", timeout=60).status_code == 200
        assert "alice" in requests.get(url, auth=("", "open sesame"), timeout=60).text
        assert service.stop() == 0

    assert len(issue.replies) == 1
    story = [
        line["message"] for line in service.log if line.get("job") == job and line["logger"] == "relbot.jobs"
    ]
    assert story == ["Job started", "Job delayed", "Job started", "Job finished"]
    assert github.token not in service.output
    with pytest.raises(requests.ConnectionError):
        requests.get(url, timeout=60)


@pytest.mark.services
def test_the_procfiles_web_stores_a_job_without_github_for_a_worker_that_starts_later(github, issue, start):
    issue.comment("alice", "/help")
    [delivery] = github.outbox.drain()
    assert start(PROCFILE["release"]).child.wait(60) == 0
    with start(WEB) as web:
        assert web.deliver(delivery).status_code == 202
        assert requests.get(f"{web.url}/healthz", timeout=60).json()["status"] == "no worker alive"
        assert (web.stop(), github.requests) == (0, [])
    with start(PROCFILE["worker"]) as worker:
        eventually(lambda: issue.replies)
        assert worker.stop() == 0


@pytest.mark.services
def test_killing_serve_frees_its_port(start):
    with start(SERVE) as service:
        url = service.url
        service.child.kill()

    def is_closed():
        try:
            return not requests.get(f"{url}/metrics", timeout=60)
        except requests.ConnectionError:
            return True

    assert eventually(is_closed)


@pytest.mark.services
@pytest.mark.parametrize(
    ("command", "environment", "cause"),
    [
        (SERVE, {"GITHUB_WEBHOOK_SECRET": ""}, "GITHUB_WEBHOOK_SECRET"),
        (WEB, {"GITHUB_WEBHOOK_SECRET": ""}, "GITHUB_WEBHOOK_SECRET"),
        (WEB, {"DYNO": "web.1"}, "DATABASE_URL"),
        (WEB, {"RELBOT_CONFIG": "absent.yaml"}, "absent.yaml"),
        ("relbot worker", {"DYNO": "worker.1"}, "DATABASE_URL"),
        ("relbot worker", {"GITHUB_TOKEN": ""}, "GITHUB_TOKEN"),
        ("relbot migrate", {"DYNO": "release.1"}, "DATABASE_URL"),
    ],
)
def test_a_mistake_stops_the_start_and_is_named(start, command, environment, cause):
    with start(command, **environment) as process:
        assert process.child.wait(60) != 0
    assert cause in process.output
    assert "Traceback" not in process.output


@pytest.mark.services
def test_a_port_in_use_is_named(start):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = start(f"{SERVE} --port {taken.getsockname()[1]}")
        assert process.child.wait(60) == 2
    assert "--port" in process.output
