"""`Depends-On: OWNER/NAME#N` lines in a PR's description."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter

from bot.core.frozen import frozen
from bot.core.prose import without_code
from bot.core.regexes import lazy_regex

_MOST_VISITED = 50
_LINE = lazy_regex(r"^ {0,3}(?:[-*] +)?Depends-On:(.*)$", re.IGNORECASE | re.MULTILINE)
_REPO = r"[\w-][\w.-]*/(?!\.+[#/])[\w.-]+"
_REFERENCE = lazy_regex(rf"(?:https?://[^/\s]+/({_REPO})/pull/|(?<![\w./-])({_REPO})?#)(\d{{1,9}})\b")


@frozen
class PullName:
    repo: str  # in lower case
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"


def _lines(body: str) -> list[str]:
    said = without_code(body, keep_spans=True)  # a PR named in backticks is still waited for
    return [line.strip() for line in _LINE.findall(said) if line.strip()]


def dependencies(body: str, repo: str) -> list[PullName]:
    """Lists the PRs that a description depends on.

    A bare `#N` is a PR of `repo`. A PR's URL is understood too.
    """
    found = (reference for line in _lines(body) for reference in _REFERENCE.findall(line))
    return list(dict.fromkeys(PullName((url or name or repo).lower(), int(n)) for url, name, n in found))


def unreadable(body: str) -> list[str]:
    """The `Depends-On` lines that name no PR. A typo must not lift a hold."""
    return [line for line in _lines(body) if not _REFERENCE.search(line)]


def find_cycle(start: PullName, waits_for: Callable[[PullName], Iterable[PullName]]) -> list[PullName]:
    """PRs that wait for each other, the first named again at the end, if `start` leads to any."""
    graph: dict[PullName, list[PullName]] = {}
    unvisited = deque([start])
    while unvisited and len(graph) < _MOST_VISITED:
        if (name := unvisited.popleft()) not in graph:
            graph[name] = list(waits_for(name))
            unvisited += graph[name]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as cycle:
        return list(reversed(cycle.args[1]))
    return []
