"""`heroku.yml` repeats the Procfile, and must not drift from it or from the Dockerfile."""

from pathlib import Path

import yaml

from tests.web.processes import PROCFILE

ROOT = Path(__file__).parents[2]


def test_it_runs_the_procfiles_commands_in_a_stage_that_has_no_entry_point():
    manifest = yaml.safe_load((ROOT / "heroku.yml").read_text())
    (release,), (worker,) = manifest["release"]["command"], manifest["run"]["worker"]["command"]
    assert {"release": release, "web": manifest["run"]["web"], "worker": worker} == PROCFILE

    target = manifest["build"]["docker"]["web"]["target"]
    above, stage = (ROOT / "Dockerfile").read_text().split(f" AS {target}\n")
    assert "ENTRYPOINT" not in above + stage.partition("\nFROM ")[0]
    assert "!config.yaml" in (ROOT / ".dockerignore").read_text().split()
