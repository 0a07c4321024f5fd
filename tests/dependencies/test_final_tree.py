"""What is judged, overridden and pushed is the tree after the `run` commands."""

import pytest

from tests.features.release.releasing import release_2_1

BUMP = ("bump", "lib", "1.0.1", "--base", "release/2.0", "-c", "critical", "--fixes", "#1")
PINNED = {"lib": {"pins": [{"file": "pin"}]}}


def running(script, name="lib"):
    return {"commands": {name: [["sh", "-c", script]]}, "sandbox": []}


@pytest.fixture
def cut(clone):
    clone.create_branch("release/2.0", clone.commit({"pin": "1.0.0\n"}))
    clone.tag("v2.0.0")


@pytest.mark.parametrize(("lines", "passes"), [(5, True), (5000, False)])
def test_a_release_bump_is_judged_with_its_generated_files(terminal, cut, lines, passes):
    terminal.configure(dependencies=PINNED, run=running(f"seq {lines} > generated.py"))

    results = {finding["rule"]: finding["result"] for finding in terminal(*BUMP)["findings"]}

    assert (results["size"] == "pass") is passes


def test_an_override_runs_the_commands_once_and_covers_their_output(bot, small, tmp_path):
    release_2_1(small)
    script = f"echo run >> {tmp_path}/runs; cp {tmp_path}/runs stamp; seq 5000 > generated.py"
    dependencies = {"tool": {"pins": [{"file": "VERSION"}]}}
    bot.configure(shipped=False, dependencies=dependencies, run=running(script, "tool"))

    bot.ask(small.thread(1), "@bot bump tool 1.1 --base release/2.1 --override needed", by="maya")

    (pull,) = small.open_pulls
    assert (tmp_path / "runs").read_text() == "run\n"
    assert small.latest_status(pull.head, "relbot/release").state == "success"


def test_a_pick_does_not_leave_an_old_checksum_beside_the_new_version(clone, terminal):
    pins = [{"regex": "deps.sh", "pattern": r"LIB_VERSION=(?P<value>\S+)"}]
    terminal.configure(dependencies={"lib": {"pins": pins}})
    clone.create_branch(
        "release/2.0", clone.commit({"deps.sh": f"LIB_VERSION=1.0.0\nLIB_SHA256={'ab' * 32}\n"})
    )
    clone.tag("v2.0.0")
    clone.commit({"deps.sh": "LIB_VERSION=1.0.0\n"})
    clone.commit({"deps.sh": "LIB_VERSION=1.0.1\n"}, "Update (#3)")

    answer = terminal("cherry-pick", "3", "--onto", "release/2.0", "--override", "needed")

    assert answer["status"] == "refused"
    assert "`deps.sh:2` would stay beside a new version" in answer["message"]
