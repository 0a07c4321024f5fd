"""The whole service under every kind of fault at once."""

import random
import time
import traceback
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial

import pytest

from bot.core.errors import Outage
from bot.jobs.runner import SLOTS
from tests.jobs.samples import eventually
from tests.services import errands, weather
from tests.services.fleet import Fleet
from tests.standin import faults

pytestmark = pytest.mark.services

SEED = 8
REPOSITORIES = [f"acme/project-{number}" for number in range(20)]
WORKERS = 3
AFTER_COMMANDS_KILL = range(40, 500, 80)
AFTER_COMMANDS_LIMIT = {
    90: "primary limit",
    170: "secondary limit",
    330: "primary limit",
    410: "secondary limit",
}
WHILE_DATABASE_IS_DOWN = range(230, 255)
MOST_UNANSWERED = 60  # so that faults fall among the work, however fast the machine is
SECONDS_BETWEEN_SWEEPS = (5, 30)  # if the workers are idle, and if they are not
STALL_SECONDS = 600


class Soak:
    def __init__(self, github, fleet, postgres):
        self.github, self.fleet, self.postgres = github, fleet, postgres
        self.weather = weather.Weather(github, SEED)
        self.pending = []
        self.refused = set()  # comments whose delivery got a 503
        self.taken = {}  # the deliveries of the others
        self.counts = Counter()

    def run(self, plan):
        for number, errand in enumerate(plan):
            if number not in WHILE_DATABASE_IS_DOWN:
                self._until(lambda: self._unanswered() < MOST_UNANSWERED)
            self._strike(number)
            errand.ask()
            self.pending.append(errand)
            self._step()
            if number % 10 == 9:
                self._deliver_again()
        self._until(self._is_quiet)
        deadline = time.monotonic() + 2 * STALL_SECONDS
        while self.pending and time.monotonic() < deadline:
            self._sweep()
        assert not self.pending
        self._until(self._is_quiet)

    def _sweep(self):
        """One may fail, none takes a `merge` in its first minute, and their follow-ups are paced."""
        self.fleet.sweep()
        self.counts["sweeps"] += 1
        soonest, latest = (time.monotonic() + seconds for seconds in SECONDS_BETWEEN_SWEEPS)
        self._until(lambda: not self.pending or time.monotonic() > soonest)
        self._until(lambda: not self.pending or time.monotonic() > latest or self._is_quiet())

    def _strike(self, number):
        if number in AFTER_COMMANDS_KILL:
            self._kill_after_next_write(keep_disk=AFTER_COMMANDS_KILL.index(number) % 2 == 0)
        if number in AFTER_COMMANDS_LIMIT:
            self.weather.limit(AFTER_COMMANDS_LIMIT[number])
        if number == WHILE_DATABASE_IS_DOWN.start:
            # A worker that starts with no database exits, and nothing here would start it again.
            self._until(lambda: self.counts["kills"] == sum(at < number for at in AFTER_COMMANDS_KILL))
            self.fleet.await_workers()
            self.postgres.stop(crash=True)
        if number == WHILE_DATABASE_IS_DOWN.stop:
            self.postgres.start()

    def _kill_after_next_write(self, keep_disk):
        def kill(call):
            if self.fleet.kill_sender(call, keep_disk=keep_disk):
                self.counts["kills"] += 1
            else:
                self._kill_after_next_write(keep_disk)

        self.github.after_write(1, kill)

    def _deliver_again(self):
        """One of the latest commands, which may be queued, running or answered. Never a refused one."""
        latest = list(self.taken)[-MOST_UNANSWERED:]
        self.counts["to repeat"] += 1
        while self.postgres.running and self.counts["repeated"] < self.counts["to repeat"]:
            chosen = latest.pop(random.Random(SEED + self.counts["repeated"]).randrange(len(latest)))
            self.counts["repeated"] += self.fleet.deliver(self.taken.pop(chosen))

    def _step(self):
        """Lets people act, and passes the webhooks on. Returns whether there were any."""
        self.fleet.assert_alive()
        for errand in self.pending:
            if errand.reply:
                with self.github.lock:
                    errand.follow_up()
        self.pending = [errand for errand in self.pending if not errand.is_done]
        for delivery in (deliveries := self.github.outbox.drain()):
            is_taken = self.fleet.deliver(delivery)
            if delivery.name == "issue_comment.created" and delivery.payload["sender"]["login"] == "alice":
                if is_taken:
                    self.taken[delivery.payload["comment"]["id"]] = delivery
                else:
                    self.refused.add(delivery.payload["comment"]["id"])
        return bool(deliveries)

    def _unanswered(self):
        return sum(not each.reply and each.comments[-1].id not in self.refused for each in self.pending)

    def _is_quiet(self):
        """Nothing is left but the jobs that are set for a far deadline."""
        time.sleep(1)  # listing the queue is costly
        with suppress(Outage):
            jobs = self.fleet.queue.unfinished(10_000)
            is_idle = all((row.state, row.attempt.number) == ("delayed", 1) for row in jobs)
            return not self._step() and is_idle
        return False

    def _until(self, condition):
        left, deadline = len(self.pending), time.monotonic() + STALL_SECONDS
        while not condition():
            if len(self.pending) < left:
                left, deadline = len(self.pending), time.monotonic() + STALL_SECONDS
            assert time.monotonic() < deadline, f"Stalled, with these undone: {self.pending}"
            time.sleep(0.1)
            self._step()


