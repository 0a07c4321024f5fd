"""A worker is woken for a queued job, and only then."""

import pytest

from bot.core.errors import Outage
from bot.core.model import Event, Job
from bot.jobs import lookout
from tests.jobs.samples import open_queue


class Looks:
    """A stop signal that comes after so many waits, which it records."""

    def __init__(self, number):
        self.number, self.waits = number, []

    def wait(self, seconds):
        self.waits.append(seconds)
        return len(self.waits) > self.number


@pytest.fixture
def queue(tmp_path):
    queue = open_queue(tmp_path)
    queue.database.set_up()
    yield queue
    queue.close()


@pytest.mark.parametrize(("delay", "wakes", "waits"), [(0, 1, [3, 1]), (60, 0, [3, 3])])
def test_only_a_job_that_is_due_wakes_the_worker(queue, monkeypatch, delay, wakes, waits):
    woken, looks = [], Looks(1)
    monkeypatch.setattr(lookout.DBOS, "wake_queue", woken.append)
    queue.put(Job("one", "a/b", "a/b", Event("tick"), delay=delay))

    lookout.watch(queue.database, 1, looks)

    assert (len(woken), looks.waits) == (wakes, waits)


def test_a_failed_look_is_an_outage(queue):
    with pytest.raises(Outage, match="not set up"):
        queue.database.has_row("SELECT 1 FROM absent")
