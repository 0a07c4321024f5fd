"""Each real tool, through the commands."""

import pytest

from tests.services.locks.projects import PROJECTS

pytestmark = pytest.mark.services


@pytest.mark.parametrize("tool", PROJECTS)
def test_a_lock_ends_at_the_very_version_and_goes_back(tool, locked, terminal):
    made = locked(tool)
    prefix, new = made.project.prefix, f"{made.project.top}.0"
    start = dict.fromkeys(["top", "leaf", "other"], "1.0.0")
    assert made.versions("main") == start

    answer = terminal("bump", f"{prefix}top", new)
    bump = made.merge(answer)
    assert made.versions(bump) == start | {"top": new, "extra": "1.0.0"}
    assert f"Also moved in `{made.project.lock}`: `{prefix}extra 1.0.0`." in answer["message"]

    only_locked = made.merge(terminal("bump", f"{prefix}leaf", "1.1.0"))
    assert made.versions(only_locked) == made.versions(bump) | {"leaf": "1.1.0"}
    assert made.repo.changed_files(only_locked, bump) in ([made.project.lock], ["go.mod", "go.sum"])
    made.require_settled(only_locked)

    revert = made.merge(terminal("revert", bump, "-m", "It broke", "-c", "weird"))
    assert made.versions(revert) == start | {"leaf": "1.1.0"}
