"""`POST /webhook`: check the signature, store the jobs, and only then answer."""

import hashlib
import hmac
import json
import logging
import re

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from bot.config import Config
from bot.core.errors import Invalid
from bot.core.model import Queue
from bot.intake import jobs_for
from bot.jobs.timing import Timing

LARGEST_PAYLOAD = 25 * 1024 * 1024  # GitHub sends nothing larger

_log = logging.getLogger("relbot.web")


def routes(secret: str, config: Config, queue: Queue, timing: Timing) -> Blueprint:
    blueprint = Blueprint("webhook", __name__)

    @blueprint.post("/webhook")
    def deliver() -> ResponseReturnValue:
        body = request.get_data()
        if len(body) > LARGEST_PAYLOAD:
            abort(413)
        _check_signature(secret, body)
        event = request.headers.get("X-GitHub-Event") or abort(400, "The X-GitHub-Event header is missing.")
        delivery = _delivery_id(body)
        try:
            jobs = jobs_for(event, delivery, _payload(body), config, timing.checks)
        except Invalid as error:
            _log.warning("Malformed delivery", extra={"delivery": delivery, "event": event, "cause": error})
            abort(400, str(error))
        for job in jobs:
            queue.put(job)
            _log.info("Job stored", extra={"job": job.id, "repo": job.repo, "delivery": delivery})
        return {"jobs": [job.id for job in jobs]}, 202 if jobs else 200

    return blueprint


def _check_signature(secret: str, body: bytes) -> None:
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    given = request.headers.get("X-Hub-Signature-256", "")
    if not hmac.compare_digest(expected.encode(), given.encode(errors="replace")):
        _log.warning("Refused a delivery with a wrong signature")
        abort(401, "The signature is missing or wrong. The webhook's secret must be GITHUB_WEBHOOK_SECRET.")


def _delivery_id(body: bytes) -> str:
    """The delivery's id.

    A redelivery keeps its id. Where a proxy has dropped that, the body stands in for it.
    """
    given = request.headers.get("X-GitHub-Delivery", "")
    return given if re.fullmatch(r"[\w-]{1,100}", given, re.ASCII) else hashlib.sha256(body).hexdigest()[:32]


def _payload(body: bytes) -> object:
    """Parses the request's body. Hooks send JSON, or by default a form whose `payload` field holds it."""
    try:
        return json.loads(request.form.get("payload", body))
    except (ValueError, RecursionError):
        raise Invalid("The body is not JSON, nor a form with JSON in `payload`.") from None
