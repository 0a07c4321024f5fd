"""Finding what landed and reverting it, from history alone."""

import pytest

from tests.harness import Terminal
from tests.standin import Executable, Gitlink, GitRepo, Symlink

TRAILER = "Pull Request resolved: https://github.com/{}/pull/{}"
LONG = "".join(f"line {number}\n" for number in range(40))


@pytest.fixture(autouse=True)
def start(clone):
    clone.git("config", "remote.origin.url", "https://github.com/acme/torchlet.git")
    return clone.commit({"a": "1\n", "b": "1\n"}, "Start")


def head(answer):
    assert answer["status"] == "done", answer["message"]
    return answer["changes"][0]["commit"]


def test_the_tree_is_the_one_that_git_revert_gives(tmp_path):
    repo = GitRepo(tmp_path / "work", bare=False)
    files = {"old": LONG, "run": "x\n", "logo": b"\0\1", "sub": Gitlink("1" * 40), "gone": "bye\n"}
    repo.commit(files | {"link": Symlink("old")})
    changed = {"old": None, "new": LONG + "more\n", "run": Executable("x\n"), "logo": b"\0\2", "gone": None}
    landed = repo.commit(changed | {"sub": Gitlink("2" * 40), "link": Symlink("new")}, "Rework (#7)")
    repo.commit({"new": "first\n" + LONG + "more\n"}, "Later work (#8)")
    terminal = Terminal(repo.path, tmp_path / "empty.yaml")
    terminal.configure()

    answer = terminal("revert", "#7", "-m", "breaks CI, fixes #1", "-c", "NoSignal")

    assert repo.git("status", "--porcelain") == ""
    repo.git("revert", "--no-edit", landed)
    assert repo.changed_files(head(answer), "main") == []
    change = answer["changes"][0]
    assert (change["branch"], change["title"]) == ("relbot/revert-7", 'Revert "Rework (#7)"')
    assert repo.message(head(answer)).strip() == (
        f'Revert "Rework (#7)"\n\nThis reverts commit {landed}.\n\n'
        "Reason: breaks CI, fixes #\u20601\n\nClassification: nosignal"
    )
    assert "as `git revert` makes it. It moves a submodule." in change["body"]


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Change (#1623)", "planned"),
        ("Change\n\n" + TRAILER.format("acme/torchlet", 1623), "planned"),
        ("Change (#162351)", "refused"),
        ("Change\n\n" + TRAILER.format("acme/torchlet", 162351), "refused"),
        ("Change\n\n" + TRAILER.format("other/project", 1623), "refused"),
        ("Change (#9)\n\n" + TRAILER.format("acme/torchlet", 1623), "refused"),
        (
            f"Change\n\n{TRAILER.format('acme/torchlet', 1623)}\n{TRAILER.format('acme/torchlet', 9)}",
            "refused",
        ),
        ("Follow up (#1623) at last\n\n* Change (#1623)", "refused"),
        ('Revert "Change (#1623)"', "refused"),
    ],
)
def test_only_a_commits_own_number_matches(clone, terminal, message, status):
    clone.commit({"a": "2\n"}, message)
    assert terminal("revert", "1623", "--dry-run")["status"] == status
    assert list(clone.branches()) == ["main"]


def test_a_clone_with_no_remote_knows_its_name_from_its_usual_trailer(clone, terminal):
    clone.git("config", "--remove-section", "remote.origin")
    for number, repo in enumerate(["acme/torchlet", "acme/torchlet", "other/project"], 1):
        clone.commit({f"f{number}": "x"}, "Change\n\n" + TRAILER.format(repo, number))
    assert [terminal("revert", number)["status"] for number in ("2", "3")] == ["done", "refused"]


def test_many_quotes_do_not_hide_the_landing(clone, terminal):
    clone.commit({"a": "2\n"}, "Change (#5)")
    for number in range(7):
        clone.commit({f"f{number}": "x"}, "Other\n\n* Change (#5)")
    assert clone.changed_files(head(terminal("revert", "5"))) == ["a"]


