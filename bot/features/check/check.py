"""A check of one repository: look everything up, then work through the tasks, here or as queued jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bot.context import Context
from bot.core.branch_names import BranchKind, kind_of
from bot.core.errors import Outage, RelbotError, Withheld
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.markdown import paragraphs
from bot.core.model import Change, Finding, Outcome, Status, branch_lane, combined
from bot.core.redact import redact
from bot.core.stored import stored_as
from bot.dependencies.holds import active_holds
from bot.dependencies.rules.moves import Move, moves_in
from bot.dependencies.together.solver import Solver
from bot.features.check import security
from bot.features.check.bump_pulls import Declined, branch_for, branches_by_dependency, open_changes
from bot.features.check.dashboard import publish
from bot.features.check.messages import check as say
from bot.features.check.messages.dashboard import findings
from bot.features.check.rules.dependency_status import DependencyStatus
from bot.features.check.rules.joining import joined
from bot.features.check.rules.steps import decide_by_step
from bot.features.check.rules.tasks import Task, TaskResult, with_group_members
from bot.features.check.survey import logged_fault, survey
from bot.features.check.upstream_landing import UpstreamLanding
from bot.pulls.propose import own_branches
from bot.sources.catalogue import SharedCatalogues


@dataclass
class CheckProgress:
    """All that a check knows, and has still to do. It travels in jobs: add fields with defaults only."""

    base: str
    standings: dict[str, DependencyStatus]
    tasks: list[Task]
    results: list[TaskResult] = field(default_factory=list)
    cause: UpstreamLanding | None = None
    run: str = ""  # names the look-ups that it shares with other repositories
    job: str = ""  # starts the ids of its jobs
    steps: int = 0
    opens: bool = True  # False: it only keeps current the PRs and the dashboard that there are
    exposed: list[Finding] | None = None  # to advisories; None: this check did not look
    has_fixes: bool = False  # still to propose, before the tasks

    @property
    def outlook(self) -> list[TaskResult]:
        """The results so far, and the rest as still to come."""
        return [*self.results, *(TaskResult(task, "queued") for task in self.tasks)]


@frozen
class CheckStep(TypedEvent):
    """It is the turn of a check's next task."""

    NAME = "check.step"
    OMITS_DEFAULTS = True
    progress: CheckProgress = field(metadata=stored_as("data"))


def look_up(ctx: Context, base: str, names: Sequence[str] = ()) -> CheckProgress:
    """Surveys the dependencies and decides the tasks. Writes nothing. With no names, every dependency."""
    branch_by_dependency, changes = branches_by_dependency(ctx, base), open_changes(ctx, base)
    configured = ctx.config_on(base).dependencies
    wanted = with_group_members(names, changes, branch_by_dependency) if names else list(configured)
    solver = Solver(
        ctx, base, active_holds(ctx), Declined(ctx, base, branch_by_dependency, changes).objection
    )
    standings: dict[str, DependencyStatus] = {}
    while missing := {name: configured[name] for name in wanted if name not in standings}:
        standings |= survey(ctx, base, missing, solver.objection)
        needed = [move.name for moves in _proposed(standings) for move in solver.followers(moves) or ()]
        wanted = with_group_members(needed, changes, branch_by_dependency) if names else []
    decided = decide_by_step(standings, changes, branch_by_dependency, partial(branch_for, ctx, base))
    # A terminal may have been given only a part of the configuration.
    sees_all = not names and ctx.request.origin != "terminal"
    # No format finds a dependency that a person bumped by search, so it only seems to be gone.
    searched = {change.pull.branch for change in changes if change.chosen and ctx.config.discover}
    tasks = [
        task
        for task in joined(decided, changes, solver.followers)
        if (sees_all and task.branch not in searched) or task.why != "unconfigured"
    ]
    check = CheckProgress(base, standings, [task for task in tasks if task.action != "leave"])
    check.results = [TaskResult(task, "kept") for task in tasks if task.action == "leave"]
    if ctx.config.advisories and not names:
        check.exposed = security.exposure(ctx)
        check.has_fixes = any(each.result == "fail" for each in check.exposed)
    counted = (change for change in changes if not any(move.security for move in change.moves))
    staying = sum(kind_of(change.pull.branch) is BranchKind.BUMP for change in counted)
    if staying - sum(task.action in ("close", "rebuild") for task in tasks) >= ctx.config.max_open_prs:
        _defer_new(check)
    return check


