import time
from datetime import UTC, datetime

import pytest

from bot.core.errors import Invalid
from bot.jobs.clock import Clock
from bot.jobs.database import FIRST_START

DAY = 86_400
NIGHTLY = "0 2 * * *"


def clock(queue, cron=NIGHTLY, wanted=("schedule",), repositories=("Acme/A",)):
    return Clock(queue, repositories, wanted, cron, sweep_seconds=300)


def fired(queue):
    return sorted((row.attempt.job for row in queue.unfinished(100)), key=lambda job: job.id)


def started(queue, **options):
    """A clock, and the next 02:00 after its start."""
    new = clock(queue, **options)
    new.tick(time.time())
    return new, ((time.time() - 7200) // DAY + 1) * DAY + 7200


def test_a_tick_fires_once_for_each_repository_however_many_workers_run(queue):
    first, due = started(queue, repositories=["Acme/A", "Acme/B"])
    second, _ = started(queue, repositories=["Acme/A", "Acme/B"])
    first.tick(due - 0.1)
    assert fired(queue) == []
    for moment in (due, due + 1):
        first.tick(moment)
        second.tick(moment)
    assert [(job.repo, job.lane, job.work.name) for job in fired(queue)] == [
        ("Acme/A", "acme/a:check", "schedule"),
        ("Acme/B", "acme/b:check", "schedule"),
    ]


def test_ticks_missed_while_down_run_once_on_start(queue):
    _, due = started(queue)
    for restart in (due + 3 * DAY + 60, due + 3 * DAY + 120):
        clock(queue).tick(restart)
    assert [job.id for job in fired(queue)] == [f"schedule-acme/a-{due + 3 * DAY:.0f}"]


def test_a_changed_schedule_counts_from_the_change_and_a_removed_one_stops(queue):
    _, due = started(queue)
    changed, _ = started(queue, cron="30 * * * *")
    clock(queue, cron=None).tick(due + DAY)
    assert fired(queue) == []
    changed.tick(due + 1800)
    assert [job.id for job in fired(queue)] == [f"schedule-acme/a-{due + 1800:.0f}"]


def test_every_worker_follows_a_repositorys_own_schedule(queue):
    repositories = ["Acme/Default", "Acme/Never", "Acme/Own"]
    other_worker = clock(queue, repositories=repositories)
    for repo, cron in [("Acme/Default", None), ("Acme/Default", NIGHTLY), ("Acme/Never", None)]:
        other_worker.follow(repo, cron)
    other_worker.follow("Acme/Own", "30 * * * *")
    this_worker, due = started(queue, repositories=repositories)
    this_worker.tick(due + 1800)
    expected = [f"schedule-acme/default-{due:.0f}", f"schedule-acme/own-{due + 1800:.0f}"]
    assert [job.id for job in fired(queue)] == expected


def test_a_sixth_field_in_front_counts_seconds(queue):
    each_minute, due = started(queue, cron="20 * * * * *")
    each_minute.tick(due + 30)
    assert [job.id for job in fired(queue)][-1] == f"schedule-acme/a-{due + 20:.0f}"


def test_a_schedule_that_never_fires_is_refused(queue):
    with pytest.raises(Invalid, match="no date that exists"):
        clock(queue, cron="0 0 31 2 *")


def test_a_sweep_fires_once_a_period_and_is_never_retried(queue):
    workers = [clock(queue, wanted=["sweep"]) for _ in range(2)]
    for moment in (3000, 3299, 3300):
        for worker in workers:
            worker.tick(moment)
    first, second = fired(queue)
    assert (first.lane, first.last_try, first.work) == ("acme/a:sweep", True, second.work)
    first_start = datetime.fromtimestamp(int(queue.database.mark(FIRST_START)), UTC)
    assert datetime.fromisoformat(first.work.data["first_start"]) == first_start


def test_the_sweeps_of_many_repositories_are_spread_over_the_period(queue):
    clock(queue, wanted=["sweep"], repositories=[f"acme/r{number}" for number in range(30)]).tick(time.time())
    counts = queue.backlog().counts
    assert (counts["queued"], counts["delayed"]) == (20, 10)
