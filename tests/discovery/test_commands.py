"""Commands on a clone whose configuration declares nothing."""

import pytest

from bot.discovery import scanning
from tests.standin import Gitlink, GitRepo

HOOK = "repos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v{}\n"


@pytest.fixture(autouse=True)
def _discover(terminal):
    terminal.configure(discover=True)


def changed(clone, answer):
    """The files of the answer's one change that differ from the main branch."""
    [change] = answer["changes"]
    paths = clone.git("diff", "--name-only", "main", change["commit"]).split()
    return {path: clone.git("show", f"{change['commit']}:{path}").strip() for path in paths}


@pytest.mark.parametrize("typed", ["actions/setup-x", "Actions/Setup_X", "setup-x"])
def test_an_action_is_found_by_any_spelling_and_titled_in_full(clone, terminal, typed):
    clone.commit({"ci.yml": "- uses: actions/setup-x@v2\n- uses: actions/setup-x@v3.1\n"})
    answer = terminal("bump", typed, "4", "--offline")
    assert changed(clone, answer) == {"ci.yml": "- uses: actions/setup-x@v4\n- uses: actions/setup-x@v4"}
    assert answer["changes"][0]["title"].startswith("Bump actions/setup-x ")


def test_a_short_name_that_fits_two_is_a_question(clone, terminal):
    clone.commit({"ci.yml": "- uses: a/cache@v1\n- uses: b/cache@v1\n"})
    assert "`a/cache` or `b/cache`" in terminal("bump", "cache", "2", "--offline")["message"]


@pytest.mark.parametrize("typed", ["ruff", "ruff-pre-commit"])
def test_a_tool_and_its_hook_move_together(clone, terminal, typed):
    clone.commit({".pre-commit-config.yaml": HOOK.format("0.1.0"), "requirements.txt": "ruff==0.2.0\n"})
    assert changed(clone, terminal("bump", typed, "0.3.0", "--offline")) == {
        ".pre-commit-config.yaml": HOOK.format("0.3.0").strip(),
        "requirements.txt": "ruff==0.3.0",
    }


def test_a_version_that_yaml_would_misread_gets_quotes(clone, terminal):
    step = "- uses: ./python\n  with:\n    python-version: {}"
    clone.commit({"ci.yml": step.format("3.9"), ".python-version": "3.9\n"})
    answer = terminal("bump", "python", "3.10", "--offline")
    assert changed(clone, answer) == {"ci.yml": step.format('"3.10"'), ".python-version": "3.10"}


def test_the_check_leaves_a_range_that_admits_the_release_and_a_named_bump_raises_it(clone, terminal, index):
    for package in "abcd":
        index.add(package, "1.5", "2.0")
    clone.commit({"requirements.txt": "a>=1\nb~=1.5\nc>=1.0,<2\nd>=1.0\n", "ci.sh": "pip install d==1.5\n"})
    assert "| `a` | `>=1` | `2.0` | up to date |" in terminal("status")["message"]
    assert terminal("status", "--strict")["status"] == "done"
    moved = [changed(clone, {"changes": [change]}) for change in terminal("check")["changes"]]
    assert moved == [{"requirements.txt": "a>=1\nb~=2.0\nc>=1.0,<2\nd>=1.0"}, {"ci.sh": "pip install d==2.0"}]
    assert changed(clone, terminal("bump", "a", "1.5"))["requirements.txt"].startswith("a>=1.5\n")
    refusal = terminal("bump", "c", "2.0")
    assert (refusal["status"], "<2" in refusal["message"]) == ("refused", True)


def test_the_check_leaves_a_lower_bound_at_the_very_version_that_it_moves(clone, terminal, index):
    index.add("gizmo", "1.5.0", "2.0.0")
    bounds = {"pyproject.toml": 'dependencies = ["gizmo>=1.5.0"]\n', "meta.yaml": "- gizmo >=1.5.0\n"}
    clone.commit({"requirements.txt": "gizmo==1.5.0\n", **bounds})
    answer = terminal("check")
    assert changed(clone, answer) == {"requirements.txt": "gizmo==2.0.0"}
    assert "pyproject.toml" not in answer["changes"][0]["body"]


def test_the_check_keeps_a_range_that_a_person_raised_to_the_newest(clone, terminal, index):
    index.add("gizmo", "1.0", "1.1")
    clone.commit({"requirements.txt": "gizmo>=1.0\n"})
    assert changed(clone, terminal("bump", "gizmo")) == {"requirements.txt": "gizmo>=1.1"}
    terminal("check")
    assert clone.read("requirements.txt", "relbot/bump-gizmo") == "gizmo>=1.1\n"


@pytest.mark.parametrize(("name", "is_valid"), [("gizmo", True), ("gismo", False)])
def test_a_dependency_that_only_a_search_finds_may_be_declared(clone, terminal, name, is_valid):
    clone.commit({"env.sh": "export GIZMO_VERSION=1.0.0\n"})
    terminal.configure(discover=True, dependencies={name: {"allowed": "<2"}})
    assert (terminal("validate")["status"] == "done") is is_valid


