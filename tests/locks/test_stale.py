"""What happens when no tool can run."""

import pytest

from bot.locks.compile_command import options_from

LOCK = '[[package]]\nname = "top"\nversion = "1.0"\nsource = { registry = "https://index.test/simple" }\n'
MANIFEST = '[project]\nname = "app"\ndependencies = ["top==1.0"]\n'


@pytest.fixture
def project(clone, terminal, index, monkeypatch):
    monkeypatch.setattr("bot.locks.table.shutil", type("NothingInstalled", (), {"which": lambda _: None}))
    index.add("top", "1.0", "2.0")
    clone.commit({"app/pyproject.toml": MANIFEST, "app/uv.lock": LOCK, "tests/fixtures/uv.lock": LOCK})
    terminal.configure(discover=True)
    return clone


@pytest.mark.parametrize(
    ("options", "cause"), [((), "`uv` is not installed"), (("--offline",), "`--offline`")]
)
def test_a_bump_is_refused_with_the_command_to_run(project, terminal, options, cause):
    answer = terminal("bump", "top", "2.0", *options)
    assert answer["status"] == "refused"
    assert cause in answer["message"]
    assert "cd app && uv lock --upgrade-package top==2.0" in answer["message"]
    assert "fixtures" not in answer["message"]
    assert list(project.branches()) == ["main"]


DECLARED = {"top": {"pins": [{"requirement": "app/pyproject.toml", "package": "top"}]}}


@pytest.mark.parametrize("config", [{"discover": True, "stale_locks": "warn"}, {"dependencies": DECLARED}])
def test_a_lock_that_is_allowed_to_stay_is_warned_of(project, terminal, config):
    terminal.configure(**config)
    answer = terminal("bump", "top", "2.0")
    assert "`app/uv.lock`" in answer["message"]
    assert "out of date" in answer["message"]
    assert project.changed_files(answer["changes"][0]["commit"], "main") == ["app/pyproject.toml"]


def test_a_bump_of_the_lock_alone_is_refused_whatever_the_setting(project, terminal, index):
    index.add("leaf", "1.0", "2.0")
    project.commit({"app/uv.lock": LOCK + "\n" + LOCK.replace("top", "leaf")})
    terminal.configure(discover=True, stale_locks="warn")
    assert terminal("bump", "leaf", "2.0")["status"] == "refused"


def test_a_workspace_member_of_a_lock_that_relbot_cannot_write_is_refused(clone, terminal):
    root, member = '{"workspaces": ["web"]}', '{"name": "web", "dependencies": {"top": "^1.0.0"}}'
    clone.commit({"package.json": root, "web/package.json": member, "bun.lockb": "#!/usr/bin/env bun\n\0"})
    terminal.configure(discover=True)
    assert "bun install --lockfile-only" in terminal("bump", "top", "2.0.0", "--offline")["message"]


@pytest.mark.parametrize("options", [(), ("--all",)])
def test_sub_projects_go_along_unless_they_would_go_down(project, terminal, options):
    files = {"requirements.txt": "top==1.0\n", "docs/requirements.txt": "top==0.9\n"}
    project.commit(files | {"new/pyproject.toml": MANIFEST.replace("==1.0", ">=3.0")})
    assert "`app/uv.lock`" in terminal("bump", "top", "2.0", *options)["message"]

    terminal.configure(discover=True, stale_locks="warn")
    answer = terminal("bump", "top", "2.0", *options)
    changed = project.changed_files(answer["changes"][0]["commit"], "main")
    assert set(changed) == {*files, "app/pyproject.toml"}
    assert "above `2.0`. `bump top 2.0 --variant new` moves it" in answer["message"]
    lowered = terminal("bump", "top", "2.0", "--variant", "new")["changes"][0]
    assert "downgrade" in lowered["title"].lower()


def test_a_bump_that_changes_nothing_still_names_what_stays(project, terminal):
    project.commit({"requirements.txt": "top==2.0\n"})
    assert "`bump top 2.0 --variant app` moves it" in terminal("bump", "top", "2.0")["message"]


def test_a_run_command_may_refresh_the_lock_instead(project, terminal):
    terminal.configure(discover=True, run={"commands": {"top": [["sh", "-c", "echo >> app/uv.lock"]]}})
    answer = terminal("bump", "top", "2.0")
    assert project.read("app/uv.lock", answer["changes"][0]["commit"]) == LOCK + "\n"


def test_doctor_names_the_missing_tool(project, terminal):
    (finding,) = [each for each in terminal("doctor")["findings"] if each["rule"] == "lock tool uv"]
    assert finding["result"] == "fail"
    assert "`app/uv.lock`" in finding["reason"]


def test_only_allowed_settings_become_options():
    settings = {"generate_hashes": True, "annotate": False, "extra": ["a", "b"], "pip-args": "--no-binary=x"}
    assert options_from(settings) == ["--generate-hashes", "--no-annotate", "--extra=a", "--extra=b"]