def test_a_merge_commit_is_reverted_against_its_first_parent(clone, terminal):
    side = clone.commit({"a": "2\n"}, "Work", branch="side")
    main = clone.commit({"b": "2\n"}, "Other")
    clone.commit({"a": "2\n"}, "Merge pull request #5 from bob/side\n\nSpeed up", parents=[main, side])
    answer = terminal("revert", "https://github.com/acme/torchlet/pull/5/files")
    assert clone.changed_files(head(answer), main) == []
    assert answer["changes"][0]["title"] == 'Revert "Speed up (#5)"'


def test_commits_in_a_row_with_one_number_go_together(clone, terminal, start):
    for path in "ab":
        clone.commit({path: "2\n"}, f"Change {path}\n\n" + TRAILER.format("acme/torchlet", 5))
    assert clone.changed_files(head(terminal("revert", "5")), start) == []


def test_a_rebase_is_found_through_a_fetched_pull_ref(clone, terminal):
    for path in "ab":
        proposed = clone.commit({path: "2\n"}, f"Change {path}", branch="side", date="2024-01-01")
    clone.set_ref("refs/pull/5/head", proposed)
    before = clone.commit({"c": "1\n"}, "Other")
    for path in "ab":
        clone.commit({path: "2\n"}, f"Change {path}", date="2024-01-01")
    assert clone.changed_files(head(terminal("revert", "5")), before) == []


@pytest.mark.parametrize(
    "message",
    [
        "Back out\n\nThis reverts commit {sha}.",
        "Back out (#6)\n\nReverts acme/torchlet#5",
        'Revert "Change (#5)" (#6)',
        'Revert "Change" (#6)',
        "Revert the change (#5)\n\nThis reverts commit {sha}.",
    ],
)
def test_a_message_shows_that_it_is_already_reverted(clone, terminal, message):
    landed = clone.commit({"a": "2\n"}, "Change (#5)")
    undone = clone.commit({"a": "1\nand more\n"}, message.format(sha=landed))
    answer = terminal("revert", "5")
    assert answer["status"] == "unchanged"
    assert undone[:12] in answer["message"]


def test_so_does_an_undoing_that_changes_nothing(clone, terminal):
    clone.commit({"a": "2\n"}, "Change (#5)")
    clone.commit({"a": "3\n"}, "Try again")
    undone = clone.commit({"a": "1\n"}, "Mend CI (#6)")
    clone.commit({"b": "2\n"}, "Other")
    assert terminal("revert", "5")["message"] == (
        f"#5 is already reverted, by #6, in {undone[:12]} (`Mend CI (#6)`)."
    )


@pytest.mark.parametrize(
    "relanded", ["Change (#5)", 'Revert "Revert "Change (#5)""', 'Reapply "Change (#5)"']
)
def test_what_landed_again_can_be_reverted_again(clone, terminal, start, relanded):
    landed = clone.commit({"a": "2\n"}, "Change (#5)")
    clone.commit({"a": "1\n"}, f'Revert "Change (#5)"\n\nThis reverts commit {landed}.')
    clone.commit({"a": "2\n"}, relanded)
    assert clone.changed_files(head(terminal("revert", "5")), start) == []


def test_the_revert_of_a_namesake_does_not_count(clone, terminal):
    first = clone.commit({"c": "1\n"}, "Fix typo (#4)")
    clone.commit({"a": "2\n"}, "Fix typo (#5)")
    clone.commit({"c": None}, f'Revert "Fix typo"\n\nThis reverts commit {first}.')
    clone.commit({"b": "2\n"}, "Fix typo (#6)")
    clone.commit({"b": "1\n"}, 'Revert "Fix typo" (#7)\n\nReverts other/project#5')
    assert clone.changed_files(head(terminal("revert", "5"))) == ["a"]


def test_nor_does_a_squash_that_tried_a_revert_and_took_it_back(clone, terminal):
    landed = clone.commit({"a": "2\n"}, "Change (#5)")
    tried = f'* Revert "Change (#5)"\n\nThis reverts commit {landed}.\n\n* Reapply "Change (#5)"'
    clone.commit({"b": "2\n"}, f"Mend CI (#6)\n\n{tried}")
    assert clone.changed_files(head(terminal("revert", "5"))) == ["a"]


