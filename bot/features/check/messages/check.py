"""What a check did, and why it left the rest."""

from collections.abc import Iterator, Mapping, Sequence

from bot.core.markdown import bullets, clip, code, codes, count, link, one_line, paragraphs, plain, series
from bot.core.model import Outcome
from bot.dependencies.messages.pulls import reference
from bot.dependencies.rules.moves import Move
from bot.features.check.rules.dependency_status import DependencyStatus
from bot.features.check.rules.tasks import Task, TaskEnding, TaskReason, TaskResult
from bot.forge.records import Issue, PullRequest
from bot.versions.values import Value, distinct

_MOST_LINES = 30
_LONGEST_ERROR = 600

_VERBS: dict[TaskEnding, tuple[str, str]] = {
    "opened": ("Opened", "Would open"),
    "updated": ("Updated", "Would update"),
    "rebuilt": ("Rebuilt", "Would rebuild"),
    "closed": ("Closed", "Would close"),
}
_LOCAL_VERBS: dict[TaskEnding, tuple[str, str]] = {
    "opened": ("Created", "Would create"),
    "closed": ("Deleted", "Would delete"),
}
_LEFT_ALONE: dict[TaskReason | None, str] = {
    "touched": "someone has pushed to it",
    "chosen": "someone chose its version",
    "security": "it is the smallest fix of a security advisory",
    "reverting": "a revert is open",
    "retargeted": "someone changed its base",
    "unknown": "I could not find out whether it is current",
    "taken": "it occupies the branch that this bump needs",
    "together": "it must move with a package whose PR is not mine to change",
}


def where(task: Task) -> str:
    """The task's PR, or the branch that stands for one."""
    return link(f"#{task.number}", task.url) if task.number else code(task.branch)


def declined(pull: PullRequest) -> str:
    return f"declined: {reference(pull)} was closed"


def caused_by(repo: str, number: int, url: str | None) -> str:
    return f"Brings in {link(f'{repo}#{number}', url)}, whose landing started this check."


MOVES_TOGETHER = "It must move together with other packages, so their PR holds it now."


def why_closed(standings: Sequence[DependencyStatus], moves: Sequence[Move]) -> str:
    if not standings:
        return "Its dependencies are no longer configured."
    return " ".join(_why_unneeded(standing, moves) for standing in standings)


def _why_unneeded(standing: DependencyStatus, moves: Sequence[Move]) -> str:
    own = [move for move in moves if move.name == standing.name]
    for value, reason in standing.skipped:
        if any(move.target.agrees_with(value) for move in own):
            return f"{code(standing.name)} {code(value)} is {reason}."
    variants = [each for each in standing.variants if any(move.variant == each.name for move in own)]
    if variants and all(each.frozen for each in variants):
        return f"{code(standing.name)} is now frozen."
    values = distinct(
        value
        for each in variants or standing.variants
        for value in (map(Value, each.locked) if each.locked else each.pinned)
    )
    return f"{code(standing.name)} is at {codes(values)}, and there is nothing newer for this to bring."


def closing(reason: str) -> str:
    return f"This is no longer needed, so I am closing it and deleting its branch. {reason}"


def see_dashboard(issue: Issue) -> str:
    return f"The dashboard is {link(f'#{issue.number}', issue.url)}."


def error_line(text: str) -> str:
    return clip(one_line(text), _LONGEST_ERROR)


def passed_over(skipped: Sequence[tuple[Value, str]]) -> list[str]:
    """Words what was skipped: the newest value for each reason, for the first few reasons."""
    by_reason: dict[str, list[Value]] = {}
    for value, reason in skipped:
        by_reason.setdefault(reason, []).append(value)
    return [f"{code(values[0])} is {reason}." for reason, values in by_reason.items()][:3]


def left_because(result: TaskResult) -> str | None:
    """Why a dependency has no PR, or why its PR was left alone."""
    if result.ending == "full":
        return "Waits for room under `max_open_prs`."
    if result.ending == "overtaken":
        return "It changed during the check, so it waits for the next."
    if result.task.why == "reverting" and not result.task.seen:
        return f"Bumps wait while a revert is open: {where(result.task)}."
    reason = _LEFT_ALONE.get(result.task.why) if result.ending in ("kept", "rebuilt", "queued") else None
    if reason and result.task.why == "chosen" and all(move.bisected for move in result.task.seen):
        reason = "bisecting found its version to be the last that passes"
    return reason and f"I leave {where(result.task)} alone: {reason}."


def notes(proposed: Outcome) -> tuple[str, ...]:
    """The rest of a bump's own reply, less its list of skipped versions, which the report has anyway."""
    return tuple(text for text in proposed.message.split("\n\n")[1:] if not text.startswith("- "))


