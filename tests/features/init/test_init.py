"""`relbot init`, as a newcomer runs it."""

import json

import pytest
from click.testing import CliRunner

from bot.cli import relbot
from tests.index import PackageIndex
from tests.standin.gitrepo import GitRepo


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    monkeypatch.setenv("RELBOT_DATA_DIR", str(tmp_path / "data"))

    def run(repo, *arguments):
        result = CliRunner().invoke(
            relbot, [*arguments, "--repo", str(repo.path), "--json"], catch_exceptions=False
        )
        answer = json.loads(result.stdout)
        return answer["status"], answer["message"]

    return run


@pytest.fixture
def clone(tmp_path):
    clone = GitRepo(tmp_path / "clone", bare=False)
    clone.commit(
        {"requirements.txt": "gizmo==1.0\n", "Dockerfile": "FROM a/b:latest\nRUN pip install gizmo==1.0\n"}
    )
    return clone


def test_two_commands_lead_to_a_first_bump_branch(run, clone, monkeypatch):
    status, message = run(clone, "init")
    assert status == "done"
    assert "| `gizmo` | 1.0 | 2 |" in message
    assert "1 place that I do not understand" in message
    assert f"relbot bump gizmo --repo {clone.path}" in message
    assert run(clone, "validate")[0] == "done"
    with PackageIndex() as index:
        index.add("gizmo", "1.0", "1.1")
        monkeypatch.setenv("PIP_INDEX_URL", index.url)
        assert run(clone, "bump", "gizmo")[0] == "done"
    assert clone.read("Dockerfile", "relbot/bump-gizmo").endswith("gizmo==1.1\n")


def test_a_configuration_is_never_overwritten(run, clone):
    config = clone.path / ".github/relbot.yaml"
    config.parent.mkdir()
    config.write_text("mine: [")
    assert run(clone, "init")[0] == "refused"
    status, message = run(clone, "init", "--dry-run")
    assert (status, "discover: true" in message) == ("planned", True)
    assert config.read_text() == "mine: ["


def test_a_bare_clone_needs_a_commit_and_a_place_for_the_file(run, tmp_path):
    bare, config = GitRepo(tmp_path / "bare.git"), str(tmp_path / "relbot.yaml")
    assert "no commit to scan" in run(bare, "init", "--config", config)[1]
    bare.commit({"README": "nothing is pinned"})
    assert "`--config FILE`" in run(bare, "init")[1]
    assert "I found no pins" in run(bare, "init", "--config", config)[1]
    assert run(bare, "validate", "--config", config)[0] == "done"


def test_a_file_that_the_clone_lacks_is_passed_over_and_a_package_is_the_example(run, clone):
    clone.commit({"huge.json": "{}", ".github/workflows/ci.yml": "steps:\n  - uses: acme/act@v1.0.0\n"})
    oid = clone.git("rev-parse", "HEAD:huge.json")
    (clone.path / ".git/objects" / oid[:2] / oid[2:]).unlink()

    status, message = run(clone, "init", "--offline")
    assert (status, "| `acme/act` |" in message, "relbot bump gizmo" in message) == ("done", True, True)
