"""`defaults`, `ignore`, patterns in `groups`, and limits by step."""

import pytest

from bot.config import load_repo_config
from bot.core.errors import Invalid
from tests.pinned_packages import dashboard, host, packages, row


@pytest.fixture
def project(clone, terminal, index):
    """Pins packages at 1.0.0, where relbot finds them, and gives each these releases."""

    def build(names, releases=("1.1.0",), files=(), **keys):
        for name in names:
            index.add(name, "1.0.0", *releases)
        clone.commit({"requirements.txt": "".join(f"{name}==1.0.0\n" for name in names), **dict(files)})
        terminal.configure(discover=True, **keys)

    return build


def proposed(answer, key="title"):
    return {change["branch"].removeprefix("relbot/bump-"): change[key] for change in answer["changes"]}


def test_defaults_reach_found_dependencies_and_yield_to_their_own_keys(project, terminal):
    defaults = [{"labels": "all"}, {"match": "pypi:B*", "labels": "b"}, {"match": "image:*", "labels": "no"}]
    project(["a", "b-x", "b-y"], defaults=defaults, dependencies={"b-y": {"labels": "own"}})
    assert proposed(terminal("check"), "labels") == {"a": ["all"], "b-x": ["b"], "b-y": ["own"]}


def test_defaults_ignore_and_groups_hold_without_discovery(clone, terminal, index):
    for name in ("a1", "a2", "b"):
        index.add(name, "1.0", "1.1")
    clone.commit(dict.fromkeys(["a1", "a2", "b"], "1.0"))
    terminal.configure(
        dependencies=packages("a1", "a2", "b"), defaults={"labels": "x"}, ignore="b", groups={"g": "a?"}
    )
    assert proposed(terminal("check"), "labels") == {"g": ["x"]}
    assert terminal("bump", "b")["message"] == "There is no dependency `b`: `ignore` leaves it out."


@pytest.mark.parametrize(
    "ignore", [["B_X", "types-*", "./examples/"], {"names": ["b.x", "pypi:types-*"], "paths": "ex*/**"}]
)
def test_ignoring_by_name_and_by_path(project, terminal, clone, ignore):
    files = {"examples/old/requirements.txt": "a==1.0.0\nc==1.0\n", "types-x/requirements.txt": "a==1.0.0\n"}
    project(["a", "b-x", "types-six"], files=files, ignore=ignore)
    assert [finding["rule"] for finding in terminal("status")["findings"]] == ["a"]
    terminal("bump", "a", "1.1.0")
    changed = clone.git("diff", "--name-only", "main", "relbot/bump-a").split()
    assert changed == ["requirements.txt", "types-x/requirements.txt"]


def test_a_name_in_a_group_wins_over_an_earlier_pattern(project, terminal):
    project(["t1", "t2", "t3", "t4"], groups={"most": ["t*", "!t4"], "third": ["t3"]})
    assert proposed(terminal("check")) == {
        "most": "Bump t1 to 1.1.0 and t2 to 1.1.0",
        "third": "Bump t3 from 1.0.0 to 1.1.0",
        "t4": "Bump t4 from 1.0.0 to 1.1.0",
    }


STEPS = ("1.0.1", "1.1.0", "2.0.0")


@pytest.mark.parametrize(
    ("policy", "targets"),
    [
        ({}, {"a": "2.0.0"}),
        ({"max_step": "minor"}, {"a": "1.1.0"}),
        ({"max_step": "none"}, {}),
        ({"cooldown_days": {"major": 3650, "minor": 3650}}, {"a": "1.0.1"}),
        ({"separate": "major"}, {"a": "1.1.0", "a.major": "2.0.0"}),
        ({"separate": "minor"}, {"a": "1.0.1", "a.minor": "1.1.0", "a.major": "2.0.0"}),
        ({"separate": "minor", "max_step": "minor"}, {"a": "1.0.1", "a.minor": "1.1.0"}),
    ],
)
def test_limits_by_step(project, terminal, policy, targets):
    project(["a"], STEPS, defaults=policy)
    assert {topic: title.split()[-1] for topic, title in proposed(terminal("check")).items()} == targets
    assert terminal("check")["status"] == "unchanged"


def test_a_person_may_pass_max_step_and_takes_over_a_separate_step(project, terminal, clone):
    project(["a"], STEPS, defaults={"separate": "major"})
    terminal("check")
    terminal.configure(discover=True, defaults={"separate": "major", "max_step": "patch"})
    assert terminal("bump", "a", "2.0.0")["status"] == "done"
    terminal.configure(discover=True, defaults={"separate": "major"})
    terminal("check")
    assert [name for name in clone.branches() if "/bump-" in name] == ["relbot/bump-a"]


def test_a_bump_with_no_version_makes_the_pull_that_the_check_would(project, terminal):
    project(["a"], STEPS, defaults={"separate": "major"})
    assert list(proposed(terminal("bump", "a"))) == ["a.major"]
    assert list(proposed(terminal("check"))) == ["a"]
    assert terminal("bump", "a")["status"] == "unchanged"


def test_a_pending_major_hides_no_patch_and_can_be_declined_alone(bot, github, index):
    repo = host(github, index, "a")
    index.add("a", "2.0")
    bot.configure(shipped=False, dependencies=packages("a", separate="major"))
    bot.tick("schedule")
    small, large = repo.open_pulls
    assert row(dashboard(repo).body, "`a`")["PR"].count("#") == 2

    small.land()
    bot.tick("schedule")
    assert [pull.title for pull in repo.open_pulls] == ["Bump a from 1.1 to 2.0"]

    large.close(by="alice")
    index.add("a", "1.2")
    bot.tick("schedule")
    assert [pull.title for pull in repo.open_pulls] == ["Bump a from 1.1 to 1.2"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("defaults: {lables: a}", "`labels`"),
        ("defaults: {cooldown_days: soon}", "expected a number"),
        ("defaults: {cooldown_days: {mayor: 3}}", "`major`"),
        ("defaults: {allowed: soon}", "version specifier"),
        ("defaults: {max_step: big}", "patch"),
        ("groups: {g: ['pip:*']}", "`pip` is no kind"),
        ("ignore: [{name: a}]", "names and paths"),
        ("ignore: {path: a}", "`paths`"),
    ],
)
def test_a_mistake_is_named(text, complaint):
    with pytest.raises(Invalid, match=complaint):
        load_repo_config(text.encode())
