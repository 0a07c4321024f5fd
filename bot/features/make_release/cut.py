"""Cuts a release: its branch, milestone and tracker, and the PRs that set the versions."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from bot.context import Context, HostedContext
from bot.core import labels, markers
from bot.core.branch_names import BranchKind, branch_name
from bot.core.errors import Invalid, Refused
from bot.core.frozen import frozen
from bot.core.markdown import code, paragraphs, suggestion
from bot.core.model import Change, Outcome, Status, combined
from bot.core.regexes import lazy_regex
from bot.features.make_release.edits import version_places, with_edits, with_frozen_branches, with_version
from bot.features.make_release.messages import cut as say
from bot.features.make_release.plan import ReleasePlan, commit_named, current_tip, version_named
from bot.features.release.tracking import find_milestone, find_tracker
from bot.history.landed import release_branches
from bot.pulls import propose
from bot.pulls.messages import companions as companion_messages

_VERSION = lazy_regex(r"(\d+)\.(\d+)(?:\.\d+)?(.*)")


@frozen
class _Pull:
    """One of the cut's PRs. `parent` is the tip of `base`, which may not exist yet."""

    topic: str
    base: str
    parent: str
    tree: str
    title: str
    body: str


@frozen
class _Cut:
    plan: ReleasePlan
    commit: str
    is_new: bool
    pulls: list[_Pull]
    warnings: list[str]


def cut_with_companions(
    ctx: Context, plan: ReleasePlan, start: str | None, versions: Sequence[str] | None
) -> Outcome:
    """Cuts a release here and, unless `versions` is None, in the companions.

    All are prepared before any is cut, so that a refusal anywhere cuts none.
    """
    own = _prepare(ctx, plan, start)
    wanted = {} if versions is None else _companion_versions(ctx, versions, str(plan.version))
    if not isinstance(ctx, HostedContext):
        return _cut(ctx, replace(own, warnings=[*own.warnings, say.not_on_a_clone(list(wanted))]))
    with ExitStack() as stack:
        theirs = {}
        for repo, version in wanted.items():
            other = stack.enter_context(ctx.elsewhere(repo))
            try:
                other.require("release")
                their_plan = ReleasePlan(other, version_named(version, may_be_series=True))
                theirs[other] = _prepare(other, their_plan, None)
            except (Refused, Invalid) as error:
                raise type(error)(companion_messages.blocked_by(repo, str(error))) from None
        outcomes = [_cut(ctx, own)]
        for other, cut in theirs.items():
            outcome = _cut(other, cut)
            outcomes.append(
                replace(outcome, message=companion_messages.in_repository(other.name, outcome.message))
            )
        return combined(outcomes)


def _companion_versions(ctx: Context, typed: Sequence[str], usual: str) -> dict[str, str]:
    versions = {repo.lower(): usual for repo in ctx.config.release.companions}
    for repo, _, version in (each.partition("=") for each in typed):
        if repo.lower() not in versions:
            raise Invalid(f"{code(repo)} is not in `release.companions`.{suggestion(repo, versions)}")
        versions[repo.lower()] = version or usual
    versions.pop(ctx.name.lower(), None)
    if ctx.request.origin == "terminal" and not (ctx.hosted and ctx.operator.repositories):
        return versions
    for repo in versions:
        if not ctx.operator.repository(repo):
            raise Invalid(f"The companion {code(repo)} is not among the operator's `repositories`.")
    return {str(ctx.operator.repository(repo)): version for repo, version in versions.items()}


def _prepare(ctx: Context, plan: ReleasePlan, start: str | None) -> _Cut:
    plan.require_unreleased()
    version, existing = plan.version, ctx.git.branch(plan.branch)
    wanted = commit_named(ctx, start) if start else None
    if existing and wanted and existing != wanted:
        raise Refused(say.exists_elsewhere(plan.branch, existing, str(start)))
    commit = existing or wanted or _usual_start(ctx, plan)
    names = {"version": str(version), "major": str(version.major), "minor": str(version.minor)}
    tree, warnings = with_edits(ctx, ctx.git.commit(commit).tree, names | {"branch": plan.branch})
    tree, unfrozen = with_frozen_branches(ctx, tree)
    tree = with_version(ctx, tree, str(version))
    pulls = [_Pull(str(version), plan.branch, commit, tree, *say.release_only(version, plan.branch))]
    default = ctx.tip(ctx.default_branch)
    if version.patch == 0 and (following := _next_version(ctx, plan, default)):
        tree = with_version(ctx, default, following)
        pulls.append(
            _Pull("next", ctx.default_branch, default, tree, *say.next_version(following, plan.branch))
        )
    pulls = [pull for pull in pulls if pull.tree != ctx.git.commit(pull.parent).tree]
    return _Cut(plan, commit, existing is None, pulls, warnings + unfrozen)


