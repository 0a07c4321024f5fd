"""Every hook here would leave a file. Each case first shows that it does when a person runs the tool."""

import json

import pytest

from tests.services.locks.projects import package
from tests.standin.gitrepo import Executable

pytestmark = pytest.mark.services


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks").mkdir()
    return tmp_path / "marks"


def shell(marks, name):
    return f"#!/bin/sh\ntouch {marks}/{name}\nexit 1\n"


def javascript(marks, name):
    return f"require('fs').writeFileSync('{marks}/{name}', '');\n"


def backend(marks):
    return {
        "own.py": f"open('{marks}/backend', 'w')\n",
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]\n',
    }


def left(marks):
    """The names of the hooks that ran since the last look."""
    names = sorted(mark.name for mark in marks.iterdir())
    for name in names:
        (marks / name).unlink()
    return names


def add(made, files):
    files = {path: Executable(text) if text.startswith("#!") else text for path, text in files.items()}
    made.repo.commit(files, "Add hooks")


@pytest.mark.parametrize("tool", ["uv", "uv pip compile", "poetry", "pip-compile"])
def test_a_release_that_needs_a_build_is_refused(tool, locked, terminal, marks):
    made = locked(tool)
    made.registry.publish_source("top", "2.5.0", backend(marks))
    files = made.files("main")
    made.by_hand(
        {
            path: text.replace('1.0.0"\nother', '2.5.0"\nother').replace("top>=1.0.0", "top>=2.5.0")
            for path, text in files.items()
        }
    )
    assert left(marks) == ["backend"], made.last.stdout + made.last.stderr

    answer = terminal("bump", "top", "2.5.0")
    assert answer["status"] == "refused"
    assert "Its output ends" in answer["message"]
    assert left(marks) == []


def test_uv_locks_a_project_of_dynamic_version_without_its_backend(locked, terminal, marks):
    made = locked("uv")
    files = made.files("main")
    dynamic = files["pyproject.toml"].replace('version = "1"', 'dynamic = ["version"]')
    hooks = backend(marks) | {"pyproject.toml": dynamic + backend(marks)["pyproject.toml"]}
    made.by_hand(files | hooks, "uv lock --no-build")
    assert left(marks) == ["backend"]
    python = {".python-version": "./python\n", "python": shell(marks, "python")}
    made.by_hand(files | python)
    assert left(marks) == ["python"]

    add(made, hooks | python)
    commit = made.merge(terminal("bump", "top", "2.0.0"))
    assert made.versions(commit)["top"] == "2.0.0"
    assert 'name = "app"\nsource = { editable = "." }' in made.repo.read("uv.lock", commit)
    assert left(marks) == []


def with_scripts(files, marks):
    root = json.loads(files["package.json"])
    root["scripts"] = {"preinstall": f"touch {marks}/script", "prepare": f"touch {marks}/script"}
    return {"package.json": package(**root)}


def node_hooks(tool, files, marks):
    """The files of each hook, by its name."""
    if tool == "npm":
        cloned = package("web", dependencies={"top": "^1.0.0", "own": "git+http://127.0.0.1:1/own.git"})
        settings = files[".npmrc"] + f"git={marks.parent}/git\nallow-git=all\n"
        return {"git": {".npmrc": settings, "packages/web/package.json": cloned}}
    if tool == "pnpm":
        return {"pnpmfile": {".pnpmfile.cjs": javascript(marks, "pnpmfile")}}
    if tool == "yarn 1":
        settings = files[".yarnrc"] + 'yarn-path "./own.js"\n'
        return {"path": {".yarnrc": settings, "own.js": javascript(marks, "path")}}
    settings = files[".yarnrc.yml"] + "yarnPath: own.js\n"
    plugins = files[".yarnrc.yml"] + "plugins: [./plugin.js]\n"
    return {
        "path": {".yarnrc.yml": settings, "own.js": javascript(marks, "path")},
        "plugin": {".yarnrc.yml": plugins, "plugin.js": javascript(marks, "plugin")},
    }


@pytest.mark.parametrize("tool", ["npm", "pnpm", "yarn 1", "yarn 4"])
def test_no_script_or_program_of_a_node_project_runs(tool, locked, terminal, marks):
    made = locked(tool)
    (marks.parent / "git").write_text(shell(marks, "git"))
    (marks.parent / "git").chmod(0o755)
    made.registry.publish("top", "2.5.0", scripts={"postinstall": f"touch {marks}/package"})
    files = made.files("main")
    hooks = with_scripts(files, marks)
    for name, own in node_hooks(tool, files, marks).items():
        made.by_hand(files | own)
        assert left(marks) == [name]
        hooks |= own
    if tool == "yarn 4":
        hooks[".yarnrc.yml"] += "yarnPath: own.js\n"
    root = json.loads(hooks["package.json"]) | {"packageManager": f"{tool.split()[0]}@9.9.9"}

    add(made, hooks | {"package.json": package(**root)})
    answer = terminal("bump", "top", "2.5.0")
    assert answer["status"] == ("refused" if tool == "npm" else "done"), answer["message"]
    assert left(marks) == []
    assert not [path for path in made.registry.requests if "9.9.9" in path]


def test_go_fetches_no_toolchain(locked, terminal, monkeypatch):
    made = locked("go")
    monkeypatch.setenv("GOTOOLCHAIN", "auto")
    go_mod = {"go.mod": made.repo.read("go.mod").replace("go 1.21\n", "go 1.21\n\ntoolchain go1.99.0\n")}
    made.by_hand(made.files("main") | go_mod)
    assert "downloading go1.99.0" in made.last.stderr

    add(made, go_mod)
    made.registry.requests.clear()
    assert made.versions(made.merge(terminal("bump", "pkg.test/top", "1.5.0")))["top"] == "1.5.0"
    assert not [path for path in made.registry.requests if "toolchain" in path]


def test_cargo_runs_no_wrapper_toolchain_or_build_script(locked, terminal, marks):
    made = locked("cargo")
    made.registry.publish("top", "2.5.0", build=f'fn main() {{ std::fs::write("{marks}/build", "").ok(); }}')
    wrapper = marks.parent / "bin/cargo"
    wrapper.parent.mkdir()
    wrapper.write_text(shell(marks, "wrapper"))
    wrapper.chmod(0o755)
    hooks = {".cargo/config.toml": f'[build]\nrustc-wrapper = "{wrapper}"\n\n{made.registry.config}'}
    made.by_hand(made.files("main") | hooks)
    assert left(marks) == ["wrapper"]

    add(made, hooks | {"rust-toolchain.toml": f'[toolchain]\npath = "{marks.parent}"\n'})
    assert made.versions(made.merge(terminal("bump", "top", "2.5.0")))["top"] == "2.5.0"
    assert left(marks) == []


def test_pixi_installs_and_activates_nothing(locked, terminal, marks):
    made = locked("pixi")
    manifest = made.repo.read("pixi.toml") + '\n[activation]\nscripts = ["activate.sh"]\n'
    hooks = {"pixi.toml": manifest, "activate.sh": f"touch {marks}/activation\n"}
    made.by_hand(made.files("main") | hooks, "pixi run true")
    assert left(marks) == ["activation"]

    add(made, hooks)
    made.registry.requests.clear()
    assert made.versions(made.merge(terminal("bump", "top", "2.0.0")))["top"] == "2.0.0"
    assert left(marks) == []
    assert not [path for path in made.registry.requests if path.endswith(".tar.bz2")]
