"""What release 0.1 stored must open in every later one. Never edit a sample: add one for a new format."""

import json
from pathlib import Path

import pytest

from bot.core import markers
from bot.core.errors import Failed
from bot.core.events import BranchPushed
from bot.core.model import Event
from bot.core.settings import Settings
from bot.core.stored import read, read_if_fits, write
from bot.features import listener_registry
from bot.features.bisect.rules.state import Bisection
from bot.features.merge.rules.requests import WaitingMerge
from bot.features.rebase.rebase import RebaseHistory
from bot.features.release.release_pulls import EligibilityState, ReleaseFacts
from bot.features.release.waiting_picks import LabelRequesters, PicksState
from bot.intake.sweep.sweeper import ReviewsDue
from bot.jobs import stored
from bot.pulls.ciflow import LabelApproval
from bot.pulls.provenance import Provenance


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


MODELS = {
    "proposal": Provenance,
    "merge": WaitingMerge,
    "rebase": RebaseHistory,
    "eligibility": EligibilityState,
    "cherry-pick": PicksState,
    "cherry-pick-labels": LabelRequesters,
    "ciflow": LabelApproval,
    "bisect": Bisection,
}
STATES = [(MODELS[sample["kind"]], sample["content"]) for sample in MARKERS]
STATES += [(ReleaseFacts, content["facts"]) for _, content in STATES if content.get("facts")]


def with_unknown_fields(value, is_mapping=False):
    """As a newer release might store it. The keys of a mapping are data, so it gets none."""
    if isinstance(value, list):
        return [with_unknown_fields(each) for each in value]
    if not isinstance(value, dict):
        return value
    known = {
        key: with_unknown_fields(each, key in ("waits", "rules", "standings")) for key, each in value.items()
    }
    return known if is_mapping else known | {"invented_later": [1]}


def test_every_kind_of_marker_has_a_sample():
    assert {sample["kind"] for sample in MARKERS} == set(MODELS)


@pytest.mark.parametrize(("model", "content"), STATES)
def test_a_state_opens_whole_through_its_model(model, content):
    written = write(read(model, content))
    if model is EligibilityState:
        content = {"override": None} | content
    assert written == content


@pytest.mark.parametrize(("model", "content"), [each for each in STATES if each[0] is not LabelRequesters])
def test_a_state_opens_with_unknown_fields(model, content):
    newer = with_unknown_fields(content)
    if model is Provenance:  # it passes them on unread
        newer["facts"] = content["facts"]
    assert read(model, newer) == read(model, content)


@pytest.mark.parametrize(("model", "content"), STATES)
def test_a_state_that_does_not_fit_counts_as_absent(model, content):
    assert read_if_fits(model, dict.fromkeys(content, 0.5)) is None


@pytest.mark.parametrize(
    "sample", [each for each in JOBS if "event" in each], ids=lambda each: each["event"]["name"]
)
def test_an_event_opens_whole_through_its_type(sample):
    event, newer = (stored.load(each).job.work for each in (sample, with_unknown_fields(sample)))
    types = {listener.event_types[event.name] for listener in listener_registry.listening_to(event)}
    (event_type,) = types or {ReviewsDue}
    assert event_type.read(event).as_event() == event
    assert event_type.read(newer) == event_type.read(event)


@pytest.mark.parametrize("sample", [each for each in JOBS if "comment" in each])
def test_a_comment_job_opens_with_unknown_fields(sample):
    assert stored.load(with_unknown_fields(sample)) == stored.load(sample)


def test_an_event_that_does_not_fit_names_the_field():
    with pytest.raises(Failed, match=r"BranchPushed\.before"):
        BranchPushed.read(Event("push", sha="abc", data={"branch": "main"}))
