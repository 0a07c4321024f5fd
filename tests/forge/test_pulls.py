from datetime import timedelta

import pytest

from bot.core.errors import Moved, Rejected
from bot.forge.records import PullRequest


def test_a_pull_is_read_whole_in_one_request(github, repo, pull, forge):
    pull.label("ciflow/trunk")
    pull.set_milestone("2.1.1")

    found = forge.pull(pull.number)

    assert len(github.requests) == 1
    assert found == PullRequest(
        number=1,
        title="Add a",
        body="Because.",
        url=f"{repo.url}/pull/1",
        author="alice",
        branch="add-a",
        head=repo.sha("add-a"),
        base="main",
        head_repo=forge.info(),
        labels=("ciflow/trunk",),
        milestone="2.1.1",
        created_at=pull.created_at,
        updated_at=pull.updated_at,
        mergeable=True,
        maintainer_can_modify=False,
    )


def test_an_issue_or_an_unused_number_is_no_pull(repo, forge):
    assert forge.pull(repo.open_issue("alice").number) is None
    assert forge.pull(99) is None


def test_mergeable_is_unknown_until_computed(repo, pull, forge):
    repo.commit({"a.txt": "other\n"})
    pull.mergeable_unknown_for = 1
    pull.draft = pull.stacked = True

    first, second = forge.pull(1), forge.pull(1)

    assert (first.mergeable, second.mergeable) == (None, False)
    assert (first.draft, first.stacked) == (True, True)


def test_a_fork_and_its_deletion(repo, forge):
    repo.open_pull("mallory", {"b": "b"}, fork=True)
    found = forge.pull(1)
    assert (found.head_repo.name, found.maintainer_can_modify) == ("mallory/torchlet", True)

    repo.fork("mallory").delete()
    found = forge.pull(1)
    assert (found.head_repo, found.open) == (None, False)


def test_pulls_from_a_branch_leave_out_a_fork_with_the_same_branch(repo, pull, forge):
    repo.open_pull("mallory", {"b": "b"}, branch="add-a", fork=True)
    assert forge.open_pull_from("add-a").number == pull.number

    forge.close_pull(pull.number)
    again = repo.open_pull("alice", branch="add-a")
    landed = again.land()

    assert forge.open_pull_from("add-a") is None
    closed = forge.closed_pulls_from("add-a")
    assert [(p.number, p.merged, p.merge_commit) for p in closed] == [(3, True, landed), (1, False, None)]


def test_open_pulls_stop_at_the_first_stale_one(github, repo, pull, forge):
    repo.open_pull("alice", {"b": "b"})
    github.advance(hours=2)
    pull.comment("alice", "ping")

    assert [p.number for p in forge.open_pulls()] == [1, 2]
    assert [p.number for p in forge.open_pulls(github.now() - timedelta(hours=1))] == [1]
    assert len(github.requests) == 2


def test_create_and_edit(github, repo, forge, gated):
    head = repo.commit({"b": "b"}, branch="relbot/bump-b")

    created = forge.create_pull("relbot/bump-b", "main", "Bump b", "Why")
    edited = forge.edit_pull(created.number, "Bump b again", "Why not")

    assert (created.head, created.author) == (head, "relbot")
    assert (edited.title, repo.pulls[0].body) == ("Bump b again", "Why not")
    assert gated == ["open a PR from relbot/bump-b", "edit PR #1"]
    assert len(github.requests) == 2


@pytest.mark.parametrize(
    ("branch", "reason"),
    [
        ("add-a", "A pull request already exists for acme:add-a"),
        ("empty", "No commits between main and empty"),
        ("absent", "head invalid"),
    ],
)
def test_a_refused_pull_gives_githubs_reason(repo, pull, forge, branch, reason):
    repo.create_branch("empty")
    with pytest.raises(Rejected, match=reason) as refusal:
        forge.create_pull(branch, "main", "Title", "")
    assert refusal.value.status == 422


def test_good_reviewers_take_one_request(github, repo, pull, forge):
    repo.grant("Bob", "write")
    github.create_team("acme/distributed")

    assert forge.request_reviews(1, ["bob", "acme/distributed"]) == []
    assert len(github.requests) == 1
    assert forge.pull(1).reviewers == ("Bob", "acme/distributed")


def test_bad_reviewers_do_not_cost_the_good_ones(github, repo, pull, forge):
    repo.grant("bob", "write")
    github.create_team("acme/core")
    bad = ["alice", "stranger", "acme/nobody", "other/core"]

    assert forge.request_reviews(1, [*bad, "bob"]) == bad
    assert pull.reviewers == ["bob"]


def test_reviews_are_a_history(pull, forge):
    first_head = pull.head
    pull.review("bob", "approve").dismiss()
    pull.push({"a.txt": "b\n"})
    pull.review("helper[bot]", "request_changes", "No")

    assert [(r.author, r.by_bot, r.state, r.commit, r.body) for r in forge.reviews(1)] == [
        ("bob", False, "DISMISSED", first_head, ""),
        ("helper[bot]", True, "CHANGES_REQUESTED", pull.head, "No"),
    ]


@pytest.mark.parametrize(
    ("method", "subjects"),
    [("squash", ["Landed (#1)"]), ("merge", ["Landed (#1)"]), ("rebase", ["Second", "Add a"])],
)
def test_merge(github, repo, pull, forge, method, subjects):
    pull.push({"b.txt": "b\n"}, "Second")
    before = repo.commit({"c.txt": "c\n"})

    landed = forge.merge(1, pull.head, method, "Landed (#1)", "Why")

    assert len(github.requests) == 1
    assert landed == repo.sha("main") == forge.pull(1).merge_commit
    assert repo.git("log", "--first-parent", "--format=%s", f"{before}..main").splitlines() == subjects
    assert repo.changed_files(landed, before) == ["a.txt", "b.txt"]
    assert [found.number for found in forge.pulls_with_commit(landed)] == [1]


def test_a_push_just_before_the_merge_stops_it(github, pull, forge):
    github.before("PUT .*/merge", lambda _: pull.push({"a.txt": "unreviewed\n"}))
    with pytest.raises(Moved):
        forge.merge(1, pull.head, "squash", "Title", "")
    assert pull.open


@pytest.mark.parametrize(
    ("obstruct", "reason"),
    [
        (lambda repo: repo.commit({"a.txt": "other\n"}), "not mergeable"),
        (lambda repo: repo.protect("main", checks=["lint"]), "Required status check"),
        (lambda repo: repo.protect("main", approvals=1), "approving review"),
        (lambda repo: repo.protect("main", merge_queue=True), "merge queue"),
        (lambda repo: repo.merge_methods.remove("squash"), "not allowed"),
    ],
)
def test_a_refused_merge(repo, pull, forge, obstruct, reason):
    obstruct(repo)
    with pytest.raises(Rejected, match=reason) as refusal:
        forge.merge(1, pull.head, "squash", "Title", "")
    assert refusal.value.status == 405


def test_a_pull_landed_by_a_push_is_closed_with_its_commit(repo, pull, forge):
    landed = pull.land("push")

    found, last = forge.pull(1), forge.timeline(1)[-1]
    assert (found.open, found.merged, found.merge_commit) == (False, False, None)
    assert (last.name, last.commit) == ("closed", landed)
    assert repo.message().endswith(f"Pull Request resolved: {pull.url}")


def test_an_unknown_commit_is_in_no_pull(forge):
    assert forge.pulls_with_commit("1" * 40) == []
