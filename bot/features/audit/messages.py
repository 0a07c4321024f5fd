"""What `audit` says."""

from collections.abc import Collection, Mapping, Sequence

from bot.config.advisories import IgnoredAdvisory
from bot.core.markdown import bullets, code, codes, count, paragraphs, plain, series, suggestion, table
from bot.core.model import Finding
from bot.dependencies.advisories.messages import name, quoted, short_name, summary
from bot.dependencies.messages.pulls import reference
from bot.features.audit.rules import Obstacle, Row
from bot.forge.records import PullRequest
from bot.osv.records import Advisory
from bot.versions.values import Value, distinct

_ROOM = 45_000  # of a comment's 65,536 characters
_MOST_NAMED = 6
_MOST_UNCHECKED = 60


def _some(items: Sequence[str], most: int = _MOST_NAMED) -> str:
    return series(items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"])


def _dependencies(number: int) -> str:
    return count(number, "dependency", "dependencies")


def headline(rows: Sequence[Row], branches: Sequence[str], checked: int, *, is_outage: bool) -> str:
    if rows:
        advisories = count(len({row.advisory for row in rows}), "advisory affects", "advisories affect")
        hit = [each for each in branches if any(each in row.affected for row in rows)]
        return f"{advisories} {_dependencies(len({row.name for row in rows}))} on {codes(hit)}."
    if is_outage or not checked:
        return f"I could not check {'every' if checked else 'any'} dependency of {codes(branches)}."
    return f"No known advisory affects {codes(branches, 'or')}. I checked {_dependencies(checked)}."


def _steps(versions: Mapping[str, str | None]) -> str:
    return "; ".join(
        f"{code(old)} → {quoted(new, 60)}" if new else f"{code(old)}, no fix known"
        for old, new in versions.items()
    )


def _cell(row: Row, branch: str, held: Sequence[str | None]) -> str:
    if branch in row.affected:
        return _steps(row.affected[branch])
    if None in held:
        return "not checked"
    return f"{_some([code(each) for each in dict.fromkeys(held)])}, not affected" if held else "not pinned"


def table_of(
    rows: Sequence[Row], held: Mapping[str, Mapping[str, Sequence[str | None]]], *, is_whole: bool
) -> str | None:
    """Each branch's cell has the pinned version, then the lowest that fixes it."""
    if not rows:
        return None
    text = table(
        ["Advisory", "Severity", "Dependency", *map(code, held), "Shipped in", "Summary"],
        (
            [
                name(row.advisory),
                str(row.advisory.severity),
                code(row.name),
                *(_cell(row, branch, own.get(row.name, ())) for branch, own in held.items()),
                _some([code(tag) for tag in reversed(row.shipped)]),
                summary(row.advisory),
            ]
            for row in rows
        ),
    )
    if is_whole or len(text) <= _ROOM:
        return text
    kept = text[:_ROOM].rpartition("\n")[0]
    left_out = count(len(rows) - kept.count("\n") + 1, "more row")
    return paragraphs(kept, f"There is no room for {left_out}. `relbot audit` in a terminal shows all.")


def finding(row: Row) -> str:
    branches = " ".join(f"On {code(branch)}: {_steps(own)}." for branch, own in row.affected.items())
    aliases = [quoted(each, 60) for each in sorted(row.advisory.ids - {row.advisory.id.upper()})]
    shipped = f" Shipped in {codes(row.shipped)}." if row.shipped else ""
    known_as = f" Also known as {_some(aliases)}." if aliases else ""
    return f"{code(row.name)}, {row.advisory.severity}. {branches}{shipped}{known_as}"


def place(dependency: str, branch: str) -> str:
    return f"{dependency} on {branch}"


def exposed(rows: Sequence[Row]) -> list[Finding]:
    """Makes one finding for each dependency and branch, which names its worst advisories."""
    by_place: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        for branch in row.affected:
            by_place.setdefault((row.name, branch), []).append(row)
    return [
        Finding(
            place(dependency, branch),
            "fail",
            f"**Exposed** at {codes(dict.fromkeys(old for row in own for old in row.affected[branch]))} to "
            + _some([f"{short_name(row.advisory)} ({row.advisory.severity.level})" for row in own]),
        )
        for (dependency, branch), own in by_place.items()
    ]


def only_newest(most: int) -> str:
    return f'"Shipped in" covers the newest {most} releases.'


def ignored(entries: Mapping[Advisory, IgnoredAdvisory]) -> str | None:
    lines = [
        f"{name(advisory)}{f', until {entry.until}' if entry.until else ''}: {plain(entry.reason)}"
        for advisory, entry in entries.items()
    ]
    return paragraphs("Ignored, by `advisories.ignore`:", bullets(lines, 50)) if lines else None


def unchecked(reasons: Mapping[str, str]) -> str | None:
    by_reason: dict[str, list[str]] = {}
    for dependency, reason in sorted(reasons.items()):
        by_reason.setdefault(reason, []).append(code(dependency))
    lines = [f"{_some(names, _MOST_UNCHECKED)}: {reason}" for reason, names in by_reason.items()]
    return paragraphs("Not checked:", bullets(lines, 30)) if lines else None


def skipped(patterns: Sequence[str]) -> str | None:
    named = _some([code(each) for each in dict.fromkeys(patterns)], _MOST_UNCHECKED) if patterns else None
    return named and f"I did not check what `ignore` leaves out: {named}."


def guessed_branches(hint: str) -> str:
    return f"No branch fits `release.branch`, and I propose a release's fix only on one that does.{hint}"


def how_to_fix(prefix: str) -> str:
    return f"{code(f'{prefix} audit --fix')} proposes the smallest fix for each dependency and branch."


def not_audited(cause: str) -> str:
    return f"I could not look for advisories. {cause}"


def affects_nothing(typed: str) -> str:
    return f"{code(typed)} affects nothing that I could check on a supported branch."


def unknown_advisory(typed: str, known: Collection[str]) -> str:
    hint = suggestion(typed, known) or " `audit` lists those that affect this repository."
    return f"I know of no advisory {code(typed)}.{hint}"


def nothing_to_fix(branches: Sequence[str]) -> str:
    return f"I found nothing to fix on {codes(branches, 'or')}."


def about(dependency: str, branch: str, text: str) -> str:
    return paragraphs(f"### {code(dependency)} on {code(branch)}", text)


def obstacles(every: Sequence[Obstacle]) -> str:
    lines = (f"**Not fixed:** {_some(list(map(name, each.advisories)))}. {each.reason}" for each in every)
    return paragraphs(*dict.fromkeys(lines))


def no_fix() -> str:
    return "There is no fix in any release yet."


def not_looked_up(versions: Sequence[str], cause: str) -> str:
    return f"I cannot tell whether {_some([code(each) for each in versions])} would fix it. {cause}"


def not_offered(version: str) -> str:
    return f"The advisory names {quoted(version, 60)} as its fix, but I found no such release to move to."


def detached(path: str) -> str:
    return f"{code(path)} has it from git. Move it to a fixed commit where it is required, and lock again."


def blocked(version: str, reason: str | None) -> str:
    why = (reason or "affected by another of these advisories").rstrip(".")
    return f"The first fix is in {code(version)}, which is {why}."


def lacking(title: str, fault: str) -> str:
    return f"held back by {code(title)}: {fault}"


def frozen(title: str, reason: str) -> str:
    return f"{code(title)} is frozen: {plain(reason).rstrip('.')}."


def lock_not_followed(path: str) -> str:
    return (
        f"Only {code(path)} holds it. I change a lock only with `discover: true`, from an `https` source, "
        "and if no pin is declared in it."
    )


def already_open(pull: PullRequest) -> str:
    return f"{reference(pull)} has the fix already."


def left_open(pull: PullRequest, targets: Sequence[Value], *, is_persons: bool) -> str:
    why = "someone asked for {} there" if is_persons else "its security fix goes further, to {}"
    return f"I left {reference(pull)} as it is, since {why.format(codes(distinct(targets)))}."


def siblings(dependency: str, pulls: Mapping[int, str]) -> str:
    lines = (f"#{number} on {code(base)}" for number, base in pulls.items())
    return paragraphs(f"The security fix of {code(dependency)} is on other branches too:", bullets(lines))
