"""Jobs and queues for the tests of the queue itself."""

import time

from bot.core.model import CommandComment, CommandLine, Event, Job
from bot.core.settings import Settings
from bot.jobs.database import Database
from bot.jobs.queue import JobQueue


def open_queue(folder, url=None):
    database = Database(Settings(folder / "config.yaml", folder, database_url=url))
    database.set_up()
    return JobQueue(database)


def command_job(number, text, repo="acme/torchlet", author="ada", thread=7):
    url = f"https://github.example/{repo}/pull/{thread}#issuecomment-{number}"
    lines = (CommandLine("bot", text),)
    comment = CommandComment(
        "issue_comment", number, thread, True, author, url, "2026-03-01T12:00:00Z", lines
    )
    return Job(comment.job_id, repo, repo, comment)


def event_job(job_id, name="push", lane="acme/torchlet", **data):
    return Job(job_id, "acme/torchlet", lane, Event(name, data=data))


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The awaited condition never held."
        time.sleep(0.02)
    return result
