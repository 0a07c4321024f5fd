"""Words a bisection in CI: its comment, its PR and its endings."""

from collections.abc import Sequence

from bot.core.markdown import clip, code, codes, count, defuse, details, link, one_line, paragraphs, table
from bot.features.bisect.messages.answer import named, scope
from bot.features.bisect.rules.state import Bisection, Probe

_MARKS = {"good": "✅ good", "bad": "❌ bad", "skip": "⏭️ skipped"}
_MOST_ROWS, _LONGEST_NOTE = 30, 300

CLOSED = "Its PR was closed."
PUSHED_TO = "Someone else changed its branch."
NOT_RUNNING = "No bisection is running here."
NO_CHECKS = "I see no new failure to look for. Name the job that fails with `--check`."


def comment(state: Bisection, prefix: str) -> str:
    rows = [[code(named(state.spans, each.point)), _MARKS[each.verdict], each.note] for each in state.results]
    rows += [[code(named(state.spans, probe.point)), "⏳ running", ""] for probe in state.probes]
    probes = table(["Probe", "Result", "Why"], rows[-_MOST_ROWS:]) if rows else None
    broken = state.broken and f"I left out what does not pass at the good end: {codes(state.broken)}."
    if state.ending:
        folded = probes and details(count(state.runs, "CI run"), probes)
        return paragraphs(state.ending.text, broken or None, folded)
    where = f", on #{state.pull}" if state.pull else ""
    return paragraphs(
        f"I am bisecting {scope(state.spans)} with {codes(state.checks)}{where}.",
        state.standing,
        probes,
        broken or None,
        f"It has used {state.runs} of {state.max_runs} CI runs, and has until "
        f"{state.deadline:%Y-%m-%d %H:%M} UTC. To stop it: {code(f'{prefix} bisect --cancel')}",
    )


def started(url: str | None, notes: Sequence[str]) -> str:
    return paragraphs(f"I started a bisection. See {link('how it stands', url)}.", *notes)


def running(state: Bisection, prefix: str) -> str:
    return f"I am bisecting {scope(state.spans)} already. To stop that: {code(f'{prefix} bisect --cancel')}"


def unseen(check: str, hint: str) -> str:
    return f"I have seen no job named {code(check)} here. If it does not run, the bisection stops.{hint}"


def ended(state: Bisection, url: str | None) -> str:
    assert state.ending
    headline = state.ending.text.partition("\n")[0]
    return f"{headline}\n\n{link('The details are above.', url)}"


def stopped(state: Bisection, why: str) -> str:
    return paragraphs(f"I stopped bisecting {scope(state.spans)}. {why}", state.standing)


def cancelled(by: str | None) -> str:
    return f"{code(by)} cancelled it."


def overdue() -> str:
    return "Its time ran out (`bisect.timeout_hours`)."


def over_budget(state: Bisection) -> str:
    return f"It has used its {count(state.max_runs, 'CI run')} (`bisect.max_runs`)."


def note(text: str) -> str:
    """Shortens a refusal for the table, in which every probe's note is stored too."""
    cause = one_line(" ".join(text.split("\n\n")[:2]).replace(" - ", " "))
    return cause if len(cause) <= _LONGEST_NOTE and "```" not in cause else code(clip(cause, _LONGEST_NOTE))


def pull_title(number: int) -> str:
    return f"Bisect #{number} (do not merge)"


def pull_body(state: Bisection, number: int) -> str:
    return (
        f"This PR only runs CI on the probes with which I bisect {scope(state.spans)}. "
        f"It is never merged, and I close it when I am done. The progress is on #{number}."
    )


def commit_message(state: Bisection, probe: Probe) -> str:
    return f"Probe {defuse(named(state.spans, probe.point))}\n\n{trailer(state, probe)}\n"


def trailer(state: Bisection, probe: Probe) -> str:
    return f"Relbot-Probe: {probe.number} of {state.id}"


def moved(name: str, good: str) -> str:
    return f"I moved this PR to {code(name)} {code(good)}, the last good one."


def stays(why: str) -> str:
    return f"I left this PR as it is. {why}"


def moved_because(name: str) -> str:
    return f"A later version of {code(name)} fails CI. Bisecting found this one to be the last that passes."
