"""Reverts of bumps: each pin goes back to its own value."""

import shlex
import sys

import pytest

from tests.standin import Gitlink

FILES = ["matrix.py", "generated-*.yml"]
DEPENDENCIES = {
    "nccl": {
        "variants": {
            cuda: {
                "requires": [{"pypi": f"nccl-{cuda}"}],
                "pins": [{"requirement": FILES, "package": f"nccl-{cuda}"}],
            }
            for cuda in ("cu12", "cu13")
        }
    },
    "cudnn": {"pins": [{"requirement": FILES, "package": "cudnn"}]},
}


def pins(cu12="2.27.5", cu13="2.27.7", cudnn="9.1"):
    return {
        "matrix.py": f'"nccl-cu12=={cu12}"\n"cudnn=={cudnn}"\n"nccl-cu13=={cu13}"\n',
        "generated-a.yml": f"env: cudnn=={cudnn} | nccl-cu12=={cu12} | nccl-cu13=={cu13}\r\n",
    }


@pytest.fixture
def bumped(clone, terminal, index):
    """#10 moved both variants to 2.28.3, and changed some code."""
    index.add("nccl-cu12", "2.27.5", "2.28.3", "2.28.7")
    index.add("nccl-cu13", "2.27.7", "2.28.3", "2.28.7")
    terminal.configure(dependencies=DEPENDENCIES)
    clone.commit(pins() | {"core.c": "old api\n"})
    return clone.commit(pins("2.28.3", "2.28.3") | {"core.c": "new api\n"}, "Bump NCCL (#10)")


def read(clone, answer, paths):
    assert answer["status"] == "done", answer["message"]
    return {path: clone.read(path, answer["changes"][0]["commit"]) for path in paths}


@pytest.mark.parametrize("target", ["10", "nccl"])
def test_a_neighbours_later_change_stays(clone, terminal, bumped, target):
    clone.commit(pins("2.28.3", "2.28.3", cudnn="9.2"), "Bump cuDNN (#11)")
    answer = terminal("revert", target)
    expected = pins(cudnn="9.2") | {"core.c": "old api\n"}
    assert read(clone, answer, expected) == expected
    (change,) = answer["changes"]
    assert "I restored each pin to its own earlier value" in change["body"]
    assert "| `nccl (cu13)` | `2.28.3` | `2.27.7` |" in change["body"]
    assert clone.message(change["commit"]).strip().endswith("\nRelbot-Revert: nccl")
    assert "already being changed" in terminal("bump", "nccl", "2.28.7")["message"]


def test_pins_put_back_by_hand_beside_a_neighbour_are_a_revert(clone, terminal, bumped):
    clone.commit(pins("2.28.3", "2.28.3", cudnn="9.2"), "Bump cuDNN (#11)")
    clone.commit(pins(cudnn="9.2") | {"core.c": "old api\n"}, "Mend H100 (#12)")
    clone.commit(pins(cudnn="9.3"), "Bump cuDNN (#13)")
    assert terminal("revert", "10")["message"].startswith("#10 is already reverted, by #12")


def test_the_rest_must_still_revert_cleanly(clone, terminal, bumped):
    clone.commit(pins("2.28.3", "2.28.3", cudnn="9.2") | {"core.c": "newer api\n"}, "More (#11)")
    answer = terminal("revert", "10")
    assert answer["status"] == "refused"
    assert "later changes in\n\n- `core.c`\n\n" in answer["message"]


def test_a_line_added_since_goes_back_with_the_others(clone, terminal, bumped):
    later = pins("2.28.3", "2.28.3", cudnn="9.2") | {"generated-b.yml": "nccl-cu13==2.28.3\n"}
    clone.commit(later, "Add a job (#11)")
    assert read(clone, terminal("revert", "10"), ["generated-b.yml"]) == {
        "generated-b.yml": "nccl-cu13==2.27.7\n"
    }


def test_a_clean_revert_warns_of_the_line_that_it_leaves(clone, terminal, bumped):
    clone.commit({"generated-b.yml": "nccl-cu13==2.28.3\n"}, "Add a job (#11)")
    answer = terminal("revert", "10")
    assert read(clone, answer, pins()) == pins()
    assert "`2.28.3` in `generated-b.yml:1`" in answer["changes"][0]["body"]


def test_a_dependency_that_moved_again_is_refused_with_commands_that_work(clone, terminal, bumped):
    clone.commit(pins("2.28.7", "2.28.7"), "Bump NCCL again (#11)")
    clone.commit(pins("2.28.7", "2.28.7", cudnn="9.2"), "Bump cuDNN (#12)")
    answer = terminal("revert", "10")
    assert answer["status"] == "refused"
    assert "`nccl` has moved again since, to `2.28.7`, in #11." in answer["message"]
    for line in answer["message"].splitlines():
        if line.startswith("relbot "):
            answer = terminal(*shlex.split(line)[1:])
    assert read(clone, answer, pins()) == pins(cudnn="9.2")


def test_another_variant_may_have_moved(clone, terminal, bumped):
    clone.commit(pins("2.28.7", "2.28.3"), "Bump cu12 (#11)")
    clone.commit(pins("2.28.7", "2.28.7"), "Bump cu13 (#12)")
    assert read(clone, terminal("revert", "11"), pins()) == pins("2.28.3", "2.28.7")


@pytest.mark.parametrize("words", [["11", "--only", "nccl"], ["nccl"]])
def test_one_dependency_comes_out_of_several(clone, terminal, bumped, words):
    clone.commit(pins("2.28.7", "2.28.7", cudnn="9.2"), "Bump both (#11)")
    answer = terminal("revert", *words)
    assert read(clone, answer, pins()) == pins("2.28.3", "2.28.3", cudnn="9.2")

    clone.create_branch("main", answer["changes"][0]["commit"])
    assert terminal("revert", *words)["status"] == "unchanged"
    assert read(clone, terminal("revert", "11"), pins()) == pins("2.28.3", "2.28.3")


