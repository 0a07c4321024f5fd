"""A `ciflow/X` label on PR N means the tag `ciflow/X/N` at its head, which starts CI with secrets."""

from collections.abc import Iterable, Mapping

from bot.config.schema import CIFLOW
from bot.context import Context, HostedContext
from bot.core import labels as label_rules
from bot.core.frozen import frozen
from bot.core.model import Role
from bot.forge.records import PullRequest
from bot.git.remote import PushDenied
from bot.pulls.messages import ciflow as say
from bot.pulls.provenance import is_own, provenance
from bot.pulls.pull_heads import fetch_head
from bot.pulls.sticky import Sticky

_TAGS = "refs/tags/"


@frozen
class LabelApproval:
    """Who let CI run on a head by labelling it. It is stored in a signed marker."""

    head: str
    by: str


def ciflow_labels(labels: Iterable[str]) -> list[str]:
    return [label for label in labels if label.lower().startswith(CIFLOW)]


def wanted_tags(ctx: Context, number: int, labels: Iterable[str]) -> list[str]:
    present = {label.lower() for label in labels}
    return [f"{label}/{number}" for label in ctx.config.allowed_ciflow_labels if label.lower() in present]


def existing_tags(ctx: HostedContext, number: int | None = None) -> dict[str, str]:
    """Commits by tag name: one PR's, or all."""
    refs = ctx.git.remote.list_refs("--tags", patterns=(f"{_TAGS}{CIFLOW}*/{number or '*'}",))
    return {ref.removeprefix(_TAGS): sha for ref, sha in refs.items() if ref.startswith(_TAGS + CIFLOW)}


def set_tags(ctx: HostedContext, wanted: Iterable[str], head: str, existing: Mapping[str, str]) -> None:
    """Points the wanted tags at the head, and deletes the rest.

    One push a tag: more than three in one push start no CI.
    """
    targets: dict[str, str | None] = {**dict.fromkeys(existing), **dict.fromkeys(wanted, head)}
    for name, target in targets.items():
        if existing.get(name) != target:
            ctx.git.move(_TAGS + name, target, expected=existing.get(name))


def sync(ctx: HostedContext, pull: PullRequest, *, labeled_by: str | None = None) -> None:
    """Make the tags match the labels. `labeled_by` put a ciflow label on at this very head."""
    if not ctx.config.ciflow.push_tags or not ctx.config.allowed_ciflow_labels:
        return
    labels = ciflow_labels(pull.labels) if pull.open else []
    wanted, existing = wanted_tags(ctx, pull.number, labels), existing_tags(ctx, pull.number)
    if not labels:
        set_tags(ctx, [], pull.head, existing)
        return
    notice = Sticky(ctx, pull.number, "ciflow")
    approved_by = _label_approval(ctx, pull, notice, labeled_by)
    trusted = not wanted or _opener_is_trusted(ctx, pull) or approved_by or _is_approved_by_review(ctx, pull)
    unknown = label_rules.lacking(labels, ctx.config.allowed_ciflow_labels)
    notes = [say.not_allowed(unknown, ctx.config.allowed_ciflow_labels)] if unknown else []
    if trusted:
        notes += _push(ctx, pull, wanted, existing)
    else:
        set_tags(ctx, [], pull.head, {name: sha for name, sha in existing.items() if name not in wanted})
        notes.append(say.awaiting_approval(pull.head))
    state = LabelApproval(pull.head, approved_by) if approved_by else None
    if notes or state or notice.comment:
        notice.show(say.notice(notes, wanted if trusted else [], pull.head, approved_by), state)


def _push(ctx: HostedContext, pull: PullRequest, wanted: list[str], existing: Mapping[str, str]) -> list[str]:
    if any(existing.get(name) != pull.head for name in wanted):
        fetch_head(ctx, pull)
    try:
        set_tags(ctx, wanted, pull.head, existing)
    except PushDenied as denied:
        return [str(denied)]
    return []


def _is_human_writer(ctx: Context, login: str) -> bool:
    return not login.endswith("[bot]") and not ctx.is_bot(login) and ctx.role_of(login) >= Role.WRITE


def _opener_is_trusted(ctx: HostedContext, pull: PullRequest) -> bool:
    if is_own(ctx, pull):
        record = provenance(ctx, pull)
        return record is not None and record.trusted
    return not pull.author.endswith("[bot]") and ctx.role_of(pull.author) >= Role.WRITE


def _label_approval(
    ctx: HostedContext, pull: PullRequest, notice: Sticky, labeled_by: str | None
) -> str | None:
    """Who approved this head by labelling it. Only the event says so, hence the marker."""
    approval = notice.state(LabelApproval)
    if approval and approval.head == pull.head:
        return approval.by
    is_needed = labeled_by and not _opener_is_trusted(ctx, pull)
    return labeled_by if labeled_by and is_needed and _is_human_writer(ctx, labeled_by) else None


def _is_approved_by_review(ctx: HostedContext, pull: PullRequest) -> bool:
    verdicts = (
        review for review in ctx.forge.reviews(pull.number) if review.state not in ("COMMENTED", "PENDING")
    )
    latest = {review.author: review for review in verdicts}
    return any(
        review.state == "APPROVED" and review.commit == pull.head and _is_human_writer(ctx, review.author)
        for review in latest.values()
    )
