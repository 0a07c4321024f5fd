"""What a command loads, and what it leaves as it was."""

import os
import subprocess
import sys

import pytest

from bot.git.runner import GitRunner

RUN = """
import os, sys
before = dict(os.environ)
from bot.__main__ import main
try:
    main()
finally:
    print("croniter" in sys.modules, os.environ == before)
"""


@pytest.mark.parametrize(("command", "loads"), [("status", False), ("validate", True)])
def test_only_validate_loads_croniter_and_none_edits_the_environment(clone, tmp_path, command, loads):
    clone.commit({"pin": "1.0\n"})
    config = tmp_path / "c.yaml"
    config.write_text("schedule: 0 2 * * *\ndependencies: {lib: {pins: [{file: pin}]}}\n")
    words = [sys.executable, "-c", RUN, command, "--repo", clone.path, "--config", config]

    output = subprocess.check_output(words, text=True, env=os.environ | {"RELBOT_DATA_DIR": str(tmp_path)})

    assert output.splitlines()[-1] == f"{loads} True"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("0 2 31 2 *", "no date that exists"),
        ("0 2 * 13 *", "the month must be"),
        ("61 0 2 * * *", "the second must be"),
        ("R 2 * * *", "random"),
        ("nightly", "expected five cron fields"),
        ("0 2 29 FEB *", "is valid"),
    ],
)
def test_validate_refuses_the_schedules_that_the_clock_does(clone, terminal, line, said):
    clone.commit({"a": "a\n"})
    terminal.configure(schedule=line)

    assert said in terminal("validate")["message"]


def test_a_hooks_variables_do_not_reach_git_and_stay_set(clone, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/nowhere")

    assert GitRunner(clone.path)("rev-parse", "--git-dir").text == "."
    assert os.environ["GIT_DIR"] == "/nowhere"


def test_a_missing_git_is_named(tmp_path):
    words = [sys.executable, "-m", "bot", "status", "--repo", tmp_path]
    result = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"PATH": ""}, check=False)

    assert "Git is not installed" in result.stdout + result.stderr
