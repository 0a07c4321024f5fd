"""Markers are stored in people's PRs, so the samples here must open in every later release."""

from bot.bumping import search_messages
from bot.core.markers import Signer, peek, without_markers
from bot.core.settings import Settings
from bot.dependencies.rules.moves import Move, moves_in, trailers
from bot.versions.values import Value

STORED = (
    "<!-- relbot:signed v1 proposal eyJoZWFkIjoiYWJjIiwiam9iIjoiaXNzdWVfY29tbWVudC0xIiwicmVxdWV"
    "zdGVycyI6WyJhbGljZSJdLCJ0cnVzdGVkIjp0cnVlfQ== b59c8ee8c3862624d23aeaaf3b63d52192f2602ffb2c"
    "13d55572aeb32ece2bf9 -->"
)
KEY = Settings.from_environment({"GITHUB_WEBHOOK_SECRET": "s3cret-of-the-sample"}).marker_key
CONTENT = {"head": "abc", "job": "issue_comment-1", "requesters": ["alice"], "trusted": True}


def test_a_stored_marker_opens():
    assert Signer("Acme/Torchlet", KEY).open(7, "proposal", f"{STORED}\n\nText") == CONTENT
    assert without_markers(f"{STORED}\n\nText") == "Text"


def test_it_opens_for_no_other_pull_repository_purpose_or_key():
    assert Signer("acme/torchlet", KEY).open(8, "proposal", STORED) is None
    assert Signer("acme/other", KEY).open(7, "proposal", STORED) is None
    assert Signer("acme/torchlet", KEY).open(7, "merge", STORED.replace("proposal", "merge")) is None
    assert Signer("acme/torchlet", b"other").open(7, "proposal", STORED) is None
    assert peek("proposal", STORED) == CONTENT


def test_a_stored_trailer_opens():
    stored = "Relbot-Bump: nccl variant=cu12 version=2.17.1 sha=9b7d5ed 'from=a b' past-tag chosen"
    move = Move("nccl", "cu12", Value("2.17.1", sha="9b7d5ed", past_tag=True), only_from="a b", chosen=True)

    assert moves_in(f"Bump\n\n{stored}\n") == [move]
    assert trailers([move]) == stored


def test_stored_trailers_of_included_places_open():
    stored = "\nRelbot-Include: docs/how to.md:12\nRelbot-Include: get.sh"
    places = ["docs/how to.md:12", "get.sh"]

    assert search_messages.included_in(f"Bump\n{stored}\n") == places
    assert search_messages.trailers(places) == stored
