"""Tags a candidate or a release, behind the checklist, and publishes the release."""

from collections.abc import Iterator

from bot.context import Context, HostedContext
from bot.core.errors import Refused, Rejected
from bot.core.frozen import frozen
from bot.core.markdown import defuse, one_line, paragraphs
from bot.core.model import Finding, Outcome, Status
from bot.features.make_release.checklist import blocking, checklist
from bot.features.make_release.messages import checklist as say
from bot.features.make_release.notes import write_notes
from bot.features.make_release.plan import ReleasePlan
from bot.features.release.tracking import find_milestone, find_tracker
from bot.forge.records import Release
from bot.git import tags
from bot.pulls.messages import actions
from bot.pulls.sticky import Sticky

_REQUEST = "Relbot-Request: "


@frozen
class _Verdict:
    """The checklist for one tag."""

    tag: str
    commit: str
    findings: tuple[Finding, ...]
    failing: list[str]  # the rules in the way
    by: str
    override: str | None  # its reason, only if it was needed

    @property
    def evidence(self) -> str:
        override = say.overridden(self.by, self.failing, self.override) if self.override else None
        return paragraphs(say.findings_table(self.findings), override)

    def outcome(self, status: Status, *opening: str | None) -> Outcome:
        return Outcome(status, paragraphs(*opening, self.evidence), findings=self.findings)


def tag_candidate(ctx: Context, plan: ReleasePlan, override: str | None) -> Outcome:
    plan.require_unreleased()
    tip, last = plan.tip(), plan.last_candidate
    existing = last.tag if last and last.commit == tip else None
    if existing and not _is_by_this_request(ctx, existing):
        return Outcome(Status.UNCHANGED, say.is_candidate(existing, plan.branch))
    tag = existing or plan.candidate_tag(last.number + 1 if last else 1)
    verdict = _judge(ctx, plan, tag, tip, override)
    if verdict.failing and not override and not existing:
        return _refusal(ctx, verdict)
    tagged = say.tagged(tag, tip, plan.branch, is_planned=ctx.dry_run)
    if ctx.dry_run:
        return verdict.outcome(Status.PLANNED, tagged)
    if not existing:
        _create_tag(ctx, verdict)
    if isinstance(ctx, HostedContext) and (tracker := find_tracker(ctx, plan.version)):
        Sticky(ctx, tracker.number, f"tagged-{tag}").show(paragraphs(tagged, verdict.evidence))
    return verdict.outcome(Status.DONE, tagged, _caveat(ctx, tag))


def publish(ctx: Context, plan: ReleasePlan, override: str | None) -> Outcome:
    """Publishes a release, or finishes one that an earlier try left half done."""
    existing = plan.released.get(plan.version)
    release = ctx.forge.release(plan.tag) if isinstance(ctx, HostedContext) else None
    is_out = bool(existing) and (not ctx.hosted or bool(release and not release.is_draft))
    is_resumed = bool(existing) and _is_by_this_request(ctx, plan.tag)
    if is_out and not is_resumed and not _is_unfinished(ctx, plan):
        return Outcome(Status.UNCHANGED, say.released_already(plan.tag, release.url if release else None))
    commit = existing if existing and is_out else _commit_to_release(ctx, plan, existing)
    verdict = _judge(ctx, plan, plan.tag, commit, override)
    if verdict.failing and not (override or is_out or is_resumed):
        return _refusal(ctx, verdict)
    tagged = say.tagged(plan.tag, commit, plan.branch, is_planned=ctx.dry_run and not existing)
    status = Status.PLANNED if ctx.dry_run else Status.DONE
    if isinstance(ctx, HostedContext):
        return verdict.outcome(status, tagged, *_publish_on_github(ctx, plan, verdict, release, tagged))
    if ctx.dry_run:
        return verdict.outcome(status, tagged)
    _create_tag(ctx, verdict)
    return verdict.outcome(status, tagged, _caveat(ctx, plan.tag))


