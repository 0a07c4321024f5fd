import pytest

from bot.config import load_repo_config
from bot.core.errors import Invalid
from tests.standin import Executable, GitRepo

WORKFLOW = ".github/workflows/ci.yml"
PREPARE = "relbot/release-2.1.0--release/2.1"
TO_BRANCH = {"files": ".github/workflows/*.yml", "replace": "@main", "with": "@{branch}"}


def test_with_no_configuration_it_branches_and_sets_both_versions(clone, terminal):
    start = clone.commit({"version.txt": "2.1.0a0\r\n"})
    planned = terminal("release", "cut", "2.1", "--dry-run")
    assert (planned["status"], len(planned["changes"]), list(clone.branches())) == ("planned", 2, ["main"])
    assert terminal("release", "cut", "v2.1")["status"] == "done"
    assert clone.sha("release/2.1") == clone.sha("main") == start
    assert clone.read_bytes("version.txt", PREPARE) == b"2.1.0\r\n"
    assert clone.read_bytes("version.txt", "relbot/release-next") == b"2.2.0a0\r\n"
    clone.commit({"later.py": ""})
    assert terminal("release", "cut", "2.1")["status"] == "unchanged"
    assert terminal("release", "cut", "2.1", "--from", "main")["status"] == "refused"
    assert clone.sha("release/2.1") == start


def test_edits_change_whole_words_once_and_freeze_a_branch(clone, terminal, tmp_path):
    upstream = GitRepo(tmp_path / "xla")
    tip = upstream.commit({"a": ""})
    text = "uses: a/b@main\nuses: a/c@maintenance\nif: ${{ x }}\nimage: base\n"
    project = '[project]\nversion = "2.1.0.dev0"\n'
    clone.commit({WORKFLOW: text, "xla.sh": Executable("checkout main\n"), "pyproject.toml": project})
    source = {"git": str(upstream.path), "branch": "main"}
    edits = [
        TO_BRANCH,
        {"files": WORKFLOW, "replace": "base", "with": "base:{major}.{minor}"},
        {"files": "xla.sh", "replace": "main", "with": "{commit}", "source": source},
        {"files": "docs/**", "replace": "nightly", "with": "stable"},
    ]
    terminal.configure(release={"edits": edits, "next_version": "none"})
    answer = terminal("release", "cut", "2.1")
    assert "`nightly` is not in `docs/**`" in answer["message"]
    assert [change["branch"] for change in answer["changes"]] == [PREPARE]
    expected = text.replace("@main\n", "@release/2.1\n").replace("base", "base:2.1")
    assert clone.read(WORKFLOW, PREPARE) == expected
    assert clone.read("xla.sh", PREPARE) == f"checkout {tip}\n"
    assert clone.git("ls-tree", PREPARE, "xla.sh").startswith("100755")
    assert clone.read("pyproject.toml", PREPARE) == project.replace(".dev0", "")
    clone.create_branch("release/2.1", PREPARE)
    assert terminal("release", "cut", "2.1")["changes"] == []


def test_it_starts_at_the_stable_branch_or_where_it_is_told(clone, terminal):
    first = clone.tag("good", clone.commit({"a": "1"}))
    stable = clone.create_branch("viable/strict", clone.commit({"a": "2"}))
    clone.commit({"a": "3"})
    terminal.configure(stable_branch="viable/strict")
    terminal("release", "cut", "2.1")
    assert "`--from`" in terminal("release", "cut", "2.0")["message"]
    terminal("release", "cut", "2.0", "--from", "good")
    assert (clone.sha("release/2.0"), clone.sha("release/2.1")) == (first, stable)


