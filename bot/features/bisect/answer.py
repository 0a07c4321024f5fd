"""Turns a finished search into its answer."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.markdown import paragraphs
from bot.core.model import Outcome, Status
from bot.dependencies.messages.bump import command
from bot.features.bisect.messages import answer as say
from bot.features.bisect.rules.search import Point, Position, Result, Span
from bot.features.bisect.subject import Subject
from bot.sources.base import Release


def answer(
    subject: Subject, spans: Sequence[Span], results: Sequence[Result], found: Position, test: Sequence[str]
) -> Outcome:
    """`test` is the options that repeat the test, for the command that goes on within a release."""
    if found.wrong_end:
        return Outcome(Status.REFUSED, say.wrong_end(spans, found.wrong_end))
    span, culprit = spans[found.suspects[0].span], found.culprit
    good = last_good(spans, found)
    failure = next(
        each for each in reversed(results) if each.point == found.suspects[-1] and each.verdict == "bad"
    )
    facts: dict[str, object] = {
        "first_bad": culprit and culprit.at,
        "last_good": good,
        "steps": sum(result.was_run for result in results),
    }
    if culprit is None:
        facts["suspects"] = [point.at for point in found.suspects]
    text = paragraphs(
        say.culprit(span, good, _described(subject, span, culprit.at))
        if culprit
        else say.hidden(spans, found),
        failure.note,
        say.next_steps(_commands(subject, span, good, culprit, test)),
    )
    return Outcome(Status.DONE, text, extra={"bisect": facts})


def last_good(spans: Sequence[Span], found: Position) -> str:
    """The last good version or commit of the dependency that is suspected first."""
    index = found.suspects[0].span
    return found.good.at if found.good.span == index else spans[index].good


def _described(subject: Subject, span: Span, at: str) -> say.Culprit:
    if subject.pinned(span.name).opaque:
        return say.Culprit(at, None)
    source, value = subject.source(span.name), subject.value(span, at)
    release = Release("", sha=at) if span.by_commit else source.find(at)
    culprit = say.Culprit(at, source.link(release) if release else None)
    if not span.by_commit:
        return culprit
    _, repository = subject.upstream(span)
    commit = repository.commit(at)
    changes = repository.changes(commit.parents[0] if commit.parents else repository.empty_tree(), at)
    return replace(
        culprit,
        subject=commit.subject,
        author=commit.author.name,
        files=[change.path for change in changes],
        release=None if value.past_tag else value.version,
        is_in_good=repository.is_ancestor(at, span.good),
    )


def _commands(
    subject: Subject, span: Span, good: str, culprit: Point | None, test: Sequence[str]
) -> dict[str, str]:
    ctx, name = subject.ctx, span.name
    prefix, commands = ctx.command_prefix, {}
    if culprit:
        commands["To keep it out"] = command(prefix, "hold", name, culprit.at, "-m", "found by bisect")
        if span.by_commit and (release := subject.first_release_with(span, culprit.at)):
            commands["To keep out the first release that has it"] = command(
                prefix, "hold", name, release, "-m", "found by bisect"
            )
    pinned, target = subject.pinned(name), subject.value(span, good)
    held = [value for variant in span.variants for value in pinned.values(variant, ask_upstream=False)]
    if not all(value.is_same_as(target) for value in held):
        some = [] if set(span.variants) == set(pinned.unfrozen) else span.variants
        words = [*(["--ref"] if span.by_commit else []), good, *(w for v in some for w in ("--variant", v))]
        words += ["--base", subject.branch] if subject.branch != ctx.current_branch else []
        commands["To pin the last good one"] = command(prefix, "bump", name, *words)
    if culprit and subject.within(span, good, culprit.at):
        ends = ("--good", good, "--bad", culprit.at)
        commands["To find the commit within it"] = command(prefix, "bisect", name, "--commits", *ends, *test)
    return commands
