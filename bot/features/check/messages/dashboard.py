"""The table of dependencies, for the dashboard issue and for `status`. It holds no time, so it is stable."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal

from bot.core.markdown import bullets, code, codes, count, paragraphs, plain, table
from bot.core.model import Finding
from bot.core.regexes import lazy_regex
from bot.dependencies.rules.holds import Hold
from bot.features.check.messages.check import error_line, left_because, passed_over, where
from bot.features.check.rules.dependency_status import DependencyStatus, VariantStanding, VariantState
from bot.features.check.rules.tasks import TaskResult

TITLE = "Dependency dashboard"

Row = list[str]
_HEADER = ("Dependency", "Pinned", "Newest", "State", "PR", "Notes")
_ROW = lazy_regex(r"^\| (`([^` ]+)`.*) \|$", re.MULTILINE)
_STATE = _HEADER.index("State")
_CURRENT = "up to date"
_ROOM = 60_000
_EXPOSURE = "**Security advisories** (`audit` has the details):"
_ROOM_FOR_EXPOSURE = 4_000
_RESULTS: dict[VariantState, Literal["pass", "fail", "unknown", "review"]] = {
    "error": "fail",
    "behind": "review",
    "yanked": "review",
    "current": "pass",
    "frozen": "pass",
    "no source": "unknown",
    "not asked": "unknown",
}


def rows(standings: Mapping[str, DependencyStatus], results: Sequence[TaskResult]) -> dict[str, list[Row]]:
    """The table's rows by dependency, one for each variant."""
    return {each.name: list(_rows(each, own)) for each, own in _with_results(standings, results)}


def rows_in(body: str) -> dict[str, list[Row]]:
    """Reads back what `page` wrote."""
    found: dict[str, list[Row]] = {}
    for line, name in _ROW.findall(body):
        cells = [cell.replace("\\|", "|") for cell in line.split(" | ")]
        if len(cells) == len(_HEADER):
            found.setdefault(name, []).append(cells)
    return found


def unchecked(name: str) -> Row:
    return [code(name), "", "", "not checked yet", "", ""]


def _with_results(
    standings: Mapping[str, DependencyStatus], results: Sequence[TaskResult]
) -> Iterator[tuple[DependencyStatus, list[TaskResult]]]:
    """Pairs each dependency with its results. A bump that broke is the dependency's error."""
    for name, standing in standings.items():
        own = [result for result in results if name in result.task.names]
        broke = next((result.detail for result in own if result.ending == "broken"), None)
        yield replace(standing, error=standing.error or broke), own


def _rows(standing: DependencyStatus, results: Sequence[TaskResult]) -> Iterator[Row]:
    """Yields a dependency's rows. What concerns the whole dependency goes in its first row."""
    shared = list(_notes(standing, results))
    pulls = [each.task for each in results if each.task.number is not None and each.ending != "closed"]
    for variant in standing.variants or [VariantStanding("default", ())]:
        own = [f"Frozen: {plain(variant.frozen)}"] if variant.frozen not in (None, "frozen") else []
        if len(variant.pinned) > 1:
            own.append("**Drift:** its pins disagree.")
        open_here = (where(task) for task in pulls if task.why != "taken" and not variant.frozen)
        yield [
            code(standing.name) + ("" if variant.name == "default" else f" ({plain(variant.name)})"),
            ", ".join(map(code, variant.bounds or variant.pinned))
            + (f", locked at {' and '.join(map(code, variant.locked))}" if variant.locked else ""),
            code(variant.newest) if variant.newest else "",
            _state(standing, variant),
            ", ".join(dict.fromkeys(open_here)),
            " ".join(note if note.endswith(".") else f"{note}." for note in (*own, *shared)),
        ]
        shared = []


def _state(standing: DependencyStatus, variant: VariantStanding) -> str:
    state = standing.state_of(variant)
    behind = f"{count(variant.behind, variant.unit)} behind"
    if state == "frozen" and variant.behind:
        return f"frozen, {behind}"
    return {"error": "**error**", "behind": behind, "current": _CURRENT}.get(state, state)


