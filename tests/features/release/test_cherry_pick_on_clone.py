"""Cherry-picks on a clone."""

import sys

import pytest
import yaml

from tests.standin import Gitlink, GitRepo

ONTO = ("--onto", "release/2.0", "-c", "critical", "--fixes", "1")
BRANCH = "relbot/cherry-pick-3--release/2.0"
AUTHOR = "Zoë Q <zoe@example.test>"


@pytest.fixture
def cut(clone):
    def cut(files):
        clone.create_branch("release/2.0", clone.commit(files, "Start"))
        clone.tag("v2.0.0")

    return cut


@pytest.mark.parametrize("body", ["", "\n\n# Why\n\nIt hung for @bob.", "\n\nWhy.\n\nApproved-by: bob"])
def test_it_makes_the_commit_that_git_makes(clone, terminal, cut, tmp_path, body):
    cut({"a.py": "a\n", "b.py": "b\n"})
    clone.commit({"b.py": "newer\n"}, "Unrelated (#2)")
    fix = clone.commit(
        {"a.py": "fixed\n"}, f"Fix (#3){body}", author=AUTHOR, date="2024-05-01T10:00:00+02:00"
    )
    answer = terminal("cherry-pick", "3", *ONTO)
    assert (answer["status"], answer["verdict"]) == ("done", "eligible")
    assert answer["changes"][0]["title"] == "[release/2.0] Fix"
    clone.git("clone", "--quiet", "--branch=release/2.0", ".", str(tmp_path / "by-hand"))
    by_hand = GitRepo(tmp_path / "by-hand", bare=False)
    by_hand.git("-c", "user.name=T", "-c", "user.email=t@example.test", "cherry-pick", "-x", fix)
    shown = ("log", "-1", "--format=%T %P %an %ae %aI %B")
    assert clone.git(*shown, BRANCH) == by_hand.git(*shown)


def test_a_repeat_and_a_change_already_there_are_unchanged(clone, terminal, cut):
    cut({"a.py": "a\n"})
    clone.commit({"a.py": "fixed\n"}, "Fix (#3)")
    assert terminal("cherry-pick", "3", *ONTO, "--dry-run")["status"] == "planned"
    assert BRANCH not in clone.branches()
    assert [terminal("cherry-pick", "3", *ONTO)["status"] for _ in "12"] == ["done", "unchanged"]
    clone.commit({"a.py": "fixed\n"}, "The same, by hand", branch="release/2.0")
    answer = terminal("cherry-pick", "3", "--onto", "release/2.0")
    assert (answer["status"], answer["message"]) == ("unchanged", "#3 is already on `release/2.0`.")


def test_a_conflict_names_the_files_and_what_the_branch_lacks(clone, terminal, cut):
    cut({"a.py": "0\n", "b.py": "0\n"})
    picked = clone.commit({"a.py": "1\n"}, "Picked before (#10)")
    clone.commit({"a.py": "1\n"}, f"Picked\n\n(cherry picked from commit {picked})", branch="release/2.0")
    clone.commit({"a.py": "2\n"}, "Refactor (#11)")
    clone.commit({"c.py": "2\n"}, "Elsewhere (#12)")
    clone.commit({"a.py": "3\n", "b.py": "3\n"}, "Fix (#3)")
    answer = terminal("cherry-pick", "3", *ONTO, "--override", "please")
    assert (answer["status"], answer["verdict"]) == ("refused", "manager-call")
    assert [line for line in answer["message"].splitlines() if line.startswith("- ")] == [
        "- `a.py`",
        "- #11 Refactor",
    ]
    assert BRANCH not in clone.branches()


def test_a_pr_that_landed_again_with_more_is_not_already_there(clone, terminal, cut):
    cut({"a.py": "a\n"})
    first = clone.commit({"a.py": "fixed\n"}, "Fix (#3)")
    clone.create_branch("release/2.0")
    clone.commit({"a.py": "a\n"}, f"Back out\n\nThis reverts commit {first}.")
    clone.commit({"a.py": "fixed\n", "b.py": "mended\n"}, "Fix (#3)")
    assert terminal("cherry-pick", "3", *ONTO)["status"] == "done"
    assert clone.changed_files(BRANCH) == ["b.py"]


def test_only_a_landed_change_is_picked(clone, terminal, cut):
    cut({"a.py": "a\n"})
    answer = terminal("cherry-pick", clone.commit({"a.py": "b\n"}, branch="topic"), *ONTO)
    assert answer["status"] == "refused"
    assert "has not landed" in answer["message"]


def test_a_bump_is_made_again_on_the_branchs_own_pins(clone, terminal, cut):
    pins = [{"requirement": "**/*.txt", "package": "lib"}]
    terminal.configure(dependencies={"lib": {"pins": pins}})
    cut({"ci/old.txt": "lib==1.0.0\n", "ci/both.txt": "other==1\nlib==1.0.0\n", "use.py": "old\n"})
    clone.commit(
        {"ci/old.txt": None, "ci/new.txt": "# new\nlib==1.0.1\n", "ci/both.txt": "other==2\nlib==1.0.1\n"}
    )
    bumped = {"ci/new.txt": "# new\nlib==1.0.2\n", "ci/both.txt": "other==2\nlib==1.0.2\n", "use.py": "new\n"}
    clone.commit(bumped, "Update lib (#3)")
    assert terminal("cherry-pick", "3", *ONTO)["status"] == "done"
    assert {path: clone.read(path, BRANCH) for path in clone.changed_files(BRANCH)} == {
        "ci/old.txt": "lib==1.0.2\n",
        "ci/both.txt": "other==1\nlib==1.0.2\n",
        "use.py": "new\n",
    }


