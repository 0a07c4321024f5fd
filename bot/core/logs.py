"""The service's log: one JSON object a line, with the id of the job that wrote it and no secrets."""

import json
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from bot.core.redact import redact

_job: ContextVar[str | None] = ContextVar("job", default=None)
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_DBOS_FIELDS = {"applicationID", "applicationVersion", "executorID", "operationUUID"}


@contextmanager
def about_job(job_id: str) -> Iterator[None]:
    token = _job.set(job_id)
    try:
        yield
    finally:
        _job.reset(token)


class JsonFormatter(logging.Formatter):
    """Formats a record as one line of JSON. Whatever is passed as `extra=` becomes a field of its own."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if job := _job.get():
            line["job"] = job
        line |= {name: value for name, value in vars(record).items() if name not in _STANDARD | _DBOS_FIELDS}
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(_redacted(line))


def _redacted(value: object) -> object:
    """Redacts every text in a value.

    That comes before encoding, which would disguise a secret that holds a quote or a backslash.
    """
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Mapping):
        return {str(name): _redacted(item) for name, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_redacted(item) for item in value]
    return redact(str(value))


def configure() -> None:
    """Sends every logger, warnings and uncaught errors of threads to standard error as JSON."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in ("relbot", "bot"):
        logging.getLogger(name).setLevel(logging.INFO)
    for name in ("dbos", "github", "gunicorn.error"):  # each of these would write in a format of its own
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).propagate = False
    threading.excepthook = _log_thread_error


def _log_thread_error(crash: threading.ExceptHookArgs) -> None:
    logging.getLogger("relbot").error("A thread crashed", exc_info=crash.exc_value)