def _commit_to_release(ctx: Context, plan: ReleasePlan, existing: str | None) -> str:
    last = plan.last_candidate if ctx.config.release.needs_candidate else None
    if existing:
        if last and last.commit != existing:
            raise Refused(say.tag_elsewhere(plan.tag, existing, last.tag))
        return existing
    plan.require_unreleased()
    tip = plan.tip()
    if last is None and ctx.config.release.needs_candidate:
        raise Refused(say.no_candidate(ctx.command_prefix, plan.version))
    if last and last.commit != tip:
        raise Refused(say.moved_past(ctx.command_prefix, plan.version, plan.branch, last.tag))
    return tip


def _publish_on_github(
    ctx: HostedContext, plan: ReleasePlan, verdict: _Verdict, release: Release | None, tagged: str
) -> Iterator[str | None]:
    """Makes each write that is still missing, and yields the reply's paragraphs.

    The milestone and the tracker close last, so that while either is open the release is unfinished.
    """
    notes = write_notes(ctx, plan, verdict.commit)
    milestone, tracker = find_milestone(ctx, plan.version), find_tracker(ctx, plan.version)
    if ctx.dry_run:
        yield say.published(plan.tag, None, plan.is_latest, milestone, tracker, len(notes.picked))
        return
    if plan.version not in plan.released:  # GitHub itself would tag the default branch
        _create_tag(ctx, verdict)
    if release is None or release.is_draft:
        text = paragraphs(release.notes.strip() if release else None, notes.text)
        release = ctx.forge.publish_release(plan.tag, text, is_latest=plan.is_latest, draft=release)
    published = say.published(plan.tag, release.url, plan.is_latest, milestone, tracker, len(notes.picked))
    yield published
    for number in notes.picked:
        try:
            Sticky(ctx, number, f"released-{plan.tag}").show(say.shipped(plan.tag, release.url))
        except Rejected as refusal:  # as on a locked conversation
            yield say.not_told(number, str(refusal))
    if tracker and (record := Sticky(ctx, tracker.number, f"tagged-{plan.tag}")).comment is None:
        record.show(paragraphs(tagged, published, verdict.evidence))
    if milestone and milestone.open:
        ctx.forge.close_milestone(milestone)
    if tracker and tracker.open:
        ctx.forge.close_issue(tracker.number)
    yield _caveat(ctx, plan.tag)


def _is_unfinished(ctx: Context, plan: ReleasePlan) -> bool:
    """Whether relbot tagged this release, and its milestone or tracker is still open."""
    if not isinstance(ctx, HostedContext) or _REQUEST not in tags.message(ctx.git, plan.tag):
        return False
    return any(
        each and each.open for each in (find_milestone(ctx, plan.version), find_tracker(ctx, plan.version))
    )


def _judge(ctx: Context, plan: ReleasePlan, tag: str, commit: str, override: str | None) -> _Verdict:
    findings = checklist(ctx, plan, commit)
    failing = list(dict.fromkeys(each.rule for each in blocking(ctx, findings)))
    by = ctx.request.actor or ctx.author.name
    return _Verdict(tag, commit, findings, failing, by, override if failing else None)


def _refusal(ctx: Context, verdict: _Verdict) -> Outcome:
    message = say.not_ready(verdict.tag, verdict.findings, ctx.config.role_for("override"))
    return Outcome(Status.REFUSED, message, findings=verdict.findings)


def _create_tag(ctx: Context, verdict: _Verdict) -> None:
    """Creates an annotated tag, whose message is the lasting record of who asked and of an override."""
    trailers = [f"Requested-by: {verdict.by}", _REQUEST + ctx.request.id]
    if verdict.override:
        trailers.append(
            f"Relbot-Override: {', '.join(verdict.failing)}: {defuse(one_line(verdict.override))}"
        )
    message = paragraphs(verdict.tag, "\n".join(trailers))
    with ctx.again_if_moved():
        tags.create(ctx.git, verdict.tag, verdict.commit, message, ctx.author, ctx.now())


def _is_by_this_request(ctx: Context, tag: str) -> bool:
    """Whether this very job made the tag, then died before it could finish."""
    return _REQUEST + ctx.request.id in tags.message(ctx.git, tag).splitlines()


def _caveat(ctx: Context, tag: str) -> str | None:
    if not ctx.hosted:
        return say.only_local(tag)
    return actions.starts_no_ci() if ctx.is_bot(actions.DEFAULT_LOGIN) else None