def test_a_commit_is_reverted_by_its_sha_and_only_once(clone, terminal):
    landed = clone.commit({"a": "2\n"}, "Change")
    assert terminal("revert", landed)["changes"][0]["branch"] == f"relbot/revert-{landed[:12]}"
    assert terminal("revert", landed)["status"] == "unchanged"
    assert terminal("revert", clone.commit({"b": "2\n"}, branch="side"))["status"] == "refused"


def test_a_conflict_names_the_files_the_later_commits_and_the_commands(clone, terminal):
    landed = clone.commit({"a": "2\n", "b": "2\n"}, "Change (#5)")
    later = clone.commit({"a": "3\n"}, "Build on it (#6)")
    answer = terminal("revert", "5")
    assert (answer["status"], list(clone.branches())) == ("refused", ["main"])
    for expected in ["- `a`\n\n", f"- {later[:12]} (`Build on it (#6)`)", f"git revert {landed}\n"]:
        assert expected in answer["message"]


def test_a_change_of_a_release_branch_is_reverted_there(clone, terminal):
    clone.commit({"a": "2\n"}, "Fix (#5)", branch="release/2.1")
    (change,) = terminal("revert", "5")["changes"]
    assert (change["branch"], change["base"]) == ("relbot/revert-5--release/2.1", "release/2.1")


def test_release_branches_that_hold_it_are_named_and_the_command_works(clone, terminal, start):
    for name in ("1.8", "1.9", "2.0"):
        clone.commit({"version": name}, "Cut", branch=f"release/{name}")
    landed = clone.commit({"a": "2\n"}, "Change (#5)")
    clone.create_branch("release/2.1")
    for name in ("1.9", "2.0"):
        clone.commit(
            {"a": "2\n"}, f"Pick (#6)\n\n(cherry picked from commit {landed})", branch=f"release/{name}"
        )
    clone.commit({"a": "1\n"}, f"Back out\n\nThis reverts commit {landed}.", branch="release/1.9")

    assert terminal("revert", "5")["message"].endswith(
        "`release/2.1` and `release/2.0` also hold this change. To revert it there:\n\n"
        "```text\nrelbot revert 5 --base release/2.1\nrelbot revert 5 --base release/2.0\n```"
    )
    there = terminal("revert", "5", "--base", "release/2.0")
    assert clone.changed_files(head(there), start) == ["version"]
    assert terminal("revert", "5", "--base", "release/1.9")["status"] == "unchanged"
    assert terminal("revert", "5", "--base", "release/1.8")["status"] == "refused"


def test_a_release_branch_may_hold_an_earlier_landing(clone, terminal):
    clone.commit({"a": "2\n"}, "Change (#5)", date="2024-01-01")
    clone.create_branch("release/2.1")
    clone.commit({"a": "1\n"}, 'Revert "Change (#5)"', date="2024-01-02")
    clone.commit({"a": "3\n"}, "Change (#5)", date="2024-01-03")
    assert clone.read("a", head(terminal("revert", "5", "--base", "release/2.1"))) == "1\n"


def test_a_shallow_clone_says_what_it_lacks(clone, tmp_path):
    for number in (4, 5, 6):
        clone.commit({f"f{number}": "x"}, f"Change (#{number})")
    clone.git("clone", "--quiet", "--depth=2", f"file://{clone.path}", str(tmp_path / "shallow"))
    terminal = Terminal(tmp_path / "shallow", tmp_path / "empty.yaml")
    terminal.configure()
    assert terminal("revert", "6")["status"] == "done"
    for number in ("4", "5"):
        assert "git fetch --unshallow" in terminal("revert", number)["message"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Name a change"),
        (["#0"], "is not a change"),
        (["main~1"], "is not a change"),
        (["https://github.com/other/project/pull/5"], "belongs to `other/project`"),
        (["5", "-c", "oops"], "`nosignal`"),
        (["5", "--only", "nccl"], "no dependency `nccl`"),
        (["5", "--base", "nowhere"], "no branch `nowhere`"),
    ],
)
def test_mistakes_are_named(terminal, words, cause):
    answer = terminal("revert", *words)
    assert answer["status"] == "invalid"
    assert cause in answer["message"]
