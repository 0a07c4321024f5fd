import io
import json
import logging

import pytest

from bot.core import logs, redact

SECRET = 'a "quoted" secret'


@pytest.fixture
def log():
    logger = logging.Logger("relbot.audit")
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(logs.JsonFormatter())
    logger.addHandler(handler)
    return logger


def lines(log):
    return [json.loads(line) for line in log.handlers[0].stream.getvalue().splitlines()]


def test_a_line_carries_its_job_and_its_fields(log):
    with logs.about_job("review-5"):
        log.info("Opened %s\nforged line", "a PR", extra={"actor": "ada", "number": 7})
    log.info("Idle")
    during, after = lines(log)
    assert during | {"time": None} == {
        "time": None,
        "level": "info",
        "logger": "relbot.audit",
        "message": "Opened a PR\nforged line",
        "job": "review-5",
        "actor": "ada",
        "number": 7,
    }
    assert "job" not in after


def test_no_secret_reaches_a_message_a_field_or_a_traceback(log):
    redact.remember(SECRET)
    try:
        raise ValueError(f"{SECRET} at https://user:password@host/")
    except ValueError as error:
        log.exception("With %s", SECRET, extra={"cause": error, "nested": {"list": [SECRET]}})
    [line] = lines(log)
    assert (line["message"], line["nested"]) == ("With ***", {"list": ["***"]})
    assert line["cause"] == "*** at https://host/"
    assert line["traceback"].endswith("ValueError: *** at https://host/")
