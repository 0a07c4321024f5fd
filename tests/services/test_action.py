"""The example workflow and the action, as far as they can be tried without GitHub."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.services

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / "examples" / "relbot-workflow.yml").read_text()


@pytest.mark.parametrize("action", ["acme/relbot@main", "./"], ids=["as shipped", "against action.yml"])
def test_actionlint_accepts_the_example(tmp_path, action):
    """Of a local action it checks the metadata too, and the inputs that the workflow gives it."""
    assert shutil.which("actionlint"), "actionlint is not on PATH (conda-forge has it)."
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    (workflows := tmp_path / ".github" / "workflows").mkdir(parents=True)
    (workflows / "relbot.yml").write_text(EXAMPLE.replace("acme/relbot@main", action))

    linted = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)

    assert (linted.returncode, linted.stdout, linted.stderr) == (0, "", "")


def test_the_actions_last_step_answers_a_comment_and_imports_nothing_from_the_workspace(github, tmp_path):
    repo = github.create_repo("acme/torchlet", {"README.md": "hello\n"})
    issue = repo.open_issue("alice", "Questions", "")
    issue.comment("alice", "@bot help")
    (tmp_path / "event.json").write_text(json.dumps(github.outbox[-1].payload))
    (workspace := tmp_path / "workspace").mkdir()
    (workspace / "bot.py").write_text("raise SystemExit('imported from the workspace')\n")
    (tmp_path / "relbot-venv").symlink_to(sys.prefix)  # in place of the step that installs relbot
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    runner = {
        "GITHUB_TOKEN": github.token,
        "GITHUB_API_URL": github.api_url,
        "GITHUB_EVENT_NAME": "issue_comment",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_REPOSITORY": repo.name,
        "GITHUB_WORKSPACE": str(workspace),
        "RUNNER_TEMP": str(tmp_path),
    }
    environment = os.environ | dict.fromkeys(step["env"], "") | runner

    subprocess.run(["bash", "-e", "-c", step["run"]], cwd=workspace, env=environment, check=True)

    assert len(issue.replies) == 1