def test_only_needs_a_dependency_that_moved(terminal, bumped):
    assert (
        terminal("revert", "10", "--only", "cudnn")["message"] == "#10 did not move `cudnn`. It moved `nccl`."
    )
    assert "no change to the pins of `cudnn`" in terminal("revert", "cudnn")["message"]
    assert terminal("revert", "cudnn", "--only", "nccl")["status"] == "invalid"


def test_a_name_finds_its_change_behind_many_others(clone, terminal, bumped):
    for minor in range(2, 7):
        clone.commit(pins("2.28.3", "2.28.3", cudnn=f"9.{minor}"), f"Bump cuDNN (#1{minor})")
    assert terminal("revert", "NCCL")["changes"][0]["branch"] == "relbot/revert-10"


def test_a_yanked_version_is_not_restored(terminal, index, bumped):
    index.add("nccl-cu13", "2.27.7", yanked="corrupt")
    answer = terminal("revert", "10")
    assert (answer["status"], answer["changes"]) == ("refused", [])
    assert "`nccl (cu13)`: `nccl-cu13` `2.27.7` was yanked: corrupt." in answer["message"]


def test_nothing_else_holds_up_an_emergency(clone, terminal, index, bumped):
    assert terminal("bump", "nccl", "2.28.7")["status"] == "done"
    assert terminal("hold", "nccl", "<2.28", "-m", "too old")["status"] == "done"
    index.down = True
    answer = terminal("revert", "10")
    assert read(clone, answer, pins()) == pins()
    assert "**Warning:** `nccl (cu13)`: `2.27.7` was **not verified**." in answer["changes"][0]["body"]
    assert "goes back to `2.27.7`, which is held" in answer["message"]


def hashed(version, other):
    return f"tool=={version} \\\n    --hash=sha256:{version[0] * 64}\nother=={other}\n"


def image(version, other, flavour="slim"):
    return f"FROM tool:{version}-{flavour}@sha256:{version[0] * 64}\nARG OTHER={other}\n"


REQUIREMENT = {"requirement": "f", "package": "tool"}
IMAGE = {"image": "f", "name": "tool", "value": "{version}-{*}"}


@pytest.mark.parametrize(
    ("pin", "before", "landed", "later", "expected"),
    [
        (REQUIREMENT, hashed("1.0", 1), hashed("2.0", 1), hashed("2.0", 2), hashed("1.0", 2)),
        (IMAGE, image("1.0", 1), image("2.0", 1), image("2.0", 2), image("1.0", 2)),
        (IMAGE, "FROM tool:1.0-slim\n", "FROM tool:2.0-slim\n", "FROM tool:2.0-fat\n", "FROM tool:1.0-fat\n"),
        (
            REQUIREMENT,
            "a: tool==1.0\nx\nb: tool==1.5\n",
            "a: tool==2.0\nx\nb: tool==2.0\n",
            "b: tool==2.0\ny\na: tool==2.0\n",
            "b: tool==1.5\ny\na: tool==1.0\n",
        ),
        (
            REQUIREMENT,
            "tool==1.0 x\ntool==2.0 x\n",
            "tool==2.0 x\ntool==2.0 x\n",
            "tool==2.0 y\ntool==2.0 y\n",
            "tool==1.0 y\ntool==2.0 y\n",
        ),
        (REQUIREMENT, "tool==1.0\ntool==1.5\n", "tool==2.0\ntool==2.0\n", "tool==2.0 y\n", None),
        (REQUIREMENT, "tool==1.0\n", "tool==2.0\n", "tool>=2.0\n", None),
    ],
    ids=["hashes", "digest", "flavour", "reordered", "by position", "untraceable", "pin lost"],
)
def test_each_match_gets_its_own_text_back(clone, terminal, pin, before, landed, later, expected):
    terminal.configure(dependencies={"tool": {"pins": [pin]}})
    for text, message in [(before, "Start"), (landed, "Bump (#1)"), (later, "Later (#2)")]:
        clone.commit({"f": text}, message)
    answer = terminal("revert", "1")
    assert (read(clone, answer, "f")["f"] if answer["changes"] else None) == expected
    assert answer["status"] == ("done" if expected else "refused")


def test_a_submodule_goes_back_beside_its_file(clone, terminal):
    terminal.configure(dependencies={"tool": {"pins": [{"submodule": "sub"}, REQUIREMENT]}})
    clone.commit({"sub": Gitlink("a" * 40), "f": "tool==1.0 x\n"})
    clone.commit({"sub": Gitlink("b" * 40), "f": "tool==2.0 x\n"}, "Bump (#1)")
    clone.commit({"f": "tool==2.0 y\n"}, "Later (#2)")
    answer = terminal("revert", "tool")
    assert read(clone, answer, "f") == {"f": "tool==1.0 y\n"}
    assert clone.gitlink("sub", answer["changes"][0]["commit"]) == "a" * 40


def test_a_generated_file_that_conflicts_is_made_again(clone, terminal):
    generate = [sys.executable, "-c", "open('made', 'w').write(open('f').read().upper())"]
    terminal.configure(dependencies={"tool": {"pins": [REQUIREMENT]}}, run={"commands": {"tool": [generate]}})
    for text, message in [("tool==1 x", "Start"), ("tool==2 x", "Bump (#1)"), ("tool==2 y", "Later (#2)")]:
        clone.commit({"f": text, "made": text.upper()}, message)
    assert read(clone, terminal("revert", "1"), ["made"]) == {"made": "TOOL==1 Y"}