def test_the_branchs_own_file_says_where_its_pins_are(clone, terminal, cut, tmp_path):
    upstream = GitRepo(tmp_path / "nccl.git")
    old, new = (upstream.tag(f"v{each}-1", upstream.commit({"v": each})) for each in ("2.18.5", "2.18.6"))
    on_main = {"source": {"git": str(upstream.path)}, "variants": {"cu12": {"pins": [{"file": "cu12"}]}}}
    terminal.configure(dependencies={"nccl": on_main})
    variants = {
        "cu11": {"pins": [{"file": "tag", "value": "{tag}"}]},
        "cu10": {"pins": [{"file": "frozen"}], "frozen": "old"},
    }
    own = {"dependencies": {"nccl": {"pins": [{"submodule": "nccl"}], "variants": variants}}}
    cut({"nccl": Gitlink(old), "tag": "v2.18.5-1\n", "frozen": "2.1.0\n"})
    clone.commit({".github/relbot.yaml": yaml.safe_dump(own)}, branch="release/2.0")
    clone.commit({"nccl": None, "tag": None, "frozen": None, "cu12": "2.18.5\n"}, "Move the pins")
    clone.commit({"cu12": "2.18.6\n"}, "Update (#3)")
    assert terminal("cherry-pick", "3", *ONTO)["verdict"] == "eligible"
    assert sorted(clone.changed_files(BRANCH)) == ["nccl", "tag"]
    assert (clone.gitlink("nccl", BRANCH), clone.read("tag", BRANCH)) == (new, "v2.18.6-1\n")


@pytest.mark.parametrize(
    ("on_branch", "said"), [({"b": None}, "matches nothing"), ({"a": "1.0.5\n", "b": "1.0.5\n"}, "is newer")]
)
def test_pins_that_cannot_all_move_stop_the_pick(clone, terminal, cut, on_branch, said):
    terminal.configure(dependencies={"lib": {"pins": [{"file": "a"}, {"file": "b"}]}})
    cut({"a": "1.0.0\n", "b": "1.0.0\n"})
    clone.commit(on_branch, branch="release/2.0")
    clone.commit({"a": "1.0.1\n", "b": "1.0.1\n"}, "Update (#3)")
    answer = terminal("cherry-pick", "3", *ONTO)
    assert answer["status"] == "refused"
    assert said in answer["message"]


def test_a_hold_or_a_limit_stops_the_pick_of_a_bump_but_not_of_its_revert(clone, terminal, cut):
    terminal.configure(dependencies={"lib": {"pins": [{"file": "pin"}], "allowed": "<1.0.1"}})
    cut({"pin": "1.0.0\n"})
    bump = clone.commit({"pin": "1.0.1\n"}, "Update (#3)")
    assert "outside `allowed`" in terminal("cherry-pick", "3", *ONTO)["message"]
    terminal("hold", "lib", "-m", "it hangs")
    assert "unhold lib" in terminal("cherry-pick", "3", *ONTO, "--override", "please")["message"]
    assert BRANCH not in clone.branches()
    clone.create_branch("release/2.0")
    clone.commit({"pin": "1.0.0\n"}, f'Revert "Update (#3)" (#4)\n\nThis reverts commit {bump}.')
    assert terminal("cherry-pick", "4", *ONTO)["status"] == "done"


def test_a_dependency_is_in_one_open_pr_at_a_time(clone, terminal, cut):
    terminal.configure(dependencies={"lib": {"pins": [{"file": "pin"}]}})
    cut({"pin": "1.0.0\n"})
    clone.commit({"pin": "1.0.1\n"}, "Update (#3)")
    terminal("bump", "lib", "1.0.2", "--base", "release/2.0", "-c", "release")
    answer = terminal("cherry-pick", "3", *ONTO)
    assert answer["status"] == "refused"
    assert "relbot/bump-lib--release/2.0" in answer["message"]


def test_generated_files_are_made_by_the_branchs_own_generator(clone, terminal, cut):
    def generator(word):
        return f"open('out', 'w').write('{word} ' + open('pin').read())\n"

    run = {"commands": {"lib": [[sys.executable, "generate.py"]]}}
    terminal.configure(dependencies={"lib": {"pins": [{"file": "pin"}]}}, run=run)
    cut({"pin": "1.0.0\n", "out": "old 1.0.0\n", "generate.py": generator("old")})
    clone.commit({"out": "new 1.0.0\n", "generate.py": generator("new")})
    clone.commit({"pin": "1.0.1\n", "out": "new 1.0.1\n"}, "Update (#3)")
    assert terminal("cherry-pick", "3", *ONTO)["status"] == "done"
    assert clone.read("out", BRANCH) == "old 1.0.1\n"
