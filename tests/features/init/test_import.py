"""What `init` takes from Dependabot's and Renovate's files, and from history."""

import json

import pytest
import yaml

from bot.config import load_repo_config
from bot.features.init import conventions
from bot.features.init.draft import draft
from bot.features.init.importers import dependabot, renovate, renovate_values
from bot.features.init.importers.settings import ImportedSettings
from bot.features.init.writer import write
from bot.git import Clone

DEPENDABOT = """\
version: 2
registries: {private: {type: python-index}}
updates:
  - package-ecosystem: pip
    directory: /
    schedule: {interval: weekly, day: friday, time: "09:30"}
    labels: [python]
    reviewers: [acme/infra]
    cooldown: {default-days: 7, semver-major-days: 30}
    commit-message: {prefix: build, include: scope}
    ignore:
      - dependency-name: numpy
      - {dependency-name: "torch*", update-types: ["version-update:semver-major"]}
      - {dependency-name: pillow, versions: [">= 11", "9.x"]}
      - {dependency-name: scipy, versions: ["~> 1.2"]}
    groups:
      Lint Tools: {patterns: ["ruff*", mypy], exclude-patterns: [ruffle], update-types: [minor, patch]}
  - package-ecosystem: github-actions
    directory: /
    schedule: {interval: monthly}
    commit-message: {prefix: build, include: scope}
    open-pull-requests-limit: 0
  - {package-ecosystem: maven, directory: /}
"""

RENOVATE = """\
// A comment
{
  extends: ['config:recommended', ':gitSignOff', 'github>acme/presets'],
  labels: ['deps',], reviewers: ['team:infra'], /* another */
  schedule: ['after 10pm on sunday'],
  minimumReleaseAge: '3 days',
  major: {minimumReleaseAge: '2 weeks'},
  ignoreDeps: ['numpy'], ignorePaths: ['**/examples/**'],
  packageRules: [
    {matchManagers: ['github-actions'], groupName: 'CI actions', addLabels: ['ci']},
    {matchPackagePatterns: ['^(torch|triton)'], matchUpdateTypes: ['major'], enabled: false},
    {matchPackageNames: ['pillow'], allowedVersions: '>=9 <11'},
    {matchDepTypes: ['dev'], enabled: false},
    {matchPackageNames: ['six'], enabled: false, automerge: true},
  ],
}
"""


def imported(reader, text):
    settings = ImportedSettings(files=["file"], owner="acme", own_branches=("main",))
    reader(text if isinstance(text, bytes) else text.encode(), settings)
    written = write(settings.keys, settings.left_out)
    load_repo_config(written.encode())
    return yaml.safe_load(written), [line.split(": ")[1:-1] for line in settings.left_out]


def test_dependabots_settings():
    keys, left_out = imported(dependabot.read, DEPENDABOT)
    lint = ["pypi:ruff*", "pypi:mypy", "!ruffle"]
    days = {"patch": 7, "minor": 7, "major": 30}
    assert keys == {
        "commit": {"title": "build(deps): {title}"},
        "schedule": "30 9 * * 5",
        "defaults": [
            {"match": ["pypi:*"], "labels": ["python"], "reviewers": ["acme/infra"], "cooldown_days": days},
            {"match": ["pypi:torch*"], "max_step": "minor"},
            {"match": ["pypi:pillow"], "allowed": "<11,!=9.*"},
            {"match": lint, "separate": "major"},
            {"match": ["action:*"], "max_step": "none"},
        ],
        "ignore": {"names": ["pypi:numpy"]},
        "groups": {"lint-tools": lint},
    }
    assert left_out == [["registries"], ["maven"], ["pip", "ignore scipy"], ["schedule"]]


def test_an_entry_for_another_branch_sets_no_policy():
    limited = {
        "labels": ["backport"],
        "ignore": [{"dependency-name": "numpy"}],
        "open-pull-requests-limit": 9,
    }
    updates = [
        {"package-ecosystem": "pip", "target-branch": "main", "labels": ["deps"]},
        {"package-ecosystem": "pip", "target-branch": "release-1.0", **limited},
    ]
    assert imported(dependabot.read, json.dumps({"updates": updates})) == (
        {"defaults": {"match": ["pypi:*"], "labels": ["deps"]}},
        [["target-branch release-1.0"]],
    )


def test_the_branch_that_is_read_is_no_other_branch(clone):
    entry = "updates: [{package-ecosystem: pip, target-branch: main, labels: [deps]}]"
    clone.commit({".github/dependabot.yml": entry})
    settings = draft(Clone(clone.path), "HEAD")
    assert (settings.keys["defaults"], settings.left_out) == ([{"match": ["pypi:*"], "labels": ["deps"]}], [])


def test_what_changes_nothing_is_not_written():
    pip = {"package-ecosystem": "pip", "labels": ["deps"], "allow": [{"dependency-type": "all"}]}
    npm = {"package-ecosystem": "npm", "labels": ["js"], "cooldown": {"exclude": ["a"]}}
    defaults = [{"match": ["pypi:*"], "labels": ["deps"]}, {"match": ["npm:*"], "labels": ["js"]}]
    assert imported(dependabot.read, json.dumps({"updates": [pip, npm, pip]})) == ({"defaults": defaults}, [])


def test_a_prefix_that_names_dependabot_is_left_out():
    entry = "updates: [{package-ecosystem: pip, commit-message: {prefix: '[Dependabot]'}}]"
    assert imported(dependabot.read, entry) == (None, [["commit-message"]])


