"""The sweep and `doctor`, with the real service on PostgreSQL."""

import json

import pytest

from tests.harness import run_relbot
from tests.jobs.samples import eventually
from tests.live import QUICK
from tests.web.processes import Process

pytestmark = pytest.mark.services


@pytest.fixture
def issue(github):
    return github.create_repo("acme/torchlet", {"README.md": "hello\n"}).open_issue("alice", "Questions", "")


@pytest.fixture
def settings(github, postgres, tmp_path):
    (config := tmp_path / "config.yaml").write_text("repositories: [acme/torchlet]\n")
    return (
        github.environment() | QUICK | {"RELBOT_CONFIG": str(config), "DATABASE_URL": postgres.new_database()}
    )


def test_a_worker_answers_what_was_asked_while_it_was_down_and_nothing_older(
    github, issue, settings, tmp_path
):
    github.advance(seconds=-30)
    issue.comment("alice", "@bot help")
    github.advance(seconds=30)
    settings["RELBOT_SWEEP_SECONDS"] = "0.5"
    with Process("relbot worker", settings, tmp_path) as worker:
        worker.logged("Job finished")
    missed = issue.comment("alice", "@bot help")

    with Process("relbot worker", settings, tmp_path):
        eventually(lambda: issue.replies)

    assert [reply.partition("\n")[0] for reply in issue.replies] == [
        f"<!-- relbot:reply issue_comment-{missed.id} -->"
    ]


def test_doctor_follows_a_database_from_empty_to_down(issue, settings, postgres, tmp_path, monkeypatch):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)

    def finding(rule):
        findings = json.loads(run_relbot("doctor", "--json").out)["findings"]
        return next(f"{each['result']}: {each['reason']}" for each in findings if each["rule"] == rule)

    for _ in range(2):  # the first look did not set it up
        assert finding("database").endswith("it is not set up; run `relbot migrate`.")
    with Process("relbot worker", settings, tmp_path) as worker:
        worker.logged("Worker started")
        assert finding("workers") == "pass: 1 worker alive."
    postgres.stop()
    assert finding("database").endswith("Check DATABASE_URL, and that the database is running.")
