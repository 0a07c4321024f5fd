"""Several worker processes on one database. SQLite runs the same stories, as it serves one machine."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from bot.core.errors import Outage
from bot.core.model import Finding, Outcome, Status
from bot.jobs import attempts
from bot.jobs.clock import Clock
from bot.jobs.history import JobHistory
from bot.jobs.monitor import Monitor
from bot.jobs.stored import Attempt
from bot.jobs.timing import Timing
from tests.jobs.samples import command_job, event_job, eventually, open_queue

pytestmark = pytest.mark.services
only_postgres = pytest.mark.parametrize("fleet", ["postgres"], indirect=True)


class Fleet:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.queue = open_queue(folder, url)
        self.monitor = Monitor(self.queue)
        self.workers = {}
        (folder / "journal").touch()

    def start(self, count, **settings):
        environment = {"RELBOT_DATA_DIR": str(self.folder), "DATABASE_URL": self.url or ""}
        environment |= {"RELBOT_HEARTBEAT_SECONDS": "0.5", **settings}
        for _ in range(count):
            command = [sys.executable, "-m", "tests.jobs.scripted_worker"]
            worker = subprocess.Popen(command, cwd=Path(__file__).parents[2], env=os.environ | environment)
            self.workers[worker.pid] = worker
        eventually(lambda: self.monitor.workers() >= count)

    def journal(self):
        return [json.loads(line) for line in (self.folder / "journal").read_text().split("\n")[:-1]]

    def steps(self):
        return [(line["job"], line["step"]) for line in self.journal()]

    def hang(self):
        """The worker that is now inside a job."""
        self.queue.put(event_job("hanging", "hang"))
        return self.workers[eventually(self.journal)[0]["pid"]]

    def finish(self):
        (self.folder / "release").touch()
        eventually(lambda: not self.queue.unfinished(1))

    def close(self):
        for worker in self.workers.values():
            worker.kill()
            worker.wait()
        self.queue.close()


@pytest.fixture(params=["postgres", "sqlite"])
def fleet(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    with closing(Fleet(tmp_path, url)) as fleet:
        yield fleet


def test_workers_share_the_jobs_and_run_each_once_in_the_order_of_its_lane(fleet):
    fleet.start(3, RELBOT_HEARTBEAT_SECONDS="10")  # so that a busy machine makes no worker look dead
    lanes = {f"acme/repo{lane}": [f"job-{lane}-{number}" for number in range(10)] for lane in range(12)}

    def deliver_twice(lane):
        for job_id in lanes[lane] * 2:
            fleet.queue.put(event_job(job_id, lane=lane))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(deliver_twice, lanes))
    fleet.finish()
    journal = fleet.journal()
    for lane, ids in lanes.items():
        ran = [(line["job"], line["step"]) for line in journal if line["lane"] == lane]
        assert ran == [(job_id, step) for job_id in ids for step in ("start", "end")]
    assert len({line["pid"] for line in journal}) > 1
    assert [total.runs for total in fleet.monitor.totals()] == [120]


def test_the_job_of_a_killed_worker_is_taken_over_before_its_lane_moves_on(fleet):
    fleet.start(3)
    victim = fleet.hang()
    fleet.queue.put(event_job("next"))
    victim.kill()
    victim.wait()
    fleet.finish()
    assert fleet.steps() == [
        ("hanging", "start"),
        ("hanging", "start"),
        ("hanging", "end"),
        ("next", "start"),
        ("next", "end"),
    ]
    assert fleet.monitor.workers() == 2


def test_a_stopping_worker_finishes_its_job(fleet):
    fleet.start(2)
    leaving = fleet.hang()
    leaving.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        leaving.wait(5)  # longer than a take-over would need, if the heartbeat had stopped
    fleet.finish()
    assert leaving.wait(30) == 0
    assert (fleet.steps(), fleet.monitor.workers()) == ([("hanging", "start"), ("hanging", "end")], 1)


def test_a_job_that_overruns_the_stop_goes_to_the_next_worker(fleet):
    fleet.start(1, RELBOT_STOP_SECONDS="1")
    leaving = fleet.hang()
    leaving.send_signal(signal.SIGTERM)
    assert leaving.wait(30) == 0
    fleet.start(1)
    fleet.finish()
    assert [step for _, step in fleet.steps()] == ["start", "start", "end"]


@only_postgres
def test_a_database_crash_loses_nothing_and_repeats_nothing(fleet, postgres):
    fleet.start(2)
    fleet.hang()
    fleet.queue.put(event_job("next"))
    postgres.stop(crash=True)
    with pytest.raises(Outage):
        fleet.queue.put(event_job("refused"))
    (fleet.folder / "release").touch()
    with pytest.raises(subprocess.TimeoutExpired):
        next(iter(fleet.workers.values())).wait(4)  # long enough for every heartbeat to run out
    postgres.start()
    fleet.finish()
    assert fleet.steps() == [(job, step) for job in ("hanging", "next") for step in ("start", "end")]
    assert {entry.id for entry in fleet.monitor.recent()} == {"hanging", "next"}


def test_several_machines_may_set_up_an_empty_database_at_once(postgres, tmp_path):
    url = postgres.new_database()
    with ThreadPoolExecutor(4) as pool:
        queues = list(pool.map(lambda _: open_queue(tmp_path, url), range(4)))
    for queue in queues:
        Clock(queue, ["acme/a"], ["sweep", "schedule"], "0 2 * * *", 300).tick(4e9)
    assert sorted(row.attempt.job.work.name for row in queues[0].unfinished(10)) == ["schedule", "sweep"]
    for queue in queues:
        queue.close()


@only_postgres
def test_any_text_can_be_stored_and_pruned(fleet):
    job = command_job(1, "check \0 \ud800 é")
    fleet.queue.put(job)
    assert fleet.queue.unfinished(1)[0].attempt.job == command_job(1, "check \0 ? é")
    outcome = Outcome(Status.DONE, "\0", findings=(Finding("nccl", "pass", "\0"),))
    attempts.run(Attempt(job), lambda _: outcome, fleet.queue, Timing())
    history = JobHistory(fleet.queue.database)
    history.prune(timedelta(days=1))
    assert [entry.command for entry in history.recent(5)] == ["check \ufffd \ufffd é"]
    history.prune(timedelta(0))
    assert history.recent(5) == []
