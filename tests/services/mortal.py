"""The scenario harness, with its jobs in a process of their own that a test can kill."""

import logging
import multiprocessing
import os
import signal
from dataclasses import dataclass
from datetime import timedelta
from multiprocessing.connection import Connection

from bot.core.errors import Outage
from bot.core.settings import Settings
from bot.dispatch.dispatcher import Dispatcher
from bot.intake.sweep import Sweeper
from bot.jobs.queue import partition
from bot.wiring import build_services
from tests.harness import Bot, MemoryMarks

_TAKE_OVER = timedelta(seconds=35)
_PATIENCE_SECONDS = 120

# Forking the test itself would copy the locks that the stand-in's threads hold.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.services.preload"])


class _Uplink(logging.Handler):
    """The worker's queue and error log. What it has sent outlives it, as a stored job would."""

    def __init__(self, pipe):
        super().__init__(logging.ERROR)
        self._pipe = pipe

    def put(self, job):
        self._pipe.send(("put", job))

    def emit(self, record):
        self._pipe.send(("fault", self.format(record)))


def _work(pipe, environment):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    logging.getLogger().addHandler(uplink := _Uplink(pipe))
    services = build_services(Settings.from_environment(), uplink)
    dispatcher = Dispatcher(services, Sweeper(MemoryMarks()))
    while True:
        job, now = pipe.recv()
        services.now = lambda now=now: now
        try:
            pipe.send(("outcome", dispatcher.run(job)))
        except Outage as outage:
            pipe.send(("outage", outage.retry_after))


@dataclass
class _Worker:
    process: multiprocessing.Process
    pipe: Connection


class MortalBot(Bot):
    """A killed worker's job keeps its lane shut until a new worker, on the same disk, takes it over."""

    def __init__(self, github, folder):
        self.deaths = 0
        self._worker = None
        self._orphan = None
        self._unfinished = set()
        super().__init__(github, folder)

    def configure(self, **keys):
        self.close()
        super().configure(**keys)

    def kill(self):
        os.killpg(self._worker.process.pid, signal.SIGKILL)

    def close(self):
        if self._worker:
            self._worker.process.kill()
            self._worker.process.join()
            self._worker.pipe.close()
            self._worker = None

    def finish(self):
        """Settles, and lets time pass for as long as a job is still to be run again."""
        self.settle()
        for _ in range(5):
            if self._unfinished:
                self.wait(minutes=1)
        assert not self._unfinished

    def run(self, job):
        if job is self._orphan:
            self._orphan = None
        self._unfinished.add(job.id)
        if self._orphan and partition(job.lane) == partition(self._orphan.lane):
            self.queue.waiting.append((self.github.now() + _TAKE_OVER, job))
            return
        try:
            kind, result = self._attempt(job)
        except EOFError:
            self._worker.process.join()
            assert self._worker.process.exitcode == -signal.SIGKILL
            self.close()
            self.deaths += 1
            self._orphan = job
            self.queue.waiting.append((self.github.now() + _TAKE_OVER, job))
            return
        if kind == "outage":
            self.queue.again(job, result or 15)
        else:
            self._unfinished.remove(job.id)
            self.outcomes.append((job, result))

    def _attempt(self, job):
        self._worker = self._worker or self._start()
        pipe = self._worker.pipe
        pipe.send((job, self.github.now()))
        while pipe.poll(_PATIENCE_SECONDS):
            kind, content = pipe.recv()
            assert kind != "fault", content
            if kind != "put":
                return kind, content
            self.queue.put(content)
        raise AssertionError(f"{job.id} hangs")

    def _start(self):
        ours, theirs = _FORKS.Pipe()
        process = _FORKS.Process(target=_work, args=(theirs, os.environ | self.environment), daemon=True)
        process.start()
        theirs.close()
        return _Worker(process, ours)