def _notes(standing: DependencyStatus, results: Sequence[TaskResult]) -> Iterator[str]:
    if standing.error:
        yield error_line(standing.error)
    yield from (f"**Warning:** {line}" for line in standing.warnings)
    yield from map(_hold, standing.holds)
    unheld = [skip for skip in standing.skipped if not any(hold.covers(skip[0]) for hold in standing.holds)]
    yield from passed_over(unheld)
    yield from filter(None, map(left_because, results))


def _hold(hold: Hold) -> str:
    what = code(hold.specifier) if hold.specifier else "every version"
    until = f"until {hold.until}" if hold.until else "until it is lifted"
    return f"**Hold** on {what}, by {code(hold.by)}, {until}: {plain(hold.reason)}"


def overview(by_name: Mapping[str, Sequence[Row]]) -> str:
    """Makes the table for an issue or a comment.

    Where not all rows fit, those that need no attention are dropped first.
    """
    every = [row for own in by_name.values() for row in own]
    if len(whole := table(_HEADER, every)) <= _ROOM:
        return whole
    errors_first = sorted(every, key=lambda row: ("error" not in row[_STATE], row[_STATE] == _CURRENT))
    kept = table(_HEADER, errors_first)[:_ROOM].rpartition("\n")[0]
    left_out = len(every) - kept.count("\n") + 1
    return paragraphs(kept, f"There is no room for {count(left_out, 'more row')}. `relbot status` shows all.")


def whole_table(by_name: Mapping[str, Sequence[Row]]) -> str:
    """Makes the table for a terminal, which has room for it all."""
    return table(_HEADER, (row for own in by_name.values() for row in own))


def page(by_name: Mapping[str, Sequence[Row]], prefix: str) -> str:
    commands = {
        "check": "looks again now",
        "bump NAME VERSION": "opens a PR for a version of your choice",
        "hold NAME [SPECIFIER] -m REASON [--until DATE]": "keeps versions out",
        "unhold NAME": "lets them in again",
    }
    return paragraphs(
        "What is pinned, as the last check found it. I rewrite this text, so edits to it do not last.",
        overview(by_name),
        "Commands work as comments here:",
        bullets(f"{code(f'{prefix} {words}')} {effect}" for words, effect in commands.items()),
    )


def exposure(found: Sequence[Finding]) -> str:
    """Lists what is exposed to advisories, as one paragraph."""
    lines = [f"{code(each.rule)}: {each.reason}" for each in found]
    most = sum(size <= _ROOM_FOR_EXPOSURE for size in accumulate(map(len, lines)))
    return f"{_EXPOSURE}\n{bullets(lines, most, fold=False)}" if lines else ""


def exposure_in(body: str) -> str:
    """Reads back what `exposure` wrote."""
    _, heading, rest = body.partition(_EXPOSURE)
    return heading + rest.partition("\n\n")[0]


def cannot_write(cause: str) -> str:
    return f"I could not write the dashboard issue. {cause} To do without one, set `dashboard: false`."


def findings(standings: Mapping[str, DependencyStatus], results: Sequence[TaskResult]) -> tuple[Finding, ...]:
    """Makes one finding for each dependency."""
    return tuple(
        Finding(standing.name, _RESULTS[standing.state], _summary(standing))
        for standing, _ in _with_results(standings, results)
    )


def _summary(standing: DependencyStatus) -> str:
    if standing.error:
        return error_line(standing.error)
    alike = [each for each in standing.variants if standing.state_of(each) == standing.state]
    pinned = ", ".join(dict.fromkeys(str(value) for each in alike for value in each.pinned))
    endings = {"behind": f", newest {alike[0].newest}", "current": ""}
    return plain(pinned + endings.get(standing.state, f", {standing.state}"))


def errors(names: Sequence[str]) -> str:
    return f"I could not check {codes(names)}."


def strict(found: Sequence[Finding], *, is_offline: bool) -> str:
    """The verdict of `status --strict`."""
    faults = [finding.reason for finding in found if finding.result != "pass"]
    if not faults and is_offline:
        return "No pins disagree. Their versions were not verified, because of `--offline`."
    if not faults:
        return "Every pinned version exists, and no pins disagree."
    is_wrong = any(finding.result == "fail" for finding in found)
    return paragraphs(
        "The pins are not sound:" if is_wrong else "I could not verify every pin:", bullets(faults)
    )
