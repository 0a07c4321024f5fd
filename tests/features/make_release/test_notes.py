import re

import pytest


@pytest.fixture
def history(clone):
    clone.tag("v1.0.0", clone.commit({"requirements.txt": "pillow==8.1.0\nsix==1.0\n"}))
    clone.create_branch("release/1.0")
    return clone


def notes(terminal, *words):
    return terminal("release", "notes", *words)["message"]


def lines(text):
    return re.findall(r"(?m)^- (.*)", text)


@pytest.mark.parametrize(
    ("message", "content"),
    [
        ("Backport (#9)\n\n(cherry picked from commit {sha})", "other\n"),
        ("Fix a hang (#5) (#9)", "other\n"),
        ("[release/1.0] Fix a hang (#9)", "a\nb\nresolved\n"),
        ("Stop hanging", "a\nb\nc\n"),
    ],
)
def test_a_pick_is_credited_to_its_original_and_not_repeated_later(history, terminal, message, content):
    sha = history.commit({"hang.py": "a\nb\nc\n"}, "Fix a hang (#5)", author="bob")
    history.commit({"new.py": "x\n"}, "Add a thing (#6)")
    history.commit({"hang.py": content}, message.format(sha=sha), branch="release/1.0", author="picker")
    assert lines(notes(terminal, "1.0.1")) == ["Fix a hang (#5) by bob"]
    history.tag("v1.0.1", history.sha("release/1.0"))
    assert lines(notes(terminal, "1.1.0")) == ["Add a thing (#6) by alice"]
    assert len(lines(notes(terminal, "1.1.0", "--since", "v1.0.0"))) == 2


def test_one_title_on_different_changes_is_no_pick(history, terminal):
    history.commit({"a.txt": "main\n"}, "Update a (#5)", author="bob")
    history.commit({"a.txt": "branch\n"}, "Update a (#9)", branch="release/1.0")
    assert lines(notes(terminal, "1.0.1")) == ["Update a (#9) by alice"]


def test_a_change_and_its_revert_cancel_out_unless_the_change_was_released(history, terminal):
    shipped = history.commit({"a.py": "a = 1\n"}, "Risky (#1)")
    history.tag("v1.0.1", history.commit({"a.py": "a = 1\n"}, "Risky (#1) (#2)", branch="release/1.0"))
    history.commit({"b.py": "b = 1\n"}, "Lock globally (#3)")
    history.commit({"b.py": None}, "Unbreak the build (#4)")
    history.commit({"a.py": None}, f'Revert "Risky (#1)" (#5)\n\nThis reverts commit {shipped}.')
    (line,) = lines(notes(terminal, "1.1.0"))
    assert re.fullmatch(r'Revert "Risky .*" \(#5\) by alice', line)


@pytest.mark.parametrize(
    ("third", "listed"), [("Try again (#3)", "Try again (#3)"), ('Reapply "Risky (#1)" (#3)', "Risky (#1)")]
)
def test_a_change_that_came_back_is_listed_once(history, terminal, third, listed):
    history.commit({"a.py": "a = 1\n"}, "Risky (#1)")
    history.commit({"a.py": None}, 'Revert "Risky (#1)" (#2)')
    history.commit({"a.py": "a = 1\n"}, third)
    assert lines(notes(terminal, "1.1.0")) == [f"{listed} by alice"]


def test_groups_exclusions_and_pins(history, terminal):
    for title in ["Arm: faster", "Armour for @all", "ci: tidy"]:
        history.commit({title: title}, title)
    history.commit({"requirements.txt": "pillow==8.3.0\nnumpy==2.0\n"}, "Update")
    config = {"groups": [{"title": "Arm", "prefixes": "arm"}], "exclude": {"prefixes": "ci:"}}
    terminal.configure(discover=True, release={"notes": config})
    text = notes(terminal, "1.1.0")
    assert re.search(r"## Arm\n\n- Arm: faster .*\n\n## Other changes\n\n- Armour for @\u2060all", text)
    assert "tidy" not in text
    assert "| `numpy` | none | `2.0` |\n| `pillow` | `8.1.0` | `8.3.0` |\n| `six` | `1.0` | none |" in text


