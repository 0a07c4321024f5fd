"""The scheduled check of many dependencies with slow sources."""

from collections.abc import Iterator
from pathlib import Path

import requests
import yaml

from benchmarks import projects
from benchmarks.measure import RELBOT, Row, ratio, timed, whole_process
from tests.index import PackageIndex
from tests.standin import GitHub

_PACKAGES = [f"package-{number}" for number in range(200)]


def run(folder: Path) -> Iterator[Row]:
    with GitHub(folder / "github", validate=False) as github, PackageIndex() as index:
        for package in _PACKAGES:
            index.add(package, *(f"1.{minor}" for minor in range(21)))
        index.delay = 0.1
        repo = projects.host(github, "acme/many")
        pinned = (f"{package}==1.{19 if number < 3 else 20}\n" for number, package in enumerate(_PACKAGES))
        repo.commit({"requirements.txt": "".join(pinned)}, "Pin")
        dependencies = {
            package: {
                "source": {"pypi": package},
                "pins": [{"requirement": "requirements.txt", "package": package}],
            }
            for package in _PACKAGES
        }
        (folder / "config.yaml").write_text(yaml.safe_dump({"dependencies": dependencies}))
        command = [RELBOT, "check", "--repo", repo.name, "--config", str(folder / "config.yaml")]
        places = {"RELBOT_DATA_DIR": str(folder / "data"), "PIP_INDEX_URL": index.url, "RELBOT_PACING": "off"}

        whole_process(command, github.environment() | places)  # opens three PRs and the dashboard
        github.clear_logs()
        seconds, _ = whole_process(command, github.environment() | places)
        with requests.Session() as session:
            in_turn = timed(
                lambda: [
                    session.get(f"{index.url.rstrip('/')}/{name}/").raise_for_status() for name in _PACKAGES
                ]
            )
        yield ratio("`check` of 200 dependencies, whole process", seconds, in_turn, "asking in turn", 0.2)
        yield Row("Its writes when nothing changed", str(len(github.writes)), "", "0", not github.writes)