def _proposed(standings: Mapping[str, DependencyStatus]) -> list[tuple[Move, ...]]:
    return [
        moves for each in standings.values() for moves in (each.moves, *each.separate_moves.values()) if moves
    ]


def run_here(ctx: Context, check: CheckProgress) -> Outcome:
    """Carries out all of a check's tasks at once.

    For a job in the branch lane, or where there is no queue.
    """
    fixed = [_fix(ctx, check)] if check.has_fixes else []
    changes: list[Change] = []
    while check.tasks:
        changes += _step(ctx, check)
    return _with_dashboard(ctx, check, combined([_outcome(ctx, check, changes), *fixed]))


def run_soon(ctx: Context, check: CheckProgress, run: str) -> Outcome:
    """Hands the tasks to the branch lane one at a time, so that whatever else joins it waits for one at most.

    `run` is the name under which its look-ups are shared.
    """
    if ctx.queue is None or ctx.dry_run:
        stop_sharing(ctx, run)
        return run_here(ctx, check)
    check.run, check.job = run, f"check-{ctx.name.lower()}-{ctx.request.id}"
    share_look_ups(ctx, check.run, [ctx.name])
    _queue(ctx, check)
    return _outcome(ctx, check, [])


def share_look_ups(ctx: Context, run: str, repositories: Sequence[str]) -> Context:
    """Joins the look-ups that a run's repositories share.

    From here on, `ctx` asks no source that one of these repositories has asked in this run.
    """
    return ctx.with_sources(_catalogues(ctx).join(run, ctx.sources, repositories))


def stop_sharing(ctx: Context, run: str) -> None:
    _catalogues(ctx).leave(run, ctx.name)


def _catalogues(ctx: Context) -> SharedCatalogues:
    return ctx.shared(SharedCatalogues, SharedCatalogues)


def resume(ctx: Context, check: CheckProgress) -> Outcome:
    """Runs one queued step. The last one brings the dashboard up to date."""
    ctx = share_look_ups(ctx, check.run, [ctx.name])
    earlier = len(check.results)
    if check.has_fixes:
        outcome = _fix(ctx, check)
    else:
        changes = _step(ctx, check) if check.tasks else ()
        results = check.results[earlier:]
        outcome = Outcome(_status(ctx, results), say.step(results, ctx.dry_run), changes)
    if check.tasks:
        _queue(ctx, check)
        return outcome
    stop_sharing(ctx, check.run)
    return _with_dashboard(ctx, check, outcome)


def _queue(ctx: Context, check: CheckProgress) -> None:
    check.steps += 1
    ctx.later(CheckStep(check), job_id=f"{check.job}-{check.steps}", lane=branch_lane(ctx.name))


def _fix(ctx: Context, check: CheckProgress) -> Outcome:
    """Proposes the security fixes. Each takes the place of its dependency's ordinary bump."""
    outcome, check.has_fixes = security.fix(ctx), False
    fixes = {change.branch: change for change in outcome.changes}
    for task in list(check.tasks):
        if own := [fixes[each] for n in task.names if (each := branch_for(ctx, check.base, n)) in fixes]:
            check.tasks.remove(task)
            kept = replace(task, why="security", number=own[0].number or 0, url=own[0].url)
            check.results.append(
                TaskResult(kept, "kept") if len(task.names) == 1 else TaskResult(task, "overtaken")
            )
    return outcome


