import json

import pytest

from bot.core.errors import Failed
from bot.core.model import CommandComment, CommandLine, Event, Job
from bot.jobs import stored
from bot.jobs.stored import Attempt
from tests.jobs.samples import command_job, event_job

# As release 0.1 stored them. Never edit these: a new format gets samples of its own.
COMMENT_1 = """{"version": 1, "id": "review-5", "repo": "Acme/Torchlet", "lane": "acme/torchlet",
"last_try": false, "comment": {"kind": "review", "id": 5, "number": 7, "on_pull": true, "author": "ada",
"url": "https://x.example/5", "created_at": "2026-03-01T12:00:00Z",
"lines": [{"mention": null, "text": "bump nccl"}], "head": "abc", "base": "main", "swept": false},
"attempt": 1, "failing_since": null, "outage": ""}"""
EVENT_1 = """{"version": 1, "id": "push-1", "repo": "a/b", "lane": "a/b:push", "last_try": true,
"event": {"name": "push", "number": null, "sender": "ada", "sha": "abc", "data": {"branch": "main"}},
"attempt": 3, "failing_since": 1700000000.5, "outage": "GitHub answered 502."}"""


def test_jobs_of_the_first_format_still_open():
    lines = (CommandLine(None, "bump nccl"),)
    comment = CommandComment(
        "review", 5, 7, True, "ada", "https://x.example/5", "2026-03-01T12:00:00Z", lines, "abc", "main"
    )
    assert stored.load(json.loads(COMMENT_1)) == Attempt(
        Job("review-5", "Acme/Torchlet", "acme/torchlet", comment)
    )
    push = Job(
        "push-1", "a/b", "a/b:push", Event("push", None, "ada", "abc", {"branch": "main"}), last_try=True
    )
    assert stored.load(json.loads(EVENT_1)) == Attempt(push, 3, 1700000000.5, "GitHub answered 502.")


@pytest.mark.parametrize("job", [command_job(1, "help"), event_job("e", labels=["a"], label=None)])
def test_a_job_survives_json(job):
    assert stored.load(json.loads(json.dumps(stored.dump(Attempt(job))))).job == job


def test_a_field_from_a_newer_release_is_ignored():
    newer = json.loads(COMMENT_1)
    newer["comment"]["invented_later"] = 1
    assert stored.load(newer) == stored.load(json.loads(COMMENT_1))


def test_a_newer_format_is_not_guessed_at():
    with pytest.raises(Failed, match="Upgrade the workers first"):
        stored.load(json.loads(EVENT_1) | {"version": stored.VERSION + 1})
