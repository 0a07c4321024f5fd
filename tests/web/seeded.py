"""A service with a little history, for the status page's tests and its screenshot."""

from bot.config import Config
from bot.core.model import Change, Finding, Outcome, Status
from bot.core.settings import Settings
from bot.jobs import heartbeat
from bot.jobs.history import JobHistory
from bot.jobs.monitor import Monitor
from bot.jobs.stored import Attempt
from bot.web.app import create_app
from tests.jobs.samples import command_job, event_job

PASSWORD = "sésame"
PULL = "https://github.example/acme/torchlet/pull/{}"


def service(queue, folder, password=PASSWORD):
    settings = Settings(folder, folder, webhook_secret="not used here", status_password=password)
    pinned = {"pins": [{"file": "version.txt"}]}
    config = Config(
        repositories=["acme/torchlet", "acme/images"],
        dependencies=dict.fromkeys(["nccl", "pillow", "triton", "vision"], pinned),
    )
    return create_app(settings, config, queue, Monitor(queue))


def opened(number, title):
    change = Change("relbot/branch", "main", None, title, "", url=PULL.format(number))
    return Outcome(Status.DONE, f"Opened [#{number}]({change.url}): {title}.", (change,))


def seed(queue):
    findings = (
        Finding("nccl", "review", "2.17.1, newest 2.18.1"),
        Finding("pillow", "pass", "8.2.0, held below 8.3"),
        Finding("triton", "fail", "`.ci/pins/triton.txt` does not exist"),
        Finding("vision", "pass", "at the tip of `main`"),
    )
    checked = Outcome(Status.FAILED, "Checked 4 dependencies; `triton` could not be read.", findings=findings)
    mistake = Outcome(Status.INVALID, "There is no dependency `ncl`. Did you mean `nccl`?")
    history = JobHistory(queue.database)
    history.record(event_job("nightly", "schedule"), checked, 4.2)
    history.record(command_job(1, "bump ncl 2.17.1", thread=41), mistake, 0.3)
    history.record(command_job(2, "bump nccl 2.17.1", thread=41), opened(42, "Bump nccl to 2.17.1"), 1.8)
    revert = command_job(3, 'revert -m "breaks the macOS build"', author="grace", thread=38)
    history.record(revert, opened(43, "Revert “Use fused kernels”"), 2.4)
    delayed = command_job(4, "bump triton", repo="acme/images", author="lin", thread=9)
    queue.put_attempt(Attempt(delayed, 2, 0, "GitHub's rate limit is used up."), 600)
    for worker in ("one", "two"):
        heartbeat.beat(queue.database, worker, 600)
