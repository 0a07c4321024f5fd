import json
from urllib.parse import urlencode

import pytest

from bot.config import Config
from bot.core.errors import Invalid, Outage
from bot.core.settings import Settings
from bot.web.app import create_app
from tests.intake.deliveries import REPO, SECRET, commented, headers

BODY = json.dumps(commented("@bot bump nccl -m “naïve & 100%+”")).encode()


class ListQueue(list):
    down = False

    def put(self, job):
        if self.down:
            raise Outage("db.internal refused the connection")
        self.append(job)


@pytest.fixture
def queue():
    return ListQueue()


@pytest.fixture
def post(tmp_path, queue):
    app = create_app(Settings(tmp_path, tmp_path, webhook_secret=SECRET), Config(repositories=[REPO]), queue)

    def post(body, event="issue_comment", **changed):
        sent = headers(body, event) | {name.replace("_", "-"): value for name, value in changed.items()}
        given = {name: value for name, value in sent.items() if value}
        as_gunicorn = {"wsgi.input_terminated": True}
        return app.test_client().post("/webhook", data=body, headers=given, environ_overrides=as_gunicorn)

    return post


def test_a_signed_comment_is_stored_before_the_answer(post, queue):
    answer = post(BODY)
    assert (answer.status_code, answer.json) == (202, {"jobs": ["issue_comment-11"]})
    assert [job.work.lines[0].text for job in queue] == ["bump nccl -m “naïve & 100%+”"]


def test_a_form_delivery_gives_the_same_job_even_when_large(post, queue):
    form = urlencode({"payload": BODY + b" " * 600_000}).encode()
    post(BODY)
    assert post(form, Content_Type="application/x-www-form-urlencoded").status_code == 202
    assert queue[0] == queue[1]


def test_githubs_published_signature_is_accepted(post):
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    answer = post(b"Hello, World!", X_Hub_Signature_256=signature)
    assert (answer.status_code, "not JSON" in answer.text) == (400, True)


@pytest.mark.parametrize("signature", [None, "sha256=" + "0" * 64, "sha256=é", "sha1=abc"])
def test_a_wrong_signature_is_refused(post, queue, signature):
    assert (post(BODY, X_Hub_Signature_256=signature).status_code, queue) == (401, [])


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 100_000, json.dumps(commented() | {"issue": 7}).encode()],
    ids=lambda body: repr(body[:12]),
)
def test_a_malformed_body_is_a_bad_request(post, body):
    assert post(body).status_code == 400


def test_a_time_that_cannot_be_read_is_a_bad_request(post):
    payload = commented("@bot help")
    payload["comment"]["created_at"] = "yesterday"
    answer = post(json.dumps(payload).encode())
    assert (answer.status_code, "`comment.created_at`" in answer.text) == (400, True)


def test_a_delivery_must_name_its_event(post):
    assert post(BODY, event=None).status_code == 400


@pytest.mark.parametrize("encoding", [None, "chunked"])
def test_an_oversized_body_is_refused(post, encoding):
    assert post(b" " * (25 * 1024 * 1024 + 2), Transfer_Encoding=encoding).status_code == 413


@pytest.mark.parametrize("event", ["ping", "invented_later"])
def test_other_events_are_acknowledged(post, queue, event):
    assert (post(b"{}", event).status_code, queue) == (200, [])


def test_a_queue_that_is_down_is_told_without_its_address(post, queue):
    queue.down = True
    answer = post(BODY)
    assert (answer.status_code, "db.internal" in answer.text) == (503, False)


def test_it_refuses_to_start_without_a_secret(tmp_path, queue):
    with pytest.raises(Invalid, match="GITHUB_WEBHOOK_SECRET"):
        create_app(Settings(tmp_path, tmp_path), Config(), queue)