def test_every_way_of_landing_gives_one_line_with_its_labels(bot, small):
    small.tag("v1.0.0")
    for way in ("squash", "merge", "rebase", "push"):
        pull = small.open_pull("bob", {way: "1\n"}, f"By {way}", labels=["bug"])
        pull.push({f"{way}.more": "2\n"})
        pull.land(way)
    small.commit({"x": "x\n"}, "From a fork's history (#99999999999)")
    small.commit({"y": "y\n"}, "Names an issue (#1)")
    fixes, others = bot.ask(small.thread(1), "@bot release notes 1.1.0", by="rita").split("## Other changes")
    assert lines(fixes) == [
        f"By {way} (#{at}) by bob" for at, way in enumerate(("squash", "merge", "rebase", "push"), 2)
    ]
    assert len(lines(others)) == 2


def test_a_thousand_commits_take_under_thirty_requests(bot, github, small):
    small.tag("v1.0.0")
    header = "commit refs/heads/main\ncommitter A <a@example.com> 1700000000 +0000\ndata <<END\n"
    stream = [f"{header}Change (#{number})\nEND\n" for number in range(2, 1002)]
    stream[0] += f"from {small.sha()}\n"
    small.git("fast-import", "--quiet", stdin="".join(stream).encode())
    assert len(lines(bot.ask(small.thread(1), "@bot release notes 1.1.0"))) == 1000
    assert len(github.counted) < 30


SQUASHES = [
    "Fixes (#9)\n\n* One\n\n(cherry picked from commit {one})\n\n* Two\n\n(cherry picked from commit {two})",
    "Fixes (#9)\n\n* One (#5)\n\n* Two (#6)",
]


@pytest.mark.parametrize("message", SQUASHES)
def test_a_squash_of_several_picks_is_each_of_them(history, terminal, message):
    one, two = history.commit({"1.py": "1\n"}, "One (#5)"), history.commit({"2.py": "2\n"}, "Two (#6)")
    history.commit({"1.py": "1\n", "2.py": "2\n"}, message.format(one=one, two=two), branch="release/1.0")
    history.tag("v1.0.1", history.sha("release/1.0"))
    assert lines(notes(terminal, "1.0.1")) == ["One (#5) by alice", "Two (#6) by alice"]
    assert lines(notes(terminal, "1.1.0")) == []


def test_reverting_one_pick_of_a_squash_leaves_the_other(history, terminal):
    one, two = history.commit({"1.py": "1\n"}, "One (#5)"), history.commit({"2.py": "2\n"}, "Two (#6)")
    history.commit({"1.py": "1\n", "2.py": "2\n"}, SQUASHES[0].format(one=one, two=two), branch="release/1.0")
    revert = f'Revert "One (#5)" (#10)\n\nThis reverts commit {one}.'
    history.tag("v1.0.1", history.commit({"1.py": None}, revert, branch="release/1.0"))
    assert lines(notes(terminal, "1.0.1")) == ["Two (#6) by alice"]
    assert lines(notes(terminal, "1.1.0")) == ["One (#5) by alice"]


def test_a_revert_that_ends_in_its_changes_number_is_no_pick_of_it(history, terminal):
    for branch in ("main", "release/1.0"):
        history.commit({"a.py": "a\n", f"{branch}.txt": ""}, "Fix a hang (#5)", branch=branch)
    undone = {"a.py": None, "release/1.0.txt": None}
    history.tag("v1.0.1", history.commit(undone, "Revert the fix (#5)", branch="release/1.0"))
    assert lines(notes(terminal, "1.1.0")) == ["Fix a hang (#5) by alice"]


def test_picks_are_known_after_their_branch_is_merged_back(history, terminal):
    fix = history.commit({"a.py": "a\n"}, "Fix a hang (#5)", author="bob")
    main = history.commit({"b.py": "b\n"}, "Add a thing (#6)")
    message = f"Backport (#9)\n\n(cherry picked from commit {fix})"
    history.tag("v1.0.1", pick := history.commit({"a.py": "a\n"}, message, branch="release/1.0"))
    merge = history.git("commit-tree", f"{main}^{{tree}}", "-p", main, "-p", pick, "-m", "Merge v1.0.1")
    history.create_branch("main", merge.strip())
    assert lines(notes(terminal, "1.0.1")) == ["Fix a hang (#5) by bob"]
    assert lines(notes(terminal, "1.1.0")) == ["Add a thing (#6) by alice"]


def test_a_new_namesake_is_not_the_old_dependency_moving(history, terminal):
    history.commit({"tools/requirements.txt": "git+https://localhost/acme/pillow.git@v9.0.0\n"})
    terminal.configure(discover=True)
    (row,) = re.findall(r"(?m)^\| `.*", notes(terminal, "1.1.0"))
    assert row.endswith("| none | `9.0.0` |")
