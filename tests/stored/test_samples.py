"""What release 0.1 stored must open in every later one. Never edit a sample: add one for a new format."""

import json
from pathlib import Path

import pytest

from bot.core import markers
from bot.core.model import Event
from bot.core.settings import Settings
from bot.features import listener_registry
from bot.jobs import stored


def samples(pattern):
    files = sorted(Path(__file__).parent.glob(pattern))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


MARKERS, JOBS = samples("markers-*.jsonl"), samples("jobs-*.jsonl")
SIGNER = markers.Signer(
    "acme/torchlet", Settings.from_environment({"GITHUB_WEBHOOK_SECRET": "s3cret-of-the-sample"}).marker_key
)


@pytest.mark.parametrize("sample", MARKERS, ids=lambda sample: sample["kind"])
def test_a_signed_marker_opens_whole(sample):
    assert SIGNER.open(7, sample["kind"], sample["text"]) == sample["content"]


@pytest.mark.parametrize(
    ("kind", "key", "text"),
    [
        ("reply", "issue_comment-5", "<!-- relbot:reply issue_comment-5 -->"),
        ("sticky", "merge", "<!-- relbot:sticky merge -->"),
        ("merge", "issue_comment-5-ended", "<!-- relbot:merge issue_comment-5-ended -->"),
        ("dashboard", "v1", "<!-- relbot:dashboard v1 -->"),
        ("closed", "by-check", "<!-- relbot:closed by-check -->"),
    ],
)
def test_an_unsigned_marker_keeps_its_spelling(kind, key, text):
    assert markers.tag(kind, key) == text


@pytest.mark.parametrize("sample", JOBS, ids=lambda sample: sample.get("event", {}).get("name", "comment"))
def test_a_job_opens_whole(sample):
    assert stored.dump(stored.load(sample)) == sample


def test_every_event_that_is_listened_to_has_a_sample():
    works = (stored.load(sample).job.work for sample in JOBS)
    assert listener_registry.wanted() <= {work.name for work in works if isinstance(work, Event)}
