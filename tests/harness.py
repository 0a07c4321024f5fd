"""The service in one process, for scenario tests. All is real but the queue, which is in memory."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count

import pytest
import yaml

from bot import cli
from bot.config import load_file
from bot.core.errors import Outage
from bot.core.index import MemoryIndex
from bot.core.markers import without_markers
from bot.core.model import Event, Job
from bot.core.settings import Settings
from bot.dispatch.dispatcher import Dispatcher
from bot.intake.sweep import Sweeper
from bot.web.app import create_app
from bot.wiring import build_services
from tests.sample import SHIPPED_CONFIG

_MOST_JOBS = 500


class MemoryQueue:
    def __init__(self, now):
        self._now = now
        self._ids = set()
        self.waiting = []

    def put(self, job):
        if job.id not in self._ids:
            self._ids.add(job.id)
            self.again(job, job.delay)

    def again(self, job, delay):
        is_coalesced = isinstance(job.work, Event) and job.work.name == "checks.changed"
        self.waiting.append((self._now() + timedelta(seconds=0 if is_coalesced else delay), job))

    def take(self):
        due = next((entry for entry in self.waiting if entry[0] <= self._now()), None)
        if due is None:
            return None
        self.waiting.remove(due)
        if due[1].id.startswith("checks-"):
            self._ids.discard(due[1].id)  # its window has closed
        return due[1]


class MemoryMarks(dict):
    """As if the service had first started long ago."""

    def mark(self, name):
        return self.get(name, 0)

    def advance(self, name, at):
        self[name] = max(at, self.mark(name))


class Bot:
    """`outcomes` lists each finished job with its outcome; `queue.waiting` holds those that are not due."""

    def __init__(self, github, folder):
        self.github = github
        self.folder = folder
        self.queue = MemoryQueue(github.now)
        self.outcomes = []
        self.marks = MemoryMarks()
        self.index = MemoryIndex()
        self._ticks = count()
        self.configure()

    def configure(self, *, shipped=True, **keys):
        """Restarts with the shipped config.yaml (or an empty one), these top-level keys replacing its own."""
        content = (
            yaml.safe_load(SHIPPED_CONFIG.read_text()) if shipped else {"repositories": ["acme/torchlet"]}
        )
        self.config_path = self.folder / "config.yaml"
        self.config_path.write_text(yaml.safe_dump(content | keys, sort_keys=False))
        places = {"RELBOT_CONFIG": str(self.config_path), "RELBOT_DATA_DIR": str(self.folder / "data")}
        self.environment = self.github.environment() | places | {"RELBOT_PACING": "off"}
        self.settings = Settings.from_environment(self.environment)
        self.services = build_services(self.settings, self.queue)
        self.services.index = self.index  # like the database's, it outlasts a restart
        self.services.now = self.github.now
        self.dispatcher = self.sweeper = Dispatcher(self.services, Sweeper(self.marks))  # either runs a job
        self._web = create_app(self.settings, load_file(self.config_path), self.queue).test_client()

    def deliver(self, delivery, **options):
        body, headers = delivery.signed(**options)
        assert self._web.post("/webhook", data=body, headers=headers).status_code // 100 == 2

    def settle(self):
        """Delivers webhooks and runs jobs until nothing is due."""
        for _ in range(_MOST_JOBS):
            for delivery in self.github.outbox.drain():
                self.deliver(delivery)
            if (job := self.queue.take()) is None:
                return
            self.run(job)
        raise AssertionError("the bot keeps itself busy")

    def run(self, job):
        try:
            self.outcomes.append((job, self.dispatcher.run(job)))
        except Outage as outage:
            self.queue.again(job, outage.retry_after or 15)

    def wait(self, **duration):
        self.github.advance(**duration)
        self.settle()

    def give_up(self):
        """Runs the delayed jobs as if an outage had lasted a day."""
        waiting, self.queue.waiting = self.queue.waiting, []
        for _, job in waiting:
            self.run(replace(job, last_try=True))

    def ask(self, thread, text, by="alice"):
        """Comments, and returns the one reply that the comment gets."""
        comment = thread.comment(by, text)
        self.settle()
        (reply,) = self.replies_to(thread, comment)
        return reply

    @staticmethod
    def replies_to(thread, comment):
        return [
            without_markers(body)
            for body in thread.replies
            if f"-{comment.id} -->" in body.partition("\n")[0]
        ]

    def sticky(self, thread, kind):
        """The text of the bot's one comment of that kind, or None."""
        bodies = [body for body in thread.replies if body.startswith(f"<!-- relbot:sticky {kind} -->")]
        assert len(bodies) <= 1
        return without_markers(bodies[0]) if bodies else None

    @property
    def status(self):
        """Of the last comment's job."""
        return next(
            outcome.status for job, outcome in reversed(self.outcomes) if not isinstance(job.work, Event)
        )

    def tick(self, name, repo="acme/torchlet", **data):
        """Fires one of the clock's events, and returns its outcome."""
        job = Job(f"{name}-{next(self._ticks)}", repo, f"{repo}:{name}", Event(name, data=data))
        self.queue.put(job)
        self.settle()
        return next((outcome for done, outcome in self.outcomes if done is job), None)


@dataclass
class Run:
    code: int
    out: str
    err: str


def run_relbot(*arguments):
    """The terminal command, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stopped:
        cli.main([str(argument) for argument in arguments])
    return Run(stopped.value.code or 0, out.getvalue(), err.getvalue())


class Terminal:
    """`terminal("bump", "nccl")` runs with `--json` on one repository, and returns the object."""

    EXIT_CODES = (("refused", 1), ("invalid", 2), ("failed", 3))

    def __init__(self, repo, config_path):
        self.options = ["--repo", repo, "--config", config_path]
        self._config_path = config_path

    def configure(self, **keys):
        self._config_path.write_text(yaml.safe_dump(keys, sort_keys=False))

    def __call__(self, *arguments):
        run = run_relbot(*arguments, *self.options, "--json")
        answer = json.loads(run.out)
        assert run.code == dict(self.EXIT_CODES).get(answer["status"], 0)
        return answer
