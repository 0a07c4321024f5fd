"""Words where a search stands and how it ended. Upstream's text stays inert, so nobody there is notified."""

from collections.abc import Mapping, Sequence

from bot.core.frozen import frozen
from bot.core.markdown import block, bullets, clip, code, codes, count, link, paragraphs, plain
from bot.features.bisect.rules.search import Point, Position, Result, Span

_MOST_LISTED = 30


@frozen
class Culprit:
    """The first bad release or commit. Only a commit has more than a link."""

    at: str
    url: str | None
    subject: str = ""
    author: str = ""
    files: Sequence[str] = ()
    release: str | None = None  # that is tagged on it
    is_in_good: bool = False


def short(span: Span, at: str) -> str:
    return at[:12] if span.by_commit else at


def named(spans: Sequence[Span], point: Point) -> str:
    span = spans[point.span]
    return f"{span.name} {short(span, point.at)}"


def scope(spans: Sequence[Span]) -> str:
    """Says what is searched, as in "the releases of `nccl` from `2.14.3` to `2.17.1`"."""
    if len(spans) > 1:
        return f"the bumps of {codes(dict.fromkeys(span.name for span in spans))}"
    (span,) = spans
    good, bad = (code(short(span, at)) for at in (span.good, span.bad))
    return f"the {'commits' if span.by_commit else 'releases'} of {code(span.name)} from {good} to {bad}"


def planned(spans: Sequence[Span], found: Position) -> str:
    return f"I would search {scope(spans)}: {count(len(found.suspects), 'suspect')}, in {runs(found)}."


def runs(found: Position) -> str:
    return f"about {count(found.runs_left, 'step')}"


def testing(spans: Sequence[Span], found: Position) -> str:
    suspects = count(len(found.suspects), "suspect")
    return f"Testing {named(spans, found.probes[0])}: {suspects}, {runs(found)} left"


def remaining(spans: Sequence[Span], found: Position) -> str:
    good, bad = (code(named(spans, point)) for point in (found.good, found.suspects[-1]))
    return f"{count(len(found.suspects), 'suspect')} after {good}, up to {bad}"


def wrong_end(spans: Sequence[Span], result: Result) -> str:
    is_good_end = result.point == Point(0, spans[0].good)
    did = {"good": "passes", "bad": "fails", "skip": "cannot be tested"}[result.verdict]
    advice = {
        "good": "The test does not show the failure, or the failure is flaky.",
        "bad": "The cause is older, or lies elsewhere.",
        "skip": "Both ends need a result.",
    }[result.verdict]
    end = f"The {'good' if is_good_end else 'bad'} end, {code(named(spans, result.point))}"
    return paragraphs(f"{end}, {did}, so I accuse nothing. {advice}", result.note)


def culprit(span: Span, good: str, found: Culprit) -> str:
    kind, shown = "commit" if span.by_commit else "release", link(code(short(span, found.at)), found.url)
    tagged = f", which is release {code(found.release)}" if found.release else ""
    last = f"The last good one is {code(short(span, good))}."
    return paragraphs(
        f"The first bad {kind} of {code(span.name)} is {shown}{tagged}. {last}",
        found.author and f'It is "{plain(clip(found.subject, 200))}", by {plain(clip(found.author, 100))}.',
        "The good end holds this commit too, so it has a fix that the bad end lacks."
        if found.is_in_good
        else None,
        f"The commit changes {count(len(found.files), 'file')}:" if found.files else None,
        bullets((code(clip(path, 200)) for path in found.files), _MOST_LISTED),
    )


def hidden(spans: Sequence[Span], found: Position) -> str:
    return paragraphs(
        f"Skipped probes hide the culprit. It is one of {remaining(spans, found)}.",
        bullets((code(named(spans, point)) for point in found.suspects), _MOST_LISTED),
    )


def next_steps(commands: Mapping[str, str]) -> str:
    return paragraphs(*(f"{purpose}:\n\n{block(command)}" for purpose, command in commands.items()))