def _step(ctx: Context, check: CheckProgress) -> tuple[Change, ...]:
    """Carries out the check's next task. An outage of GitHub passes through where a queue will try again."""
    from bot.features.check.reconciler import PullReconciler  # a check with nothing to do needs no bumping

    task = check.tasks[0]
    try:
        # Whoever starts a check chooses nothing, so its PRs have no requester, as on the schedule.
        with ctx.derive(replace(ctx.request, actor=None)) as unasked:
            reconciler = PullReconciler(unasked, check.base, task, check.standings, check.cause)
            if reconciler.needs_room and not _has_room(ctx, check):
                _defer_new(check)
                return ()
            reconciler.carry_out()
        results, changes = reconciler.results, reconciler.changes
    except RelbotError as error:
        if isinstance(error, Outage) and ctx.queue:
            raise
        results, changes = [TaskResult(task, "broken", str(error))], ()
    except Withheld:
        raise
    except Exception:
        results, changes = [TaskResult(task, "broken", logged_fault(ctx, task.branch))], ()
    del check.tasks[0]
    check.results += [replace(result, detail=redact(result.detail)) for result in results]
    return changes


def _has_room(ctx: Context, check: CheckProgress) -> bool:
    """Whether `max_open_prs` allows another PR.

    They are counted anew each time, since other jobs open PRs between a check's own.
    """
    room = ctx.config.max_open_prs
    if ctx.dry_run:
        room += sum({"closed": 1, "opened": -1}.get(result.ending, 0) for result in check.results)
    branches = own_branches(ctx, check.base, BranchKind.BUMP)
    if len(branches) < room:
        return True
    fixes = {
        commit.sha
        for commit in (ctx.git.log("--no-walk", *branches.values()) if branches else ())
        if any(move.security for move in moves_in(commit.message))
    }
    return (
        sum(tip not in fixes and bool(ctx.forge.open_pull_from(each)) for each, tip in branches.items())
        < room
    )


def _defer_new(check: CheckProgress) -> None:
    check.results += [TaskResult(task, "full") for task in check.tasks if task.action == "open"]
    check.tasks = [task for task in check.tasks if task.action != "open"]


def _with_dashboard(ctx: Context, check: CheckProgress, outcome: Outcome) -> Outcome:
    try:
        shown = publish(ctx, check.standings, check.results, check.exposed, create=check.opens)
    except RelbotError as error:
        if isinstance(error, Outage) and ctx.queue:
            raise
        return replace(outcome, status=Status.FAILED, message=paragraphs(outcome.message, str(error)))
    if shown is None:
        return outcome
    status = Status.DONE if shown.changed and outcome.status is Status.UNCHANGED else outcome.status
    return replace(
        outcome, status=status, message=paragraphs(outcome.message, say.see_dashboard(shown.issue))
    )


def _outcome(ctx: Context, check: CheckProgress, changes: Sequence[Change]) -> Outcome:
    results = check.outlook
    unaudited = [each.reason for each in check.exposed or () if each.result == "unknown"]
    is_broken = bool(unaudited) or any(each.error for each in check.standings.values())
    status = _status(ctx, results, is_broken=is_broken)
    is_blind = (
        any(each.moves or any(each.separate_moves.values()) for each in check.standings.values())
        and ctx.git.is_shallow()
    )
    message = paragraphs(
        say.report(check.standings, results, ctx.dry_run), say.shallow() if is_blind else None, *unaudited[:1]
    )
    return Outcome(
        status,
        message,
        tuple(changes),
        findings=(*findings(check.standings, results), *(check.exposed or ())),
    )


def _status(ctx: Context, results: Sequence[TaskResult], *, is_broken: bool = False) -> Status:
    endings = {result.ending for result in results}
    if is_broken or "broken" in endings:
        return Status.FAILED
    if "queued" in endings:
        return Status.WAITING
    if endings & {"opened", "updated", "rebuilt", "closed"}:
        return Status.PLANNED if ctx.dry_run else Status.DONE
    return Status.UNCHANGED
