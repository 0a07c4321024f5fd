"""`relbot handle-event`, given what a runner of GitHub Actions would give it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from bot.core.markers import without_markers
from tests.harness import run_relbot
from tests.standin import GitRepo, faults

OWN_CONFIG = """\
ciflow: {allowed: [trunk]}
dependencies:
  pillow:
    source: {pypi: pillow}
    pins: [{requirement: requirements.txt, package: pillow}]
"""


@pytest.fixture
def repo(github, index):
    index.add("pillow", "8.1.0", "8.2.0")
    files = {".github/relbot.yaml": OWN_CONFIG, "requirements.txt": "pillow==8.1.0\n", "ops.yaml": "{}\n"}
    repo = github.create_repo("acme/torchlet", files)
    repo.grant("alice", "write")
    repo.grant("rita", "read")
    return repo


@pytest.fixture
def issue(repo):
    return repo.open_issue("alice", "Dependencies", "")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    (folder := tmp_path / "workspace").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("GITHUB_WORKSPACE", str(folder))
    return folder


@pytest.fixture
def handle(github, repo, workspace, tmp_path, monkeypatch, no_faults):
    given = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_API_URL": github.api_url,
        "GITHUB_TOKEN": github.token,
        "GITHUB_REPOSITORY": repo.name,
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        "RELBOT_CONFIG": "",
        "RELBOT_PACING": "off",
    }
    for name, value in given.items():
        monkeypatch.setenv(name, value)

    def run(name, payload=None, *options):
        """By default the payload is that of the last thing that happened."""
        (tmp_path / "event.json").write_text(
            json.dumps(github.outbox[-1].payload if payload is None else payload)
        )
        monkeypatch.setenv("GITHUB_EVENT_NAME", name)
        return run_relbot("handle-event", *options)

    return run


def dispatch(comment_id):
    """As a slash-command dispatcher sends it, but for what it claims about the comment."""
    claimed = {"id": comment_id, "user": {"login": "alice"}, "body": "/bump pillow 8.2.0"}
    return {"sender": {"login": "alice"}, "client_payload": {"github": {"payload": {"comment": claimed}}}}


def test_a_comment_is_answered_once_and_the_default_token_is_warned_of(
    github, repo, issue, handle, monkeypatch, tmp_path
):
    monkeypatch.setenv("GITHUB_TOKEN", github.actions_token(repo))
    issue.comment("alice", "@bot bump pillow 8.2.0")
    payload = github.outbox[-1].payload

    first, again = handle("issue_comment", payload), handle("issue_comment", payload, "--json")

    [pull], [reply] = repo.pulls, issue.comments_by("github-actions[bot]")
    assert pull.read("requirements.txt") == "pillow==8.2.0\n"
    assert (first.code, again.code, json.loads(again.out)["status"]) == (0, 0, "unchanged")
    assert "::warning title=relbot::Pushes made with the default Actions token start no CI" in first.err
    assert "start no CI" in reply.body
    assert f"#{pull.number}" in (tmp_path / "summary.md").read_text()


def test_an_outage_fails_the_run_at_once_with_a_reply(github, index, issue, handle):
    index.down = True
    issue.comment("alice", "@bot bump pillow 8.2.0")
    payload = github.outbox[-1].payload
    assert handle("issue_comment", payload).code == 3
    assert len(issue.replies) == 1

    github.before("", faults.BAD_GATEWAY, times=None)
    run = handle("issue_comment", payload)
    assert (run.code, "502" in run.err) == (3, True)


def test_a_dispatch_runs_the_fetched_comment_as_its_author(repo, issue, handle):
    by_reader = issue.comment("rita", "/bump pillow 8.2.0")
    assert handle("repository_dispatch", dispatch(by_reader.id)).code == 1
    assert "`rita` has read access" in without_markers(issue.replies[-1])

    harmless = issue.comment("alice", "/help")
    assert handle("repository_dispatch", dispatch(harmless.id)).code == 0
    assert repo.pulls == []

    real = issue.comment("alice", "/bump pillow 8.2.0")
    run = handle("repository_dispatch", {"client_payload": {"comment_id": str(real.id)}})
    assert (run.code, run.err, len(repo.pulls)) == (0, "", 1)


def test_a_dispatch_needs_a_comment_that_is_there_recent_and_unedited(github, issue, handle):
    github.advance(days=-2)
    old = issue.comment("alice", "/help")
    github.advance(days=2)
    (edited := issue.comment("alice", "Thanks")).edit("/help")
    cases = [
        (dispatch(old.id), 1, "over a day old"),
        (dispatch(edited.id), 1, "was edited"),
        (dispatch(999_999), 1, "not in this repository"),
        (dispatch("../1"), 2, "malformed"),
        ({"client_payload": {"pr_num": 1}}, 2, "names no comment"),
    ]
    for payload, code, reason in cases:
        run = handle("repository_dispatch", payload)
        assert (run.code, reason in run.err) == (code, True), run.err
    assert github.writes == []


def test_the_run_workflow_form_takes_a_command_and_authorises_who_sent_it(repo, handle):
    def start(login, command):
        return handle("workflow_dispatch", {"sender": {"login": login}, "inputs": {"command": command}})

    assert start("rita", "bump pillow 8.2.0").code == 1
    assert "Did you mean `bump`" in start("alice", "/bumb pillow").err
    assert repo.pulls == []
    assert start("alice", "@bot bump pillow 8.2.0 -m it has a fix").code == 0
    assert "it has a fix" in repo.pulls[0].body


@pytest.mark.parametrize(
    ("name", "payload"),
    [
        ("schedule", {"schedule": "0 2 * * *"}),
        ("workflow_dispatch", {"sender": {"login": "alice"}, "inputs": None}),
    ],
)
def test_the_check_opens_its_prs_within_the_run(repo, handle, name, payload):
    assert handle(name, payload).code == 0
    assert [pull.read("requirements.txt") for pull in repo.pulls] == ["pillow==8.2.0\n"]


def test_a_merge_that_would_have_to_wait_is_refused(repo, handle):
    repo.grant("bob", "write")
    pull = repo.open_pull("alice", {"a.txt": "a\n"}, "Add a")
    pull.review("bob", "approve")
    repo.check(pull.head, "build", None)
    pull.comment("alice", "@bot merge")

    run = handle("issue_comment")

    assert (run.code, "service" in run.err, pull.merged) == (1, True, False)


def test_a_pull_request_target_run_ignores_the_configuration_of_a_pr_that_is_checked_out(
    repo, handle, workspace
):
    theirs = {
        "ops.yaml": "paused: true\n",
        "new.yaml": "{}\n",
        ".github/relbot.yaml": "ciflow: {allowed: []}\n",
    }
    pull = repo.open_pull("alice", theirs, "Change the rules")
    subprocess.run(["git", "clone", "-q", "-b", pull.branch, repo.path, workspace], check=True)
    pull.label("ciflow/trunk")

    missing = handle("pull_request_target", None, "--config", "new.yaml")
    assert (missing.code, "There is no `new.yaml` on `main`" in missing.err) == (2, True)

    assert handle("pull_request_target", None, "--config", "ops.yaml").code == 0
    assert list(repo.tags()) == [f"ciflow/trunk/{pull.number}"]


def test_no_event_in_the_life_of_a_pr_needs_a_queue(github, repo, issue, handle):
    issue.comment("alice", "@bot bump pillow 8.2.0")
    handle("issue_comment")
    [pull] = repo.pulls
    pull.label("ciflow/trunk", by=github.bot_login)
    pull.push({"a.txt": "a\n"}, by="alice")
    repo.check(pull.head, "test", "failure")
    assert handle("check_run").code == 0
    pull.land()

    for delivery in [each for each in github.outbox if each.event == "pull_request"]:
        run = handle("pull_request_target", delivery.payload)
        assert run.code == 0, f"{delivery.name}: {run.err}"


@pytest.mark.parametrize("folder", [".", ".."])
def test_a_configuration_that_the_workflow_wrote_is_the_operators(issue, handle, folder):
    Path(folder, "written.yaml").write_text("repositories: [acme/other]\n")
    issue.comment("alice", "@bot help")

    run = handle("issue_comment", None, "--config", f"{folder}/written.yaml")

    assert (run.code, "is not among" in run.out, issue.replies) == (0, True, [])


def test_other_events_do_nothing_and_broken_ones_are_named(github, handle):
    assert handle("watch", {}).out == "Nothing to do for this `watch` event.\n"
    assert "is not a JSON object" in handle("schedule", []).err
    assert "Cannot read the event" in handle("schedule", {}, "--event-path", "absent.json").err
    assert "GITHUB_EVENT_NAME" in handle("", {}).err
    assert github.requests == []


def test_quoted_text_cannot_command_the_runner(handle):
    run = handle("workflow_dispatch", {"sender": {"login": "alice"}, "inputs": {"command": "##[error]x"}})
    assert (run.code, "##[" in run.err) == (2, False)


def test_only_the_checkout_of_an_actions_run_is_trusted_whoever_owns_it(tmp_path, monkeypatch):
    checkout, other = (GitRepo(tmp_path / name, bare=False) for name in ("checkout", "other"))
    for clone in (checkout, other):
        clone.commit({"README.md": "hello\n"}, "Start")
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", "nobody", clone.path], check=True)
    if os.geteuid() != 0:
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    (config := tmp_path / "relbot.yaml").write_text("mention: bot\n")

    def validate(clone):
        return run_relbot("validate", "--repo", clone.path, "--config", config)

    monkeypatch.setenv("GITHUB_WORKSPACE", str(checkout.path))
    refusal = validate(checkout)
    assert (refusal.code, f"`git config --global --add safe.directory {checkout.path}`" in refusal.err) == (
        2,
        True,
    )

    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert (validate(checkout).code, validate(other).code) == (0, 2)
    monkeypatch.setenv("GITHUB_WORKSPACE", "*")
    assert validate(other).code == 2