def test_with_a_branch_for_each_release_a_patch_starts_at_the_release_before(clone, terminal):
    released = clone.tag("v1.20.0", clone.commit({"VERSION_NUMBER": "1.20.0\n"}))
    clone.commit({"VERSION_NUMBER": "1.21.0\n"})
    terminal.configure(release={"branch": "rel-{version}"})
    (change,) = terminal("release", "cut", "1.20.1")["changes"]
    assert clone.sha("rel-1.20.1") == released
    clone.create_branch("rel-1.20.1", change["commit"])
    assert terminal("release", "rc", "1.20.1")["status"] == "done"
    assert terminal("release", "publish", "1.20.1")["status"] == "done"
    assert clone.read("VERSION_NUMBER", "v1.20.1") == "1.20.1\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["cut", "next"], "not a release"),
        (["rc", "2.1"], "three numbers"),
        (["rc", "2.1.0"], "release cut 2.1.0"),
        (["cut", "2.1", "--from", "mian"], "Did you mean `main`"),
        (["cut", "2.1", "--since", "v1"], "does not take `--since`"),
        (["cut", "2.1", "--companion", "a/b=1.0"], "release.companions"),
        (["ship", "2.1"], "publish"),
    ],
)
def test_a_mistake_is_named(clone, terminal, words, cause):
    clone.commit({"a": ""})
    answer = terminal("release", *words)
    assert (answer["status"], list(clone.branches())) == ("invalid", ["main"])
    assert cause in answer["message"]


def test_companions_are_cut_too_or_none_is(bot, github, small):
    vision = github.create_repo("acme/vision", {"version.txt": "0.16.0a0\n"})
    bot.configure(
        shipped=False, repositories=[small.name, vision.name], release={"companions": [vision.name]}
    )
    command = "@bot release cut 2.1 --companion acme/vision=0.16"
    assert "needs maintain access to `acme/vision`" in bot.ask(small.thread(1), command, by="maya")
    assert list(small.branches()) == ["main"]
    vision.grant("maya", "maintain")
    bot.ask(small.thread(1), command, by="maya")
    assert small.tip("release/2.1")
    assert [pull.base for pull in vision.open_pulls] == ["release/0.16", "main"]


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("edits: {files: a, replace: b, with: '{commit}'}", "needs a `source`"),
        ("edits: {files: a, replace: b, with: c, source: {git: /srv/other, branch: main}}", "https"),
        ("edits: {files: ../a, replace: b, with: c}", "top folder"),
        ("freeze: {a.txt: /srv/other}", "https"),
        ("candidate_tag: rc", "{number}"),
        ("next_version: '{patch}'", "{major}"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(key, cause):
    with pytest.raises(Invalid) as mistake:
        load_repo_config(f"release:\n  {key}\n".encode())
    assert cause in str(mistake.value)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("release/2.13\n", "TIP\n"),
        ("\ufeffrelease/2.13\r\n", "\ufeffTIP\r\n"),
        ("git+https://h/o/xla.git@release/2.13#egg=x\n", "git+https://h/o/xla.git@TIP#egg=x\n"),
        (
            "uses: o/xla/setup@release/2.13\nuses: o/xla@v1\nuses: o/xla-data@main\nref: main\n",
            "uses: o/xla/setup@TIP\nuses: o/xla@v1\nuses: o/xla-data@main\nref: main\n",
        ),
    ],
)
def test_a_pinned_branch_is_frozen_whatever_its_name(clone, terminal, tmp_path, before, after):
    upstream = GitRepo(tmp_path / "xla")
    tip = upstream.create_branch("release/2.13", upstream.commit({"a": ""}))
    upstream.commit({"a": "later"})
    clone.commit({"pin.txt": before, "other.txt": "v1\n"})
    terminal.configure(release={"freeze": dict.fromkeys(["pin.*", "other.txt"], str(upstream.path))})
    assert "`other.txt` pins no branch" in terminal("release", "cut", "2.1")["message"]
    assert clone.read("pin.txt", PREPARE) == after.replace("TIP", tip)
    clone.create_branch("release/2.1", PREPARE)
    assert "`pin.*`" not in terminal("release", "cut", "2.1")["message"]


def test_a_version_keeps_its_v(clone, terminal):
    clone.commit({"VERSION": "v2.1.0-dev\n"})
    terminal("release", "cut", "2.1")
    assert clone.read("VERSION", PREPARE) == "v2.1.0\n"
