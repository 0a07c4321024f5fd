"""The worker process: runs jobs, fires the clock's events and tidies up."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import NoReturn

from bot import git
from bot.bumping.notes import cache as notes_cache
from bot.core.cache_files import prune_cache
from bot.core.cleanup import prune_scratch_folders
from bot.core.errors import Outage, RelbotError
from bot.core.events import SweepDue
from bot.core.model import Event, Job, Outcome, Request
from bot.core.settings import Settings
from bot.dependencies.history_cache import prune_history
from bot.dispatch.dispatcher import Dispatcher
from bot.features import listener_registry
from bot.intake.sweep import Sweeper
from bot.jobs.budgets import Budgets
from bot.jobs.clock import Clock
from bot.jobs.database import Database
from bot.jobs.history import JobHistory
from bot.jobs.index import StoredIndex
from bot.jobs.queue import JobQueue
from bot.jobs.runner import JobRunner
from bot.jobs.timing import Timing
from bot.sources import page_cache
from bot.sources.git import DIFFSTATS
from bot.wiring import build_services

# A job's id must stay taken while its delivery can be repeated: 3 days, or 7 on Enterprise Server.
_KEEP_JOBS = timedelta(days=14)
_KEEP_CACHES = timedelta(days=30)
_PRUNE_EVERY = timedelta(hours=1)
_TICK_SECONDS = 0.5
_DATABASE_SECONDS = 2

_log = logging.getLogger("relbot.worker")


class Worker:
    def __init__(self, settings: Settings) -> None:
        """Sets the worker up.

        Raises for whatever would keep it from working. Starts no thread and keeps no connection.
        """
        git.require_version()
        self._data_dir = settings.data_dir
        self._queue = JobQueue(Database(settings))
        self._services = build_services(settings, self._queue)
        self._services.index = self._index = StoredIndex(self._queue.database)
        self._budgets = Budgets(self._queue.database)
        config, timing = self._services.operator, Timing.from_environment()
        if self._queue.database.is_sqlite:  # PostgreSQL may be down for now
            self._queue.database.set_up()
        self._dispatcher = Dispatcher(self._services, Sweeper(self._queue.database))
        self._runner = JobRunner(self._queue, self._handle, timing)
        self._services.require_lease = self._runner.lease.require
        self._clock = Clock(
            self._queue,
            config.repositories,
            listener_registry.wanted() | {SweepDue.NAME},
            config.schedule,
            timing.sweep,
        )
        self._signalled = False

    def run(self, carry_on: Callable[[], bool] = lambda: True) -> bool:
        """Works until SIGTERM or SIGINT, and returns True, or until `carry_on` says no."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._on_signal)
        while not self._is_database_ready():
            if self._signalled or not carry_on():
                return self._signalled
            time.sleep(_DATABASE_SECONDS)
        self._runner.start()
        threading.Thread(target=self._keep_pruning, name="prune", daemon=True).start()
        _log.info("Worker started", extra={"worker": self._runner.id, "database": self._queue.database})
        try:
            while not self._signalled and carry_on():
                self._tick()
        finally:
            _log.info("Worker stopping")
            self._runner.stop()
            _log.info("Worker stopped")
        return self._signalled

    def _is_database_ready(self) -> bool:
        try:
            if not self._queue.database.is_sqlite:
                self._queue.database.set_up()
        except Outage as outage:
            _log.warning("Waiting for the database", extra={"cause": outage})
            return False
        return True

    def _handle(self, job: Job) -> Outcome:
        try:
            outcome = self._dispatcher.run(job)
        finally:
            if budget := self._services.budget(job.repo):
                with suppress(Outage):  # it is only shown, and the next job brings a newer one
                    self._budgets.save(budget)
        if isinstance(job.work, Event) and job.work.name == SweepDue.NAME:
            self._follow_own_schedule(job)
        return outcome

    def _follow_own_schedule(self, job: Job) -> None:
        """Tells the clock a repository's schedule.

        A repository's own file may replace the operator's `schedule`.
        """
        try:
            with self._services.open(job.repo, Request(job.id, "event")) as ctx:
                self._clock.follow(job.repo, ctx.config.schedule)
        except RelbotError as error:
            _log.warning("The schedule stays as it was", extra={"repo": job.repo, "cause": error})

    def _on_signal(self, *_: object) -> None:
        self._signalled = True

    def _tick(self) -> None:
        try:
            self._clock.tick(time.time())
        except Outage as outage:
            _log.warning("The clock is waiting for the database", extra={"cause": outage})
            time.sleep(_DATABASE_SECONDS)
        time.sleep(_TICK_SECONDS)

    def _keep_pruning(self) -> None:
        chores = (
            prune_scratch_folders,
            partial(git.prune_mirrors, self._data_dir, _KEEP_CACHES),
            partial(prune_history, self._data_dir, _KEEP_CACHES),
            partial(prune_cache, self._data_dir / page_cache.FOLDER, _KEEP_CACHES),
            partial(prune_cache, self._data_dir / DIFFSTATS, _KEEP_CACHES),
            partial(prune_cache, self._data_dir / notes_cache.FOLDER, _KEEP_CACHES),
            partial(self._queue.prune, _KEEP_JOBS),
            partial(self._index.prune, _KEEP_JOBS),
            partial(JobHistory(self._queue.database).prune, _KEEP_JOBS),
        )
        while True:
            for chore in chores:
                try:
                    chore()
                except Exception:
                    _log.exception("Pruning failed")
            time.sleep(_PRUNE_EVERY.total_seconds())


def leave(code: int) -> NoReturn:
    """Exits at once.

    An ordinary exit would wait for jobs that overran the stop, while another worker repeats them.
    """
    logging.shutdown()
    os._exit(code)
