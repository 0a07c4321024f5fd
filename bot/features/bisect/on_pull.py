"""Starts a bisection from a PR, which supplies the dependencies, their ends and the checks."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from bot.context import HostedContext
from bot.core.branch_names import BranchKind, kind_of
from bot.core.errors import Invalid, Refused
from bot.core.frozen import frozen
from bot.core.markdown import code, codes, suggestion
from bot.core.model import Outcome, Status
from bot.dependencies.pin_changes import pin_changes
from bot.dependencies.rules.moves import moves_in
from bot.dependencies.searched import name_for, recall_change
from bot.features.bisect.in_service import Bisector, look_later
from bot.features.bisect.messages import progress as say
from bot.features.bisect.messages.answer import planned
from bot.features.bisect.probe_checks import jobs_on
from bot.features.bisect.probe_pull import bisected_pull
from bot.features.bisect.rules.checks import labels_for, named
from bot.features.bisect.rules.search import Span, position
from bot.features.bisect.rules.state import Bisection
from bot.features.bisect.subject import Subject
from bot.features.ci.rules.attempts import CiJob, truly_failed
from bot.features.ci.rules.triage import FailureClass
from bot.features.ci.triage import earlier_triage, triage
from bot.forge.records import PullRequest
from bot.history.landed import ChangeRef, Landing, find_landing
from bot.pulls.own_pulls import is_untouched, own_commits
from bot.pulls.provenance import is_own, provenance
from bot.pulls.pull_heads import fetch_head
from bot.versions.values import Value

_MOST_CHECKS = 20
_MOST_SPANS = 40


@frozen
class BisectRequest:
    """What a person said. The PR supplies the rest."""

    name: str | None = None
    good: str | None = None
    bad: str | None = None
    commits: bool = False
    checks: tuple[str, ...] = ()


def start(ctx: HostedContext, pull: PullRequest, request: BisectRequest) -> Outcome:
    if ctx.queue is None:
        raise Refused("Bisecting in CI has to wait, and only the relbot service can wait.")
    if number := _probes_for(ctx, pull):
        raise Invalid(f"This PR only holds the probes for #{number}. Ask there.")
    bisector = Bisector(ctx, pull.number)
    if ended := bisector.repeated_ending():
        return ended
    running = bisector.state if bisector.state and not bisector.state.ending else None
    if running and running.id != ctx.request.id:
        return Outcome(Status.UNCHANGED, say.running(running, ctx.command_prefix))
    subject = Subject(ctx, pull.base, ctx.tip(pull.base))
    state, notes = _planned(ctx, pull, subject, request)
    if state.labels:
        ctx.require("label-ciflow")
    if ctx.dry_run:
        return Outcome(Status.PLANNED, planned(state.spans, position(state.spans, subject.listed, ())))
    outcome = bisector.look() if running else bisector.start(state)
    is_waiting = outcome.status is Status.WAITING
    return replace(outcome, message=say.started(bisector.url, notes)) if is_waiting else outcome


def cancel(ctx: HostedContext, pull: PullRequest) -> Outcome:
    if (number := _probes_for(ctx, pull)) is None:
        return Bisector(ctx, pull.number).cancel()
    if pull.open:
        ctx.forge.close_pull(pull.number)
    look_later(ctx, number, ctx.request.id)
    return Outcome(Status.DONE, f"I closed this PR, which stops the bisection of #{number}.")


def start_unasked(ctx: HostedContext, number: int) -> Outcome | None:
    """Bisects a scheduled PR that has a new failure, once for the versions that it proposes."""
    if not any(each.bisect for each in (*ctx.config.declared.values(), *ctx.config.defaults)):
        return None
    pull = ctx.pull(number)
    if not (ctx.queue and _is_opted_in(ctx, pull) and _new_failures(ctx, pull)):
        return None
    bisector = Bisector(ctx, number)
    if bisector.state and not bisector.state.ending:
        return bisector.look() if bisector.state.id == ctx.request.id else None
    state, _ = _planned(ctx, pull, Subject(ctx, pull.base, ctx.tip(pull.base)), BisectRequest())
    if bisector.state and bisector.state.spans == state.spans:
        return bisector.repeated_ending()
    return bisector.start(state)


def _is_opted_in(ctx: HostedContext, pull: PullRequest) -> bool:
    if not pull.open or kind_of(pull.branch) is not BranchKind.BUMP:
        return False
    record = provenance(ctx, pull)
    if record is None or record.requesters or not is_untouched(ctx, pull):
        return False
    moves = [move for commit in own_commits(ctx, pull) for move in moves_in(commit.message)]
    dependencies = (ctx.config.dependencies.get(move.name) for move in moves)
    return not any(move.chosen for move in moves) and any(each and each.bisect for each in dependencies)


def _probes_for(ctx: HostedContext, pull: PullRequest) -> int | None:
    return bisected_pull(pull.branch) if is_own(ctx, pull) else None


def _planned(
    ctx: HostedContext, pull: PullRequest, subject: Subject, request: BisectRequest
) -> tuple[Bisection, list[str]]:
    """The state to start from, and notes for the reply."""
    landing = None if pull.open else find_landing(ctx, ChangeRef(pull.number))
    spans = _spans(ctx, pull, landing, subject, request)
    seen = list((earlier_triage(ctx, pull) or triage(ctx, pull)).jobs)
    failed = () if request.checks else _new_failures(ctx, pull) or _failures_since(ctx, landing)
    checks = tuple(dict.fromkeys(request.checks or (job.title for job in failed)))[:_MOST_CHECKS]
    if not checks:
        raise Refused(say.NO_CHECKS)
    allowed, config = ctx.config.allowed_ciflow_labels, ctx.config.bisect
    labels = (label for check in checks for label in labels_for(check, seen, allowed, pull.labels))
    state = Bisection(
        id=ctx.request.id,
        by=ctx.request.actor,
        branch=subject.branch,
        base=subject.base,
        spans=spans,
        checks=checks,
        labels=tuple(dict.fromkeys(labels)),
        deadline=ctx.now() + timedelta(hours=config.timeout_hours),
        max_runs=config.max_runs,
        width=config.probes,
    )
    if any(not named(seen, check) for check in request.checks):
        seen += jobs_on(ctx, landing.after if landing else subject.base)
    unseen = (check for check in request.checks if not named(seen, check))
    return state, [say.unseen(check, suggestion(check, (job.title for job in seen))) for check in unseen]


def _new_failures(ctx: HostedContext, pull: PullRequest) -> list[CiJob]:
    failures = (earlier_triage(ctx, pull) or triage(ctx, pull)).of_class(FailureClass.NEW)
    return [failure.job for failure in failures if truly_failed(failure.job.check)]


def _failures_since(ctx: HostedContext, landing: Landing | None) -> list[CiJob]:
    """The jobs that began to fail on the branch when the PR landed."""
    if landing is None:
        return []
    before = {job.identity for job in jobs_on(ctx, landing.before) if truly_failed(job.check)}
    return [
        job for job in jobs_on(ctx, landing.after) if truly_failed(job.check) and job.identity not in before
    ]


def _spans(
    ctx: HostedContext, pull: PullRequest, landing: Landing | None, subject: Subject, request: BisectRequest
) -> tuple[Span, ...]:
    """One span for each dependency that the PR moves, or several where its variants move differently."""
    moved = _moved(ctx, pull, landing)
    names = list(dict.fromkeys(name for name, _, _ in moved))
    if not names:
        raise Refused(
            "This PR moves no dependency from one version to another, so there is nothing to bisect."
        )
    if request.name and (name := name_for(ctx, request.name)) not in names:
        raise Invalid(f"This PR does not move {code(name)}. It moves {codes(names)}.")
    if len(names) > 1 and not request.name and (request.good or request.bad):
        raise Invalid(f"`--good` and `--bad` go with one dependency. Name {codes(names, 'or')}.")
    wanted: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (each, good, bad), variants in moved.items():
        if not request.name or each == name:
            wanted[each, request.good or good, request.bad or bad] += variants
    if len(wanted) > _MOST_SPANS:
        raise Refused(f"This PR has more than {_MOST_SPANS} bumps. Name the dependency to bisect.")
    return tuple(
        _span(subject, *ends, variants, commits=request.commits, is_alone=len(wanted) == 1)
        for ends, variants in wanted.items()
    )


def _span(
    subject: Subject,
    name: str,
    good: str,
    bad: str,
    variants: Sequence[str],
    *,
    commits: bool,
    is_alone: bool,
) -> Span:
    """A group's member may lack commits or a source, or go down. It is still tested at its ends."""
    if is_alone:
        return subject.span(name, good, bad, commits=commits, variants=variants)
    with suppress(Invalid, Refused):
        commits = commits and bool(subject.holding_commits(name, variants))
        return subject.span(name, good, bad, commits=commits, variants=variants)
    return Span(name, tuple(variants), good, bad, by_commit=False)


def _moved(
    ctx: HostedContext, pull: PullRequest, landing: Landing | None
) -> dict[tuple[str, str, str], list[str]]:
    """The variants that the PR moves, by their dependency, old value and new value."""
    if landing:
        before, after = landing.before, landing.after
    else:
        fetch_head(ctx, pull)
        before, after = ctx.git.merge_base(ctx.tip(pull.base), pull.head) or pull.head, pull.head
    if kind_of(pull.branch) is BranchKind.REVERT:
        before, after = after, before
    recall_change(ctx, before, after)
    moved = defaultdict(list)
    for change in pin_changes(ctx, before, after, ctx.config_at(after).dependencies):
        if change.old and change.new and not change.old[0].is_same_as(change.new[-1]):
            moved[change.name, _typed(change.old[0]), _typed(change.new[-1])].append(change.variant)
    return moved


def _typed(value: Value) -> str:
    """A value as a person would name it."""
    return str(value.sha if value.past_tag else value.version or value.tag or value.sha)
