import time

import pytest

from bot.core.errors import Failed, Outage, Rejected, Withheld
from tests.standin import Response, faults


@pytest.fixture
def issue(repo):
    return repo.open_issue("alice")


@pytest.mark.parametrize("fault", [faults.BAD_GATEWAY, faults.DROPPED])
def test_a_write_whose_answer_is_lost_is_not_repeated(github, issue, forge, fault):
    github.after_write(1, fault)
    with pytest.raises(Outage):
        forge.post_comment(1, "once")
    assert issue.replies == ["once"]


def test_a_write_that_times_out_is_not_repeated(github, issue, connect, sign_in):
    github.before("POST", faults.timeout())
    with pytest.raises(Outage, match="did not answer"):
        connect(sign_in(timeout=1)).post_comment(1, "once")
    assert len(github.requests) == 1


@pytest.mark.parametrize("fault", [faults.BAD_GATEWAY, faults.DROPPED])
def test_a_read_is_tried_three_times(github, issue, forge, fault):
    github.before("GET", fault, times=5)
    with pytest.raises(Outage):
        forge.issue(1)
    assert forge.issue(1).number == 1
    assert len(github.requests) == 6


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (faults.primary_rate_limit(600), 600),
        (faults.primary_rate_limit(600, status=429), 600),
        (faults.secondary_rate_limit(120), 120),
        (faults.secondary_rate_limit(None), 60),
        (faults.error(429, "Too many requests"), 60),
    ],
)
def test_a_rate_limit_stops_every_job_without_further_requests(github, connect, sign_in, fault, wait):
    github.before("", fault)
    credentials = sign_in()

    for _ in range(2):
        with pytest.raises(Outage, match="rate limit") as outage:
            connect(credentials).labels()
        assert wait - 30 < outage.value.retry_after <= wait + 1

    assert len(github.requests) == 1


def test_requests_resume_when_the_limit_ends(github, forge, monkeypatch):
    github.before("", faults.secondary_rate_limit(60))
    with pytest.raises(Outage):
        forge.labels()

    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)

    assert forge.labels() == []


def test_search_and_other_installations_have_their_own_limits(github, connect, sign_in):
    github.create_repo("other/project")
    github.install_app()
    credentials = sign_in()
    forge = connect(credentials)
    github.before("/search/", faults.primary_rate_limit(resource="search"))
    github.before("acme/torchlet/milestones", faults.primary_rate_limit())

    with pytest.raises(Outage):
        forge.search_issues("tracker")
    assert forge.labels() == []
    with pytest.raises(Outage):
        forge.milestones()
    assert connect(credentials, "other/project").labels() == []


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (Response(307, headers={"Location": "/repositories/1"}), Rejected, "renamed"),
        (Response(301, headers={"Location": "/repositories/1"}), Failed, "another server"),
        (Response(200, b"<html>Sign in</html>"), Outage, "GITHUB_API_URL"),
        (Response(403, b"<html>Forbidden</html>"), Rejected, r"\(403\)\.$"),
        (
            Response.of(422, {"message": "No", "errors": ["plain", {"code": "odd"}]}),
            Rejected,
            "No: plain: odd",
        ),
    ],
)
def test_odd_answers_are_clear_errors(github, forge, answer, error, message):
    github.before("", answer)
    with pytest.raises(error, match=message):
        forge.close_pull(1)


def test_a_closed_gate_stops_every_write(github, connect):
    def withhold(phrase):
        raise Withheld(phrase, is_paused=True)

    forge = connect(gate=withhold)
    writes = {
        forge.create_pull: ("a", "main", "Title", ""),
        forge.edit_pull: (1, "Title", ""),
        forge.close_pull: (1,),
        forge.request_reviews: (1, ["bob"]),
        forge.merge: (1, "1" * 40, "squash", "Title", ""),
        forge.create_issue: ("Title", ""),
        forge.edit_issue: (1, ""),
        forge.add_labels: (1, ["a"]),
        forge.remove_label: (1, "a"),
        forge.set_milestone: (1, 1),
        forge.post_comment: (1, "text"),
        forge.edit_comment: (1, "text"),
        forge.react: ("issue_comment", 1, "eyes"),
        forge.set_status: ("1" * 40, "a", "success", ""),
        forge.rerun_failed_jobs: (1,),
        forge.rerun_job: (1,),
    }
    for write, arguments in writes.items():
        with pytest.raises(Withheld):
            write(*arguments)
    assert github.requests == []
