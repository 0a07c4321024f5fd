"""Verdicts, release-only bumps, `where` and the audit, on a clone."""

import pytest

from bot.context.local import LocalContext
from bot.core.model import Request
from bot.features.release.release_audit import audit_release
from tests.standin import Gitlink, GitRepo

WHY = ("-c", "critical", "--fixes", "#1")


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("upstream") / "nccl.git")
    for version, files in [("2.14.3", 0), ("2.14.4", 1), ("2.14.5", 25), ("2.17.1", 0), ("2.17.2", 0)]:
        sources = {f"src/{version}-{each}.c": f"{version} {each}\n" for each in range(files)}
        repo.tag(f"v{version}-1", repo.commit({"version.mk": f"{version}\n", **sources}, version))
    return repo


@pytest.fixture
def land(clone, terminal, upstream):
    """2.0.0 is out with nccl 2.14.3. Returns a function that lands a bump on main."""

    def land(version, number):
        link = Gitlink(upstream.sha(f"v{version}-1"))
        return clone.commit({"third_party/nccl": link}, f"Update NCCL to {version} (#{number})")

    source = {"git": str(upstream.path), "tag": "v{version}-{*}"}
    terminal.configure(dependencies={"nccl": {"source": source, "pins": [{"submodule": "third_party/nccl"}]}})
    clone.create_branch("release/2.0", land("2.14.3", 2))
    clone.tag("v2.0.0")
    return land


@pytest.fixture
def cut(clone):
    clone.create_branch("release/2.0", clone.commit({"a.py": "a\n"}, "Start"))
    clone.tag("v2.0.0")


def objections(answer):
    return {each["rule"]: each["result"] for each in answer["findings"] if each["result"] != "pass"}


def test_a_step_is_measured_from_the_release_branch(terminal, land):
    land("2.17.1", 3)
    land("2.17.2", 4)
    answer = terminal("eligible", "4", *WHY)
    assert (answer["status"], answer["verdict"]) == ("done", "not-eligible")
    assert objections(answer) == {"dependency": "fail"}
    for said in [
        "2.14.3 to 2.17.2 is a minor step (upstream: 27 files, +27 −1)",
        "relbot bump nccl 2.14.5 --base release/2.0",
        "--ref COMMIT",
        "nightlies",
        "2.1.0",
    ]:
        assert said in answer["message"]


def test_within_a_series_the_upstream_diff_decides(terminal, land):
    land("2.14.4", 3)
    land("2.14.5", 4)
    assert terminal("eligible", "3", *WHY)["verdict"] == "eligible"
    assert objections(terminal("eligible", "3")) == {"reason": "unknown"}
    assert objections(terminal("eligible", "4", *WHY)) == {"dependency": "review"}


def test_the_default_release_is_the_next_on_the_newest_branch(clone, terminal, land):
    for name in ("release/2.9", "release/2.10"):
        clone.create_branch(name)
    clone.tag("v2.10.0-rc1")
    land("2.17.1", 3)
    answer = terminal("eligible", "3", *WHY)
    assert answer["verdict"] == "manager-call"
    assert "for 2.10.0" in answer["message"]


def test_an_unreachable_upstream_needs_review(clone, terminal, tmp_path):
    clone.create_branch("release/2.0", clone.commit({"nccl.txt": "2.14.3\n"}))
    clone.commit({"nccl.txt": "2.14.4\n"}, "Update (#3)")
    source = {"git": str(tmp_path / "gone")}
    terminal.configure(dependencies={"nccl": {"source": source, "pins": [{"file": "nccl.txt"}]}})
    assert objections(terminal("eligible", "3", *WHY)) == {"dependency": "review"}


def test_closed_releases(clone, terminal, cut):
    clone.commit({"a.py": "b\n"}, "Fix (#3)\n\nFixes #1")
    terminal.configure(release={"cutoffs": {"2.0.1": "2001-01-01"}})
    for release, said in [("2.0.0", "already tagged"), ("2.0.1", "cut-off"), ("3.0.0", "no branch")]:
        answer = terminal("eligible", "3", "--release", release, "-c", "critical")
        assert answer["verdict"] == "not-eligible"
        assert said in answer["findings"][0]["reason"]
    assert terminal("eligible", "3", "--release", "v2.0.2", "-c", "critical")["verdict"] == "eligible"


def test_landed_and_docs(clone, terminal, cut):
    clone.commit({"docs/a.txt": "a\n", "README.md": "a\n"}, "Explain (#3)")
    broken = clone.commit({"a.py": "b\n"}, "Fix (#4)")
    clone.commit({"a.py": "a\n"}, f"Back out\n\nThis reverts commit {broken}.")
    unlanded = clone.commit({"b.py": "b\n"}, "Try", branch="topic")
    assert objections(terminal("eligible", "3", "-c", "docs")) == {}
    assert objections(terminal("eligible", "4", "-c", "docs")) == {"landed": "fail", "reason": "fail"}
    assert objections(terminal("eligible", unlanded, *WHY)) == {"landed": "unknown"}


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["eligible"], "invalid", "Name a change"),
        (["eligible", "3", "--release", "2.0"], "invalid", "all three numbers"),
        (["eligible", "3", "-c", "urgent"], "invalid", "regression"),
        (["eligible", "99"], "refused", "#99"),
        (["where", "abcdef12"], "invalid", "no commit"),
        (["where", "nccl"], "invalid", "no dependency"),
        (["cherry-pick", "3", "--onto", "main"], "invalid", "not a release branch"),
        (["cherry-pick", "3", "--onto", "release/2.9"], "invalid", "Did you mean `release/2.0`"),
    ],
)
def test_mistakes_are_named(terminal, cut, words, status, said):
    answer = terminal(*words)
    assert answer["status"] == status
    assert said in answer["message"]


