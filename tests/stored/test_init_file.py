"""A file that release 0.1's `init` wrote keeps working, and turns no discovery on."""

from pathlib import Path

from tests.harness import Terminal

DOCKERFILE = "FROM acme/base:2.1-slim\nARG GIZMO_VERSION=1.0\nRUN pip install gizmo==1.0\n"


def test_it_is_valid_and_its_pins_move(clone, index):
    index.add("gizmo", "1.0", "1.1")
    clone.commit(
        {
            "Dockerfile": DOCKERFILE,
            "requirements.txt": "gizmo==1.0\nadded-later==1.0\n",
            "ci/pins/codec-cu12.txt": "3.2.0\n",
            ".github/workflows/ci.yml": "steps:\n  - uses: acme/setup@v1.0.0\n",
        }
    )
    terminal = Terminal(clone.path, Path(__file__).with_name("init-v1.yaml"))
    assert terminal("validate")["status"] == "done"
    names = [finding["rule"] for finding in terminal("status", "--offline")["findings"]]
    assert names == ["base", "codec", "gizmo", "setup"]
    assert terminal("bump", "gizmo")["status"] == "done"
    assert clone.read("Dockerfile", "relbot/bump-gizmo") == DOCKERFILE.replace("=1.0", "=1.1")
