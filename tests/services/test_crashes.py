"""A story that is broken after one of its writes must end as it does when nothing breaks.

`make test-long` breaks every write in both ways. `make test-services` takes a sample of fixed size.
"""

import random
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.sample import ROLES
from tests.services.end_state import EndState
from tests.services.mortal import MortalBot
from tests.services.stories import all_stories, configure
from tests.standin import GitHub, faults

pytestmark = pytest.mark.services

STORIES = all_stories()
SAMPLE_SIZE = 64  # broken runs, shared evenly among the stories
SEED = 1


def killed(bot):
    bot.kill()
    return faults.DROPPED


def answer_lost(_):
    return faults.DROPPED


FAULTS = [killed, answer_lost]


@dataclass
class Ending:
    writes: list[str]
    facts: dict


def play(story, folder, fault=None, nth=None):
    with (
        tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as own,
        GitHub(Path(own, "github"), validate=fault is None) as github,
        closing(MortalBot(github, Path(own))) as bot,
    ):
        configure(bot)
        repo = github.create_repo("acme/torchlet", {"VERSION": "1.0\n"})
        for login, role in ROLES.items():
            repo.grant(login, role)
        repo.open_issue("alice", "Chat", "")
        github.outbox.clear()
        steps = story(bot, repo)
        next(steps)
        github.outbox.clear()
        github.clear_logs()
        hook = fault and github.after_write(nth, lambda _: fault(bot))
        next(steps, None)
        assert not hook or hook.fired == 1
        assert (bot.deaths, github.violations) == (int(fault is killed), [])
        assert [outcome.message for _, outcome in bot.outcomes if outcome.status.exit_code] == []
        return Ending([" ".join([str(call), *call.refs]) for call in github.writes], EndState(repo).facts())


def assert_ends_alike(story, folder, clean, breaks):
    """`breaks` has a fault and the number of a write for each run."""
    assert breaks
    differences = []
    for fault, nth in breaks:
        print(where := f"{fault.__name__} after write {nth} of {len(clean.writes)}, {clean.writes[nth - 1]}")
        facts = play(story, folder, fault, nth).facts
        differences += [
            f"{where}: {key}\n  clean:  {clean.facts.get(key)}\n  broken: {facts.get(key)}"
            for key in sorted(clean.facts.keys() | facts.keys())
            if clean.facts.get(key) != facts.get(key)
        ]
    assert not differences, "\n".join(differences)


def sample(name, names, writes):
    """Draws one story's share of the sample. The faults take turns, within a story and across stories."""
    place, dice = names.index(name), random.Random(f"{SEED} {name}")
    share = max(1, len(range(place, SAMPLE_SIZE, len(names))))
    orders = {fault: dice.sample(range(1, writes + 1), writes) for fault in FAULTS}
    turns = [FAULTS[(place + turn) % len(FAULTS)] for turn in range(min(share, writes * len(FAULTS)))]
    return [(fault, orders[fault].pop()) for fault in turns]


@pytest.mark.parametrize("count", [8, 13, 32, 50, SAMPLE_SIZE])
def test_the_sample_keeps_its_size_and_covers_every_story_and_fault(count):
    names = [f"story {number}" for number in range(count)]
    shares = [sample(name, names, writes=10) for name in names]
    assert sum(len(set(share)) for share in shares) == SAMPLE_SIZE
    assert all(len({fault for fault, _ in share}) == min(len(share), len(FAULTS)) > 0 for share in shares)
    assert {fault for share in shares for fault, _ in share} == set(FAULTS)


@pytest.mark.parametrize("name", STORIES)
def test_a_fault_after_a_sampled_write_changes_nothing(name, tmp_path):
    clean = play(STORIES[name], tmp_path)
    assert_ends_alike(STORIES[name], tmp_path, clean, sample(name, list(STORIES), len(clean.writes)))


@pytest.mark.long
@pytest.mark.parametrize("name", STORIES)
def test_a_fault_after_any_write_changes_nothing(name, tmp_path):
    clean = play(STORIES[name], tmp_path)
    breaks = [(fault, nth) for fault in FAULTS for nth in range(1, len(clean.writes) + 1)]
    assert_ends_alike(STORIES[name], tmp_path, clean, breaks)