def test_a_release_only_bump_is_under_the_verdict(clone, terminal, land):
    on_release = ("--base", "release/2.0")
    assert terminal("bump", "nccl", "2.14.4", *on_release)["verdict"] == "needs-information"
    refused = terminal("bump", "nccl", "2.17.1", *on_release, *WHY)
    assert (refused["status"], objections(refused)) == ("refused", {"dependency": "fail"})
    assert terminal("bump", "nccl", "2.14.4", *WHY)["status"] == "invalid"
    assert sorted(clone.branches()) == ["main", "release/2.0"]
    small = terminal("bump", "nccl", "2.14.4", *on_release, *WHY)
    assert (small["status"], small["verdict"]) == ("done", "eligible")
    forced = terminal("bump", "nccl", "2.17.1", *on_release, *WHY, "--override", "the hang is worse")
    assert (forced["status"], forced["verdict"]) == ("done", "not-eligible")
    assert "the hang is worse" in forced["changes"][0]["body"]


def test_where_a_change_is(clone, terminal, cut):
    clone.create_branch("release/1.9")
    clone.create_branch("release/2.1")
    fix = clone.commit({"a.py": "fixed\n"}, "Fix a hang (#3)")
    picked = f"Fix a hang (#3)\n\n(cherry picked from commit {fix})"
    clone.tag("v2.0.1", clone.commit({"b.py": "b\n"}, "Other", branch="release/2.0"))
    copy = clone.commit({"a.py": "fixed\n"}, picked, branch="release/2.0")
    for tag in ("v2.0.2-rc1", "v2.0.2", "v2.0.10"):
        clone.tag(tag, copy)
    undone = clone.commit({"a.py": "fixed\n", "c": ""}, picked, branch="release/2.1")
    revert = clone.commit({"a.py": "a\n"}, f"Undo\n\nThis reverts commit {undone}.", branch="release/2.1")
    clone.tag("v2.1.0", revert)
    clone.tag("v2.2.0-rc1", fix, annotated=True)
    clone.git("-c", "user.name=T", "-c", "user.email=t@example.test", "tag", "-m", "", "v2.2.0", "v2.2.0-rc1")
    clone.create_branch("release/2.10")
    message = terminal("where", "#3")["message"]
    assert message.splitlines()[4:8] == [
        f"| `release/2.0` | by cherry-pick, {copy[:12]} | `v2.0.2` |",
        f"| `release/2.1` | by cherry-pick, {undone[:12]}, then **reverted** by {revert[:12]} | none |",
        "| deleted | directly | `v2.2.0` |",
        "| `release/2.10` | directly | none yet |",
    ]
    assert "1.9" not in message
    assert terminal("where", copy)["message"] == message


def test_where_a_dependency_is(clone, terminal, land, upstream):
    clone.commit({"third_party/nccl": Gitlink(upstream.sha("v2.14.4-1"))}, branch="release/2.0")
    land("2.17.1", 3)
    assert terminal("where", "NCCL")["message"].splitlines()[2:] == [
        "| `main` | `2.17.1` | – | – |",
        "| `release/2.0` | `2.14.4` | `v2.0.0` | `2.14.3` |",
    ]


def test_the_audit_finds_what_was_reverted_only_on_main(clone, tmp_path):
    clone.commit({"start": ""}, "Start")
    old = {name: clone.commit({name: f"{name}\n"}, f"Add {name} (#{n})") for n, name in enumerate("abcd", 1)}
    clone.create_branch("release/2.0")
    new = {name: clone.commit({name: f"{name}\n"}, f"Add {name} (#{n})") for n, name in enumerate("ef", 5)}
    clone.commit({"e": "e\n"}, f"Add e (#5)\n\n(cherry picked from commit {new['e']})", branch="release/2.0")
    for name in "acdef":
        clone.commit({name: None}, f"Back out\n\nThis reverts commit {(old | new)[name]}.")
    clone.commit({"b": None}, 'Revert "Add b (#2)"')
    clone.commit({"c": None}, 'Revert "Add c (#3)"', branch="release/2.0")
    clone.commit({"d": "d\n"}, "Add d again (#9)")
    outcome = audit_release(LocalContext(clone.path, None, tmp_path, Request("audit", "terminal")), "2.0.1")
    assert sorted(finding.reason.split(":")[0] for finding in outcome.findings) == [
        "#1 Add a",
        "#2 Add b",
        "#5 Add e",
    ]
