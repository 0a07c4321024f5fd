"""Automerge with no server, through the events that the example workflow subscribes to."""

from pathlib import Path

import pytest
import yaml

from tests.terminal.test_handle_event import OWN_CONFIG, handle, repo, workspace  # noqa: F401

EXAMPLE = Path(__file__).parents[2] / "examples" / "relbot-workflow.yml"


@pytest.mark.parametrize("last", ["pull_request_review", "workflow_run"])
def test_automerge_does_not_wait_for_its_own_workflow(github, repo, handle, monkeypatch, last):  # noqa: F811
    assert last in yaml.safe_load(EXAMPLE.read_text())[True]  # YAML reads `on` so
    monkeypatch.setenv("GITHUB_WORKFLOW_REF", f"{repo.name}/.github/workflows/relbot.yml@refs/heads/main")
    repo.commit({".github/relbot.yaml": f"{OWN_CONFIG}    automerge: true\n"})
    handle("schedule", {})
    (pull,) = repo.open_pulls
    repo.check(pull.head, "relbot", "failure", workflow="relbot", event="pull_request_target")
    repo.check(pull.head, "relbot", None, workflow="relbot", event="pull_request_review")
    repo.check(pull.head, "test", "success" if last == "pull_request_review" else None)
    pull.review("alice")
    handle("pull_request_review")
    if last == "workflow_run":
        assert not pull.merged
        repo.check(pull.head, "test")
        handle(last, github.outbox[-1].payload | {"workflow_run": {"head_sha": pull.head}})

    assert pull.merged