def test_renovates_settings():
    keys, left_out = imported(renovate.read, RENOVATE)
    days = {"patch": 3, "minor": 3, "major": 14}
    assert keys == {
        "commit": {"sign_off": True},
        "schedule": "0 22 * * 0",
        "defaults": [
            {"separate": "major", "labels": ["deps"], "reviewers": ["acme/infra"], "cooldown_days": days},
            {"match": ["action:*"], "labels": ["deps", "ci"]},
            {"match": ["torch*", "triton*"], "max_step": "minor"},
            {"match": ["pillow"], "allowed": ">=9,<11"},
        ],
        "ignore": {"names": ["numpy", "six"], "paths": ["**/examples/**"]},
        "groups": {"ci-actions": ["action:*"]},
    }
    assert left_out == [["preset github>acme/presets"], ["packageRules 4"], ["packageRules 5", "automerge"]]


@pytest.mark.parametrize(("reader", "text"), [(dependabot.read, DEPENDABOT), (renovate.read, RENOVATE)])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(reader, text, encoding):
    assert imported(reader, text.replace("\n", "\r\n").encode(encoding)) == imported(reader, text)


@pytest.mark.parametrize("path", [".github/renovate.json5", ".renovaterc", "package.json"])
def test_renovates_file_under_its_names(clone, path):
    keys = {"ignoreDeps": ["numpy"]}
    clone.commit({"package.json": "{}", path: json.dumps({"renovate": keys} if "package" in path else keys)})
    settings = draft(Clone(clone.path), "HEAD")
    assert (settings.files, settings.keys["ignore"]) == ([path], {"names": ["numpy"]})


def test_a_broken_file_is_named_and_the_other_is_still_read(clone):
    clone.commit({"renovate.json": "{\n  labels: [", ".github/dependabot.yaml": DEPENDABOT})
    settings = draft(Clone(clone.path), "HEAD")
    assert settings.left_out[0].startswith("renovate.json: the file: not valid JSON5: line 2")
    assert settings.keys["schedule"] == "30 9 * * 5"


@pytest.mark.parametrize("value", [None, 7, True, "x y", [[]], {"a": [1]}, [{"a": None}], "\n@a"])
def test_a_value_of_the_wrong_type_is_left_out_and_stops_nothing(value):
    keys = (
        "labels reviewers schedule ignoreDeps ignorePaths minimumReleaseAge groupName allowedVersions major"
    )
    wrong = dict.fromkeys([*keys.split(), "prConcurrentLimit", "commitMessagePrefix", "extends"], value)
    rules = [value, {"matchPackageNames": value}, {"matchPackageNames": ["a"], "enabled": False}]
    assert "a" in imported(renovate.read, json.dumps(wrong | {"packageRules": rules}))[0]["ignore"]["names"]
    keys = "labels reviewers schedule ignore allow groups cooldown commit-message exclude-paths"
    updates = [
        {"package-ecosystem": "pip", **dict.fromkeys(keys.split(), value)},
        {"package-ecosystem": "docker", "ignore": [{"dependency-name": "a"}]},
    ]
    assert "image:a" in imported(dependabot.read, json.dumps({"updates": updates}))[0]["ignore"]["names"]


@pytest.mark.parametrize(
    ("window", "line"),
    [
        ("before 5am on Monday", "0 0 * * 1"),
        ("after 9:30am and before 5pm every weekday", "30 9 * * 1-5"),
        ("on the first day of the month", "0 0 1 * *"),
        ("* 3-6 * * 2", "0 3 * * 2"),
    ],
)
def test_a_window_becomes_the_moment_at_which_it_opens(window, line):
    assert renovate_values.cron_line([window]) == line


@pytest.mark.parametrize(
    ("branches", "tags", "shapes"),
    [
        (
            ["main", "r2.1", "r2.0", "me/fix-1.2"],
            ["v2.1.0", "v2.2.0-rc1"],
            ("r{major}.{minor}", "v{version}"),
        ),
        (["release_1.7", "v2.0.x", "v2.1.x"], ["lib-2.1.0"], ("v{major}.{minor}.x", "lib-{version}")),
        ([], ["cli/v1.0.0", "v2.1.0-1", "v2.0.0-1"], ("v{version}-1",)),
        (["main", "python3.12"], ["nightly"], ()),
    ],
)
def test_the_shapes_of_releases(branches, tags, shapes):
    assert tuple(conventions.release_shapes(branches, tags).values()) == shapes


@pytest.mark.parametrize(
    ("people", "bots", "template"),
    [
        (["fix: Hang", "feat(io): Read", "docs: Typo"], [], "chore(deps): {title}"),
        (
            ["fix: hang", "feat: read", "docs: typo"],
            ["build(deps): bump a to 2"],
            "build(deps): {lower_title}",
        ),
        (["[io] Read", "[ci] Bump a to 2", "[docs] Typo"], [], "[ci] {title}"),
        (["fix: hang", "Read", "Typo", "Note: a"], ["chore(deps): bump a to 2"] * 9, None),
    ],
)
def test_the_title_convention_is_peoples(people, bots, template):
    assert conventions.title_template(people, bots) == template


def test_history_gives_release_names_a_title_and_sign_off(clone):
    for number in range(3):
        clone.commit({"a": str(number)}, f"fix: Mend {number}\n\nSigned-off-by: A <a@example.com>")
    clone.git("branch", "rel-1.2")
    clone.git("tag", "1.2.0")
    assert draft(Clone(clone.path), "HEAD").keys == {
        "discover": True,
        "release": {"branch": "rel-{major}.{minor}", "tag": "{version}"},
        "commit": {"title": "chore(deps): {title}", "sign_off": True},
    }
