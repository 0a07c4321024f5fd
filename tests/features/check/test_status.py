"""`relbot status` on a clone."""

from tests.pinned_packages import packages, row
from tests.standin import Gitlink, GitRepo


def test_the_table_shows_each_variant_and_writes_nothing(clone, terminal, index):
    index.add("a", "1.0", "1.1", "1.2", "2.0rc1")
    index.add("a", "1.3", yanked="broken")
    clone.commit({"old": "1.0", "one": "1.0", "two": "1.1", "ami": "ami-0abc"})
    variants = {
        "old": {"frozen": "stays put", "pins": {"file": "old"}},
        "new": {"pins": [{"file": "one"}, {"file": "two"}]},
    }
    dependencies = {"a": {"source": {"pypi": "a"}, "variants": variants}, "ami": {"pins": {"file": "ami"}}}
    terminal.configure(dependencies=dependencies)

    answer = terminal("status")

    old, new = (row(answer["message"], f"`a` ({variant})") for variant in variants)
    assert (answer["status"], list(clone.branches())) == ("done", ["main"])
    assert (old["State"], new["State"]) == ("frozen, 2 releases behind", "2 releases behind")
    assert (new["Pinned"], new["Newest"]) == ("`1.0`, `1.1`", "`1.2`")
    assert "Frozen: stays put" in old["Notes"]
    assert "Drift" in new["Notes"]
    assert row(answer["message"], "`ami`")["State"] == "no source"

    strict = terminal("status", "--strict")
    assert strict["status"] == "refused"
    assert "its pins disagree" in strict["message"]
    assert terminal("status", "ami", "--strict")["status"] == "done"


def test_an_outage_is_never_up_to_date(clone, terminal, index):
    clone.commit({"a": "1.0"})
    terminal.configure(dependencies=packages("a"))
    index.down = True

    answer = terminal("status")

    cells = row(answer["message"], "`a`")
    assert (answer["status"], cells["Pinned"], cells["Newest"], cells["State"]) == (
        "failed",
        "`1.0`",
        "",
        "**error**",
    )
    assert terminal("status", "--strict")["status"] == "failed"


def test_what_has_gone_upstream_gets_a_warning(clone, terminal, index, tmp_path):
    upstream = GitRepo(tmp_path / "upstream")
    first = upstream.commit({"a": ""})
    upstream.tag("v1.0", first)
    upstream.commit({"b": ""})
    upstream.commit({"c": ""})
    index.add("a", "1.0", yanked="corrupts data")
    clone.commit({"a": "1.0", "tag": "v1.1", "lost": Gitlink("a" * 40), "tip": Gitlink(first)})
    tags, branch = {"git": str(upstream.path)}, {"git": str(upstream.path), "branch": "main"}
    on_git = {
        "tag": {"source": tags, "pins": {"file": "tag", "value": "{tag}"}},
        "lost": {"source": branch, "pins": {"submodule": "lost"}},
        "tip": {"source": branch, "pins": {"submodule": "tip"}},
    }
    terminal.configure(dependencies=packages("a") | on_git)

    table = terminal("status")["message"]

    assert "was yanked: corrupts data" in row(table, "`a`")["Notes"]
    assert "has no `v1.1`" in row(table, "`tag`")["Notes"]
    assert "is on no branch or tag" in row(table, "`lost`")["Notes"]
    assert (row(table, "`tip`")["State"], row(table, "`tip`")["Notes"]) == ("2 commits behind", "")


def test_another_base_and_a_name(clone, terminal, index):
    index.add("a", "1.0", "1.1")
    clone.commit({"a": "1.1", "b": "1.0"})
    clone.commit({"a": "1.0"}, branch="release/1.0")
    terminal.configure(dependencies=packages("a", "b"))

    answer = terminal("status", "A", "--base", "release/1.0")

    assert answer["findings"] == [{"rule": "a", "result": "review", "reason": "1.0, newest 1.1"}]
    assert row(terminal("status", "a")["message"], "`a`")["State"] == "up to date"


def test_a_release_is_audited_by_itself(clone, terminal):
    clone.commit({"a": "1.0"})
    clone.create_branch("release/1.0", "main")

    answer = terminal("status", "--release", "1.0.1")

    assert answer["status"] == "done"
    assert "1.0.1" in answer["message"]
    assert terminal("status", "--release", "1.0.1", "--strict")["status"] == "invalid"


def test_a_hook_judges_what_is_about_to_be_committed(clone, terminal, index, tmp_path):
    index.add("a", "1.0")
    terminal.configure(dependencies=packages("a"))
    clone.commit({"a": "1.0"})
    assert terminal("status", "--uncommitted")["status"] == "invalid"
    work = terminal.options[1] = tmp_path / "work"
    clone.git("clone", "--quiet", str(clone.path), str(work))
    (work / "a").write_text("7.0")
    staged = (work / ".git/index").read_bytes()

    answer = terminal("status", "--strict", "--uncommitted")

    assert (answer["status"], "`a:1`" in answer["message"]) == ("refused", True)
    assert (work / ".git/index").read_bytes() == staged
