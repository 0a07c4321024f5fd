"""Single checks of `doctor`. tests/scenarios/test_doctor.py runs the whole of it."""

import shutil

from bot.config import Config
from bot.core.settings import Settings
from bot.doctor import access, machine
from tests.standin import faults


def test_a_token_that_cannot_read_checks_is_found_by_trying(github, repo, forge):
    github.before("check-runs", faults.error(403, "Resource not accessible by personal access token"))

    refused, allowed = (next(access.reads_ci(forge, repo.sha("main"))) for _ in range(2))

    assert (refused.result, allowed.result) == ("fail", "pass")
    assert "Use an App" in refused.reason


def test_a_pause_of_a_misspelt_repository_is_pointed_out():
    config = Config(repositories=["acme/torchlet"], paused=["acme/torchlit"], dry_run=True)

    (finding,) = machine.switches(config)

    assert (finding.rule, finding.result) == ("paused", "review")
    assert "Did you mean `acme/torchlet`?" in finding.reason


def test_a_disk_with_too_little_room_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_LEAST_FREE_BYTES", shutil.disk_usage(tmp_path).total + 1)

    (finding,) = machine.data_folder(Settings(tmp_path, tmp_path / "absent"))

    assert (finding.result, "is full" in finding.reason) == ("fail", True)
