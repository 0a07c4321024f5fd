"""What a bisection in CI stores. It is signed into a comment, so add fields with defaults only."""

from datetime import datetime
from typing import Literal

from bot.core.frozen import frozen
from bot.core.model import Status
from bot.features.bisect.rules.search import Point, Result, Span


@frozen
class Probe:
    point: Point
    number: int  # among the bisection's CI runs
    sha: str | None = None  # None until it is pushed and its CI is started
    pushed_at: datetime | None = None


@frozen
class Ending:
    status: Status
    text: str
    job: str  # that ended it


@frozen
class Bisection:
    id: str  # of the job that started it
    by: str | None  # None: the bot started it by itself
    branch: str
    base: str  # the commit of `branch` on which every probe is made
    spans: tuple[Span, ...]
    checks: tuple[str, ...]
    labels: tuple[str, ...]
    deadline: datetime
    max_runs: int
    width: int  # probes a round
    runs: int = 0
    pull: int | None = None  # that holds the probes
    tip: str | None = None  # the last probe that was pushed
    probes: tuple[Probe, ...] = ()  # of the present round
    results: tuple[Result, ...] = ()
    broken: tuple[str, ...] = ()  # checks that were dropped, since they fail at the good end
    standing: str = ""  # Markdown: the range that is left
    ending: Ending | None = None
    version: Literal[1] = 1
