"""A worker process on the real queue, whose jobs only say in a journal that they ran.

A job named `hang` waits until the file `release` appears beside the journal.
"""

import json
import os
import signal
import time

from bot.core import logs
from bot.core.model import Outcome, Status
from bot.core.settings import Settings
from bot.jobs.database import Database
from bot.jobs.queue import JobQueue
from bot.jobs.runner import JobRunner
from bot.jobs.timing import Timing


def main():
    settings = Settings.from_environment()

    def note(job, step):
        with (settings.data_dir / "journal").open("a") as journal:
            journal.write(
                json.dumps({"job": job.id, "lane": job.lane, "step": step, "pid": os.getpid()}) + "\n"
            )

    def handle(job):
        note(job, "start")
        time.sleep(0.02)
        while job.work.name == "hang" and not (settings.data_dir / "release").exists():
            time.sleep(0.02)
        note(job, "end")
        return Outcome(Status.DONE, "")

    logs.configure()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    database = Database(settings)
    database.set_up()
    runner = JobRunner(JobQueue(database), handle, Timing.from_environment())
    runner.start()
    signal.sigwait([signal.SIGTERM])
    runner.stop()
    os._exit(0)


if __name__ == "__main__":
    main()