def test_sub_projects_and_oldest_versions_are_no_drift_and_are_not_forced_together(clone, terminal):
    held = {"a/requirements.txt": "1.0", "b/requirements.txt": "2.0", "requirements-min.txt": "0.1"}
    clone.commit({path: f"gizmo=={version}\n" for path, version in held.items()})
    assert "Drift" not in terminal("status", "--offline")["message"]
    assert "Which do you mean?" in terminal("bump", "gizmo", "3.0", "--offline")["message"]
    answer = terminal("bump", "gizmo", "3.0", "--from", "2.0", "--offline")
    assert changed(clone, answer) == {"b/requirements.txt": "gizmo==3.0"}
    clone.git("branch", "-D", "relbot/bump-gizmo")

    clone.commit({"requirements.txt": "gizmo==1.0\n"})
    answer = terminal("bump", "gizmo", "3.1", "--offline")
    assert list(changed(clone, answer)) == ["a/requirements.txt", "requirements.txt"]
    assert "`b/requirements.txt` stays" in answer["changes"][0]["body"]


def test_status_lists_what_it_cannot_follow(clone, terminal):
    clone.commit({"Dockerfile": "FROM redis:latest\n"})
    answer = terminal("status", "--offline")
    assert "Its tag is not a version: `image redis:latest` (`Dockerfile:1`)" in answer["message"]
    assert [finding["rule"] for finding in answer["findings"]] == ["unplaced"]


@pytest.mark.parametrize(
    ("tags", "extra", "newest"),
    [
        (["release-1.0", "release-1.1", "nightly"], "", "1.1"),
        (["v1.0"], "branch = main\n", None),
        ([], "", None),
    ],
)
def test_what_a_submodule_follows_is_settled_when_it_is_used(clone, terminal, tmp_path, tags, extra, newest):
    upstream = GitRepo(tmp_path / "nccl.git")
    pinned, tip = upstream.commit({"a": "1"}), upstream.commit({"a": "2"})
    for tag in tags:
        upstream.tag(tag)
    listed = f'[submodule "x"]\npath = nccl\nurl = {upstream.path}\n{extra}'
    clone.commit({".gitmodules": listed, "nccl": Gitlink(pinned)})
    [change] = terminal("bump", "nccl")["changes"]
    assert clone.git("rev-parse", f"{change['commit']}:nccl").strip() == tip
    assert newest is None or change["title"].endswith(newest)


def test_a_found_bump_is_reverted_like_any_other(clone, terminal, index):
    index.add("gizmo", "1.0", "2.0")
    clone.commit({"requirements.txt": "gizmo==1.0\n"})
    clone.commit({"requirements.txt": "gizmo==2.0\n"})
    answer = terminal("revert", "Gizmo", "-m", "broken", "-c", "weird")
    assert changed(clone, answer) == {"requirements.txt": "gizmo==1.0"}


def test_a_declared_name_that_is_found_nowhere_is_a_mistake(clone, terminal):
    clone.commit({"requirements.txt": "gizmo==1.0\n"})
    terminal.configure(discover=True, dependencies={"gizmos": {"allowed": "<2"}})
    assert "Did you mean `gizmo`?" in terminal("validate")["message"]


def test_a_command_that_needs_no_dependencies_scans_nothing(clone, terminal, monkeypatch):
    clone.commit({"requirements.txt": "gizmo==1.0\n"})
    monkeypatch.delattr(scanning, "scan_tree")
    assert terminal("help")["status"] == "done"


def test_status_accounts_for_the_files_that_are_not_read(clone, terminal):
    clone.commit({"tests/test_a.py": 'parse("gizmo==1.0")\n', "fixtures/requirements.txt": "gizmo==1.0\n"})
    said = terminal("status", "--offline")["message"]
    assert (
        "I did not read 2 files of test code, fixtures or vendored code, in `fixtures/` and `tests/`." in said
    )


@pytest.mark.parametrize(
    "table", ['[tool.poetry.dependencies]\nruff = "^{}"', '[project]\ndependencies = ["ruff~={}"]']
)
def test_a_range_is_raised_with_the_tools_hook(clone, terminal, table):
    clone.commit({".pre-commit-config.yaml": HOOK.format("0.4.1"), "pyproject.toml": table.format("0.4.1")})
    assert changed(clone, terminal("bump", "ruff", "0.6.0", "--offline")) == {
        ".pre-commit-config.yaml": HOOK.format("0.6.0").strip(),
        "pyproject.toml": table.format("0.6.0"),
    }


def test_a_named_version_is_for_conda_environments_too(clone, terminal):
    clone.commit({"requirements.txt": "gizmo==1.26\n", "env.yml": "dependencies:\n- gizmo=1.26\n"})
    assert changed(clone, terminal("bump", "gizmo", "2.1", "--offline")) == {
        "requirements.txt": "gizmo==2.1",
        "env.yml": "dependencies:\n- gizmo=2.1",
    }


def test_a_line_that_the_search_moved_is_not_said_to_stay(clone, terminal):
    clone.commit({"Dockerfile": "FROM gizmo:22.04\nRUN get gizmo-22.04.tar\n"})
    answer = terminal("bump", "gizmo", "24.04", "--offline")
    assert "22.04" not in changed(clone, answer)["Dockerfile"]
    assert "still" not in answer["message"] + answer["changes"][0]["body"]


def test_a_series_beside_its_own_release_is_no_question(clone, terminal):
    clone.commit({".python-version": "3.11.4\n", ".tool-versions": "python 3.11\n"})
    answer = terminal("bump", "python", "3.12", "--offline")
    assert changed(clone, answer) == {".python-version": "3.12", ".tool-versions": "python 3.12"}
