import pytest

from bot.core.errors import Rejected


def test_every_attempt_and_status_oldest_first(github, repo, pull, forge):
    repo.check(pull.head, "test", "failure", title="2 failed", summary="test_nccl")
    repo.status(pull.head, "docs", "pending", "Building")
    repo.check(pull.head, "test", "success")
    repo.check(pull.head, "scan", None, app="scanner")
    repo.check("main", "test", "failure")

    assert [(c.kind, c.name, c.state, c.detail, c.summary, c.author) for c in forge.checks(pull.head)] == [
        ("run", "test", "failed", "failure", "2 failed\ntest_nccl", "github-actions"),
        ("status", "docs", "pending", "pending", "Building", "ci-service"),
        ("run", "test", "passed", "success", "", "github-actions"),
        ("run", "scan", "pending", "in_progress", "", "scanner"),
    ]
    assert len(github.requests) == 2


def test_only_three_conclusions_pass(repo, forge):
    states = {
        "passed": ["success", "neutral", "skipped"],
        "failed": ["failure", "cancelled", "timed_out", "action_required"],
        "pending": ["queued", "in_progress", "waiting", "requested", "pending"],
    }
    expected = {word: state for state, words in states.items() for word in words}
    sha = repo.sha()
    assert forge.checks(sha) == []
    for word in expected:
        repo.check(sha, word, word)

    assert {check.detail: check.state for check in forge.checks(sha)} == expected


def test_checks_are_read_across_pages(repo, forge):
    repo.webhooks, sha = False, repo.sha()
    for n in range(101):
        repo.check(sha, f"job {n}")
        repo.status(sha, f"status {n}")

    assert len(forge.checks(sha)) == 202


def test_a_status_is_made_to_fit(github, repo, forge):
    forge.set_status(repo.sha(), "relbot/pins", "failure", "🚫 " + "x" * 200)

    status = repo.latest_status(repo.sha(), "relbot/pins")
    assert (status.state, status.description, status.author) == ("failure", "x" * 139 + "…", "relbot")
    assert len(github.requests) == 1


def test_workflow_runs_and_reruns(repo, pull, forge):
    repo.check(pull.head, "lint", workflow="trunk", ref="ciflow/trunk/1")
    repo.check(pull.head, "test", "failure", workflow="trunk")
    other = repo.check(pull.head, "h100", "failure", workflow="h100")
    trunk, h100 = forge.workflow_runs(pull.head)
    assert (trunk.name, trunk.ref, trunk.state, h100.suite) == (
        "trunk",
        "ciflow/trunk/1",
        "failed",
        other.suite.id,
    )

    forge.rerun_failed_jobs(trunk.id)
    forge.rerun_job(other.id)

    assert repo.reruns == ["test", "h100"]
    assert [(run.attempt, run.state) for run in forge.workflow_runs(pull.head)] == [(2, "pending")] * 2
    with pytest.raises(Rejected, match="already running"):
        forge.rerun_failed_jobs(trunk.id)