def _usual_start(ctx: Context, plan: ReleasePlan) -> str:
    """A patch starts at the release before it, and a new series at the stable or the default branch."""
    version = plan.version
    if version.patch:
        if plan.previous and plan.previous.series == version.series:
            return plan.released[plan.previous]
        raise Refused(say.nothing_to_patch(version))
    series = [
        *map(ctx.config.release.series_of, release_branches(ctx)),
        *(each.series for each in plan.released),
    ]
    if (newest := max(filter(None, series), default=version.series)) > version.series:
        raise Refused(say.is_behind(version, newest))
    return current_tip(ctx, ctx.config.stable_branch or ctx.default_branch)


def _next_version(ctx: Context, plan: ReleasePlan, default: str) -> str | None:
    """The default branch's next version. Unless configured, it follows the present one's form."""
    template, places = ctx.config.release.next_version, version_places(ctx, default)
    present = _VERSION.fullmatch(places[0].versions[0]) if places else None
    if present is None or template == "none":
        return None
    series, (major, minor) = (int(present[1]), int(present[2])), plan.version.series
    if template and series <= (major, minor):
        return template.format(major=major, minor=minor + 1)
    return f"{major}.{minor + 1}.0{present[3]}" if series == (major, minor) else None


def _cut(ctx: Context, cut: _Cut) -> Outcome:
    plan, written = cut.plan, ctx.writes.count
    if cut.is_new and not ctx.dry_run:
        with ctx.again_if_moved():
            ctx.git.move(f"refs/heads/{plan.branch}", cut.commit, expected=None)
    lines = [say.branch(plan.branch, cut.commit, is_planned=cut.is_new and ctx.dry_run)]
    is_news = cut.is_new
    if isinstance(ctx, HostedContext):
        line, is_opened = _open_tracking(ctx, plan)
        lines.append(line)
        is_news |= is_opened
    status = Status.UNCHANGED
    if is_news or ctx.writes.count > written:
        status = Status.PLANNED if ctx.dry_run else Status.DONE
    pulls = [_propose(ctx, plan, pull) for pull in cut.pulls]
    closing = paragraphs(*cut.warnings, say.what_next(ctx.command_prefix, plan.version, plan.branch))
    return combined([Outcome(status, " ".join(lines)), *pulls, Outcome(Status.UNCHANGED, closing)])


def _open_tracking(ctx: HostedContext, plan: ReleasePlan) -> tuple[str, bool]:
    """Opens the milestone and the tracker. Returns what to say, and whether either is this request's."""
    config, version = ctx.config.release.tracker, plan.version
    milestone, tracker = find_milestone(ctx, version), find_tracker(ctx, version)
    if ctx.dry_run:
        return say.tracking_planned(version, milestone, tracker), not (milestone and tracker)
    milestone = milestone or ctx.forge.create_milestone(str(version))
    mark = markers.tag("cut", ctx.request.id)
    tracker = tracker or ctx.forge.create_issue(
        f"[v{version}] {config.title}",
        paragraphs(say.tracker(ctx.config.address, version, plan.branch), mark),
    )
    if ctx.is_bot(tracker.author) and labels.lacking([config.label], tracker.labels):
        ctx.forge.add_labels(tracker.number, [config.label])
    return say.tracking(milestone, tracker), mark in tracker.body


def _propose(ctx: Context, plan: ReleasePlan, pull: _Pull) -> Outcome:
    message = ctx.config.commit.message(paragraphs(pull.title, pull.body), ctx.author)
    commit = ctx.git.write_commit(pull.tree, [pull.parent], message, ctx.committer, ctx.author)
    branch = branch_name(BranchKind.RELEASE, pull.topic, pull.base, ctx.default_branch)
    if ctx.git.branch(pull.base) is None:  # a dry run has not created it
        change = Change(branch, pull.base, commit, ctx.config.commit.titled(pull.title), pull.body)
        paths = [each.path for each in ctx.git.changes(pull.parent, commit)]
        return Outcome(Status.PLANNED, say.pull_planned(change, paths), (change,))
    proposal = propose.Proposal(commit, pull.title, lambda: pull.body)
    if pull.base == plan.branch:
        proposal = replace(
            proposal,
            labels=ctx.config.release.labels,
            milestone=str(plan.version),
            facts={"claim": {"category": "release", "fixes": None}},
        )
    return propose.propose(ctx, propose.read_bot_branch(ctx, branch, pull.base), proposal)
