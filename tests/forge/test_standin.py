"""The stand-in's own behaviour, where the forge's tests do not reach it: git, webhooks and validation."""

import hmac
import json
import os
from urllib.parse import parse_qs

import pytest
import requests

from bot.core.redact import basic_credentials
from tests.standin import GitRepo
from tests.standin.gitrepo import GitError


@pytest.fixture
def clone(repo, tmp_path):
    clone = GitRepo(tmp_path / "clone")
    clone.git("fetch", repo.clone_url, "main:main")
    return clone


def push(clone, repo, token, *refspecs):
    header = f"http.extraHeader=Authorization: Basic {basic_credentials(token)}"
    clone.git("-c", header, "push", repo.clone_url, *refspecs)


def delivered(github):
    return [delivery.name for delivery in github.outbox.drain()]


def test_a_blobless_fetch_of_a_forks_commit_by_sha(repo, tmp_path):
    sha = repo.fork("mallory").commit({"b": "from a fork"})
    mirror = GitRepo(tmp_path / "mirror")
    mirror.git("remote", "add", "origin", repo.clone_url)

    mirror.git("fetch", "--filter=blob:none", "origin", sha)

    assert mirror.git("rev-list", "--objects", "--missing=print", sha).count("?") == 2
    assert mirror.read("b", sha) == "from a fork"


def test_a_private_repository_needs_a_token(github, clone):
    with pytest.raises(GitError, match="could not read Username"):
        clone.git("ls-remote", github.create_repo("acme/secret", private=True).clone_url)


def test_a_push_moves_the_pull_and_deleting_its_branch_closes_it(github, repo, pull, clone):
    sha = clone.commit({"large": os.urandom(1_200_000)}, branch="add-a")  # git sends this much in chunks
    github.outbox.clear()

    push(clone, repo, github.token, "+add-a")
    assert pull.head == repo.sha("refs/pull/1/head") == sha
    assert delivered(github) == ["push", "pull_request.synchronize"]

    push(clone, repo, github.token, ":add-a")
    assert delivered(github) == ["push", "pull_request.closed"]
    assert [call.refs for call in github.writes] == [{"refs/heads/add-a": sha}, {"refs/heads/add-a": None}]


def test_which_tag_pushes_start_ci(github, repo, clone):
    push(clone, repo, github.token, *(f"main:refs/tags/many/{n}" for n in range(4)))
    push(clone, repo, github.actions_token(repo), "main:refs/tags/by-actions")
    push(clone, repo, github.token, "main:refs/tags/ciflow/trunk/1")

    assert len(repo.tags()) == 6
    assert repo.ci_tags == [("ciflow/trunk/1", repo.sha())]


@pytest.mark.parametrize(
    ("login", "ref", "reason"),
    [
        ("relbot", "refs/heads/main", "GH006"),
        ("relbot", "refs/heads/release/2.1", "GH013"),
        ("relbot", "refs/pull/1/head", "hidden ref"),
        ("relbot", "refs/tags/ciflow/trunk/1", "without `workflow` scope"),
        ("mallory", "refs/heads/work", "denied to mallory"),
    ],
)
def test_refused_pushes(github, repo, clone, login, ref, reason):
    repo.protect("main")
    repo.protect("release/*", ruleset=True)
    clone.commit({".github/workflows/ci.yml": "on: push\n"})

    with pytest.raises(GitError, match=reason):
        push(clone, repo, github.personal_token(login, ("repo",)), f"main:{ref}")
    assert github.writes == []


def test_a_fork_decides_whether_maintainers_may_push(github, repo, clone):
    pull = repo.open_pull("bob", {"b": "b"}, branch="work", fork=True)
    sha = clone.commit({"b": "rebased"})

    push(clone, pull.head_repo, github.token, "+main:work")
    assert pull.head == sha

    pull.maintainer_can_modify = False
    with pytest.raises(GitError, match="denied to relbot"):
        push(clone, pull.head_repo, github.token, "+main^:work")


def test_a_push_to_the_default_branch_merges_and_closes(repo, pull):
    issue = repo.open_issue("bob")
    landed = repo.commit({}, f"Fixes #{issue.number}", parents=[pull.head])

    assert (pull.merge_commit, issue.open) == (landed, False)


def test_what_people_do_is_delivered(github, repo, pull):
    github.install_app()
    pull.edit(title="Add an a")
    pull.close()
    pull.reopen()
    pull.review("bob")
    pull.review_comment("bob", "Why?")
    issue = repo.open_issue("bob", labels=["bug"])
    issue.set_milestone("2.1.1")
    issue.unlabel("bug")
    issue.close()
    issue.reopen()

    assert " ".join(delivered(github)) == (
        "push pull_request.opened pull_request.edited pull_request.closed pull_request.reopened "
        "pull_request_review.submitted pull_request_review_comment.created issues.opened issues.labeled "
        "issues.milestoned issues.unlabeled issues.closed issues.reopened"
    )


def test_a_delivery_is_signed_as_json_or_as_a_form(github, pull):
    delivery = github.outbox[-1]
    (text, _), (form, headers) = delivery.signed(), delivery.signed(form=True)

    assert json.loads(text) == json.loads(parse_qs(form)[b"payload"][0]) == delivery.payload
    digest = hmac.new(github.webhook_secret.encode(), form, "sha256").hexdigest()
    assert headers["X-Hub-Signature-256"] == f"sha256={digest}"


def test_traffic_that_breaks_the_schemas_is_reported(github, repo):
    headers = {"Authorization": f"token {github.token}"}
    requests.post(f"{repo.api_url}/issues?colour=red", json={"title": "A", "bdy": ""}, headers=headers)
    requests.get(f"{repo.api_url}/nonsense", headers=headers)
    github.emit(repo, "issues", "alice", action="opened")

    report = "\n".join(github.violations)
    github.violations.clear()
    for expected in (
        "parameter colour",
        "version 2022-11-28",
        "bdy: Extra",
        "no such route",
        "issue: Field required",
    ):
        assert expected in report