def step(results: Sequence[TaskResult], dry_run: bool) -> str:
    """Words one queued job's results, for its record."""
    return "\n\n".join([*_broken({}, results), *_done(results, dry_run), *_skipped({}, results)])


def report(standings: Mapping[str, DependencyStatus], results: Sequence[TaskResult], dry_run: bool) -> str:
    sections = {
        "Broken": _broken(standings, results),
        "Dry run" if dry_run else "Changed": _done(results, dry_run),
        "Queued": (_queued(result.task) for result in results if result.ending == "queued"),
        "Already open": (
            f"{codes(result.task.names)}: {where(result.task)}"
            for result in results
            if result.ending == "kept" and result.task.number is not None and not left_because(result)
        ),
        "Skipped": _skipped(standings, results),
        "Warnings": (f"{code(name)}: {line}" for name, each in standings.items() for line in each.warnings),
        "Notes": iter(dict.fromkeys(note for result in results for note in result.notes)),
    }
    listed = {heading: bullets(lines, _MOST_LINES) for heading, lines in sections.items()}
    return paragraphs(
        _headline(standings, results),
        *(f"**{heading}**\n\n{text}" for heading, text in listed.items() if text),
    )


def _headline(standings: Mapping[str, DependencyStatus], results: Sequence[TaskResult]) -> str:
    failing = {name for result in results if result.ending == "broken" for name in result.task.names}
    by_state: dict[str, list[str]] = {}
    for name, standing in standings.items():
        by_state.setdefault("error" if name in failing else standing.state, []).append(name)
    words = {
        "behind": "behind",
        "yanked": "yanked",
        "current": "up to date",
        "frozen": "frozen",
        "no source": "with no source",
    }
    parts = [f"{len(by_state[state])} {word}" for state, word in words.items() if state in by_state]
    if broken := by_state.get("error"):
        parts.append(f"{len(broken)} broken ({codes(broken[:5])}{', …' if broken[5:] else ''})")
    return f"Checked {count(len(standings), 'dependency', 'dependencies')}: {series(parts)}."


def _broken(standings: Mapping[str, DependencyStatus], results: Sequence[TaskResult]) -> Iterator[str]:
    for name, standing in standings.items():
        if standing.error:
            yield f"{code(name)}: {error_line(standing.error)}"
    for result in results:
        if result.ending == "broken":
            yield f"{codes(result.task.names)}: {error_line(result.detail)}"


def _done(results: Sequence[TaskResult], dry_run: bool) -> Iterator[str]:
    for result in results:
        if verbs := (_VERBS | _LOCAL_VERBS if result.task.number == 0 else _VERBS).get(result.ending):
            detail = result.detail if result.ending == "closed" else plain(result.detail)
            yield f"{verbs[dry_run]} {where(result.task)}: {detail}"


def _queued(task: Task) -> str:
    targets = series(dict.fromkeys(f"{code(move.name)} {code(move.target)}" for move in task.moves))
    if task.action == "open":
        return f"Open a PR for {targets}"
    return f"Close {where(task)}" if task.action == "close" else f"Keep {where(task)} current, with {targets}"


def _skipped(standings: Mapping[str, DependencyStatus], results: Sequence[TaskResult]) -> Iterator[str]:
    for result in results:
        if result.ending in ("kept", "overtaken") and (reason := left_because(result)):
            yield f"{codes(result.task.names) or where(result.task)}: {reason}"
    if waiting := [name for result in results if result.ending == "full" for name in result.task.names]:
        names = series([*map(code, waiting[:10]), *([f"{len(waiting) - 10} more"] if waiting[10:] else [])])
        yield f"{names}: no room under `max_open_prs`. Merge or close a bump to make some."
    for name, standing in standings.items():
        yield from (f"{code(name)} {line}" for line in passed_over(standing.skipped))


def no_dependencies(prefix: str, is_discovering: bool) -> str:
    if is_discovering:
        return f"I found no pins. {code(f'{prefix} bump NAME VERSION')} can still search for a version."
    return "No dependencies are configured." + (" Try `relbot init`." if prefix == "relbot" else "")


def shallow() -> str:
    return (
        "**Warning:** This clone is shallow, so I cannot see which versions were rolled back earlier. "
        "Run `git fetch --unshallow`."
    )


def paused() -> str:
    return "relbot is paused here."


def in_repository(repo: str, message: str) -> str:
    return f"### {code(repo)}\n\n{message}"


def not_checked(number: int) -> str:
    return (
        f"I skipped {count(number, 'other repository', 'other repositories')}, where you may not run `check`."
    )


def checked_privately(number: int, failed: int) -> str:
    trouble = f", and found something broken in {failed}" if failed else ""
    return (
        f"I also checked {count(number, 'private repository', 'private repositories')}{trouble}. "
        "Each one's own dashboard has the details."
    )
