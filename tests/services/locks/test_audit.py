"""`audit --fix` where a lock holds the affected version."""

import pytest

from tests.advisories import record, write_records

pytestmark = pytest.mark.services


@pytest.mark.parametrize(("tool", "ecosystem"), [("uv", "PyPI"), ("npm", "npm"), ("cargo", "crates.io")])
def test_the_lock_moves_to_the_smallest_fix_on_each_branch(tool, ecosystem, locked, terminal, tmp_path):
    made = locked(tool)
    made.repo.git("branch", "release/1.0", "main")
    flaws = [
        record(f"X-{name}", made.project.prefix + name, ("0", "1.1.0"), ecosystem=ecosystem)
        for name in ("leaf", "other")
    ]
    terminal.configure(advisories={"source": write_records(tmp_path / "records", *flaws)})
    answer = terminal("audit", "--fix")
    start = {"top": "1.0.0", "leaf": "1.0.0", "other": "1.0.0"}
    assert [(each["base"], made.versions(each["commit"])) for each in answer["changes"]] == [
        (base, start | {name: "1.1.0"}) for name in ("leaf", "other") for base in ("main", "release/1.0")
    ], answer["message"]
    assert answer["verdict"] == "manager-call"
