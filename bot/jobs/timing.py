"""How long the service waits for things. Tests, the demo and benchmarks shorten these."""

import math
import os
from collections.abc import Mapping
from dataclasses import fields

from bot.core.errors import Invalid
from bot.core.frozen import frozen


@frozen
class Timing:
    """The service's intervals, in seconds. The environment sets each as `RELBOT_<NAME>_SECONDS`."""

    poll: float = 0.05  # between a busy worker's looks at the queue
    heartbeat: float = 5  # a worker that misses six has its jobs taken over
    backoff: float = 15  # before the first retry after an outage; it doubles from there
    outage: float = 24 * 60 * 60  # until a job stops waiting and fails visibly
    sweep: float = 5 * 60
    checks: float = 10  # reports on one commit within this window share a job
    stop: float = 20  # for running jobs to finish after SIGTERM

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Timing":
        given = {}
        for field in fields(cls):
            variable = f"RELBOT_{field.name.upper()}_SECONDS"
            if text := environment.get(variable, "").strip():
                given[field.name] = _seconds(variable, text)
        return cls(**given)


def _seconds(variable: str, text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise Invalid(f"{variable} must be a number of seconds above 0, not `{text}`.")
    return seconds