def shuffled(by_repository):
    """The commands that the database's restart loses are one of each kind."""
    dice = random.Random(SEED)
    lost = [dice.choice(by_repository)[kind] for kind in range(len(WHILE_DATABASE_IS_DOWN))]
    plan = [errand for each in by_repository for errand in each if errand not in lost]
    dice.shuffle(plan)
    return plan[: WHILE_DATABASE_IS_DOWN.start] + lost + plan[WHILE_DATABASE_IS_DOWN.start :]


def problems(checks):
    for subject, check in checks:
        try:
            check()
        except (AssertionError, ValueError):
            yield f"{subject}\n{traceback.format_exc()}"


@pytest.mark.long
@pytest.mark.parametrize("github", [{"validate": False}], indirect=True)
def test_500_commands_are_neither_lost_nor_doubled(github, postgres, tmp_path):
    # Preparing moves GitHub's clock on. Left ahead, it would make the sweep wait that long for each `merge`.
    github.advance(hours=-1)
    by_repository = [errands.prepare(github, name) for name in REPOSITORIES]
    github.clock_offset = timedelta()
    plan = shuffled(by_repository)
    github.outbox.clear()
    config = errands.CONFIG | {"repositories": REPOSITORIES}
    with Fleet(github, postgres.new_database(), config, tmp_path) as fleet:
        fleet.start(WORKERS)
        soak = Soak(github, fleet, postgres)
        soak.run(plan)
        abandoned = fleet.queue.backlog().counts["abandoned"]
    logged = Counter(line["message"] for line in fleet.log if line["logger"].startswith("relbot."))
    print(dict(soak.counts), dict(soak.weather.struck), f"{len(soak.refused)} commands refused with 503")
    print({message: logged[message] for message in ("Job finished", "Job delayed", "Took over jobs")})

    checks = [(errand, errand.verify) for errand in plan]
    checks += [
        (each[0].repo, partial(errands.verify_nothing_else, each[0].repo, each)) for each in by_repository
    ]
    found = list(problems(checks))
    assert not found, "\n\n".join(found)
    assert [line for line in fleet.log if line["logger"].startswith("relbot") and "traceback" in line] == []
    assert (len(plan), soak.counts["repeated"], abandoned) == (500, 50, 0)
    assert soak.counts["kills"] == len(AFTER_COMMANDS_KILL)
    assert any(line["jobs"] for line in fleet.log if line["message"] == "Took over jobs")
    assert {plan[number].comments[0].id for number in WHILE_DATABASE_IS_DOWN} <= soak.refused
    assert set(soak.weather.struck) == weather.KINDS


@pytest.mark.parametrize(
    "limit",
    [faults.primary_rate_limit(3600), faults.secondary_rate_limit(3600)],
    ids=["primary", "secondary"],
)
def test_a_rate_limit_delays_jobs_and_holds_no_worker(limit, github, postgres, tmp_path):
    """More jobs are limited than the only worker has slots, and it still serves another installation."""
    github.install_app()
    names = [*(f"acme/project-{number}" for number in range(SLOTS + 4)), "other/project"]
    *limited, free = issues = [
        github.create_repo(name, {"README.md": ""}).open_issue("alice") for name in names
    ]
    github.outbox.clear()
    github.before(" /repos/acme/(?!.*/installation$)", limit, times=None)
    with Fleet(github, postgres.new_database(), {"repositories": names}, tmp_path) as fleet:
        fleet.start(workers=1)
        for issue in issues:
            issue.comment("alice", "@bot help")
        assert all(fleet.deliver(delivery) for delivery in github.outbox.drain())

        def delayed():
            waiting = (row.attempt for row in fleet.queue.unfinished(1000) if row.state == "delayed")
            return [each for each in waiting if not each.id.startswith("sweep-")]  # spread over their period

        eventually(lambda: free.replies and len(delayed()) == len(limited))
        assert all("rate limit" in attempt.outage and attempt.number == 2 for attempt in delayed())
        eventually(lambda: fleet.queue.backlog().counts["running"] == 0)
    assert [line["wait"] > 3000 for line in fleet.log if line["message"] == "Job delayed"] == [True] * len(
        limited
    )
    assert [issue.replies for issue in limited] == [[]] * len(limited)
