"""Which versions a hold keeps out, for how long, and which hold it replaces."""

from dataclasses import replace
from datetime import date

import pytest

from bot.dependencies.rules.holds import Hold, hold_on, with_hold
from bot.versions.values import Value

SHA = "9b7d5ed" + "0" * 33
HOLD = Hold("nccl", ">=2.18", "It hangs", "alice", date(2026, 3, 1))


@pytest.mark.parametrize(
    ("specifier", "value", "is_covered"),
    [
        (None, Value("2.18.1"), True),
        (None, Value(sha=SHA), True),
        ("2.18.1", Value("2.18.1"), True),
        ("2.18", Value("2.18.0"), True),
        ("2.18.1", Value("2.18.10"), False),
        (">=2.18", Value("2.18.0"), True),
        (">=2.18", Value("2.9"), False),
        (">=2.18", Value("2.19rc1"), True),
        (">=2.18,<2.19", Value("2.19"), False),
        ("==2.18.*", Value("2.18.5"), True),
        ("==2.18.*", Value("2.180"), False),
        (">=2.18", Value(sha=SHA), False),
        (">=2.18", Value("nightly"), False),
        ("nightly", Value("nightly"), True),
        ("v2.18.1-1", Value(tag="v2.18.1-1"), True),
        (SHA[:7], Value("2.18.1", sha=SHA), True),
        (SHA, Value(sha=SHA[:7]), True),
        (SHA[:6], Value(sha=SHA), False),
    ],
)
def test_what_a_hold_covers(specifier, value, is_covered):
    assert replace(HOLD, specifier=specifier).covers(value) is is_covered


@pytest.mark.parametrize(
    ("until", "is_active"),
    [(None, True), (date(2026, 3, 11), True), (date(2026, 3, 10), True), (date(2026, 3, 9), False)],
)
def test_a_hold_lasts_through_its_last_day(until, is_active):
    assert replace(HOLD, until=until).is_active(date(2026, 3, 10)) is is_active


@pytest.mark.parametrize(
    ("difference", "kept"),
    [
        ({}, ["old"]),
        ({"name": "NCCL", "by": "bob", "since": date(2026, 4, 1)}, ["old"]),
        ({"reason": "It crashes"}, ["new"]),
        ({"name": "NCCL", "until": date(2026, 5, 1)}, ["new"]),
        ({"specifier": None}, ["old", "new"]),
        ({"name": "cudnn"}, ["old", "new"]),
    ],
)
def test_a_new_hold_replaces_only_one_on_the_same_versions(difference, kept):
    holds = {"old": HOLD, "new": replace(HOLD, **difference)}
    other = replace(HOLD, name="pillow")
    assert with_hold([other, HOLD], holds["new"]) == [other, *(holds[which] for which in kept)]


@pytest.mark.parametrize(
    ("name", "version", "specifier"),
    [("nccl", "2.18", ">=2.18"), ("NCCL", "2.17", ">=2.17"), ("nccl", "2.16", None), ("cudnn", "9", None)],
)
def test_the_first_hold_that_covers_a_version_is_found(name, version, specifier):
    found = hold_on([HOLD, replace(HOLD, specifier=">=2.17")], name, Value(version))
    assert found == (specifier and replace(HOLD, specifier=specifier))
