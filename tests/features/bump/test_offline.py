"""`--offline` on `bump` and `status`. Every source here is one that cannot answer."""

import pytest

from tests.standin import Gitlink

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def pin(clone, terminal, tmp_path):
    def pin(content, *, tag=None, source=None, **keys):
        clone.commit({"pin": content}, "Start")
        source = source or {"git": str(tmp_path / "gone"), **({"tag": tag} if tag else {})}
        kind = "submodule" if isinstance(content, Gitlink) else "file"
        terminal.configure(dependencies={"lib": {"source": source, "pins": [{kind: "pin", **keys}]}})

    return pin


@pytest.mark.parametrize(
    ("old", "value", "tag", "typed", "new"),
    [
        ("1.0", "{version}", None, "v1.1", "1.1"),
        ("v1.0", "{tag}", None, "1.1", "v1.1"),
        ("1.0", "{tag}", None, "v1.1", "1.1"),
        ("lib-1.0", "{tag}", "lib-{version}", "1.1", "lib-1.1"),
        ("v1.0-1", "{tag}", "v{version}-{*}", "v1.1-3", "v1.1-3"),
    ],
)
def test_the_version_is_taken_as_told(clone, terminal, pin, old, value, tag, typed, new):
    pin(f"{old}\n", value=value, tag=tag)
    (change,) = terminal("bump", "lib", typed, "--offline")["changes"]
    assert clone.read("pin", change["commit"]) == f"{new}\n"
    assert change["title"] == "Bump lib from 1.0 to 1.1"
    assert "**not verified**" in change["body"]


def test_a_commit_must_be_given_in_full(clone, terminal, pin):
    pin(Gitlink(OLD))
    assert "full SHA" in terminal("bump", "lib", "1.1", "--offline")["message"]
    assert "full SHA" in terminal("bump", "lib", "--ref", "bbbbbbb", "--offline")["message"]
    (change,) = terminal("bump", "lib", "1.1", "--ref", NEW, "--offline")["changes"]
    assert clone.gitlink("pin", change["commit"]) == NEW


def test_what_only_a_source_knows_is_not_guessed(terminal, pin):
    pin("v1.0-1\n", value="{tag}", tag="v{version}-{*}")
    assert "Name the version" in terminal("bump", "lib", "--offline")["message"]
    assert "in the shape of `v1.0-1`" in terminal("bump", "lib", "1.1", "--offline")["message"]
    pin(f"1.0 {'c' * 64}\n", value="{version} {sha256}", of="http://127.0.0.1:9/{version}.zip")
    answer = terminal("bump", "lib", "1.1", "--offline")
    assert answer["status"] == "refused"
    assert "`--offline` asks no source" in answer["message"]


def test_status_shows_the_pins_alone(terminal, pin):
    pin("1.0\n")
    assert terminal("status")["status"] == "failed"
    answer = terminal("status", "--offline", "--strict")
    assert answer["status"] == "done"
    assert "| `lib` | `1.0` |  | not asked |" in answer["message"]
    assert "not verified" in answer["message"]
