"""A release's notes: its changes, with their PRs and authors, and its dependencies' moves."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bot.config.releasing import NotesConfig
from bot.context import Context, HostedContext
from bot.core.errors import Invalid
from bot.core.frozen import frozen
from bot.core.markdown import code, paragraphs
from bot.core.model import Outcome, Status
from bot.dependencies.advisories import advisories_fixed
from bot.features.make_release.changes import Landed, changes_between
from bot.features.make_release.messages import notes as say
from bot.features.make_release.messages.notes import Entry
from bot.features.make_release.pins import moved_pins
from bot.features.make_release.plan import ReleasePlan, commit_named
from bot.history.landed import OwnName
from bot.history.rules import landings

_OTHER = "Other changes"


@frozen
class Notes:
    text: str
    picked: list[int]  # the original PRs of its cherry-picks


def release_notes(ctx: Context, plan: ReleasePlan, since: str | None) -> Outcome:
    """Shows the notes of the first that exists: the release's tag, its branch, or the default branch."""
    tip = plan.released.get(plan.version) or ctx.git.branch(plan.branch)
    if tip is None and plan.is_latest:
        tip = ctx.tip(ctx.default_branch)
        if (
            plan.version.patch
            and plan.previous
            and not ctx.git.is_ancestor(plan.released[plan.previous], tip)
        ):
            tip = None
    return Outcome(Status.DONE, write_notes(ctx, plan, tip or plan.tip(), since).text)


def write_notes(ctx: Context, plan: ReleasePlan, tip: str, since: str | None = None) -> Notes:
    start = commit_named(ctx, since) if since else None
    if start and start != tip and ctx.git.is_ancestor(tip, start):
        raise Invalid(f"{code(since)} comes after {plan.version}. `--since` takes an earlier release.")
    if since is None and plan.previous:
        since, start = plan.tag_of(plan.previous), plan.released[plan.previous]
    with ThreadPoolExecutor(1, "notes") as pool:  # the pins are read while git walks history
        moves = pool.submit(lambda: moved_pins(ctx, start, tip) if start else [])
        changes = changes_between(ctx, start, tip)
    entries, config = _entries(ctx, changes.landed), ctx.config.release.notes
    groups = _grouped(entries, config)
    shown = sum(map(len, groups.values()))
    wants_labels = config.exclude.labels or (
        "groups" in config.model_fields_set and any(group.labels for group in config.groups)
    )
    text = paragraphs(
        say.summary(shown, since, changes.shipped, changes.reverted, len(entries) - shown),
        say.NO_LABELS if wants_labels and not ctx.hosted else None,
        advisories_fixed(ctx, start, tip) if start else None,
        say.dependencies(moves.result()),
        *(say.group(title, members) for title, members in groups.items()),
    )
    return Notes(text, [each.number for each in entries if each.is_pick and each.is_known and each.number])


def _grouped(entries: list[Entry], config: NotesConfig) -> dict[str, list[Entry]]:
    """Sorts the entries that are not excluded into groups. A label counts for more than a prefix."""
    groups: dict[str, list[Entry]] = {group.title: [] for group in config.groups}
    for entry in entries:
        if not (config.exclude.has_label(entry.labels) or config.exclude.has_prefix(entry.title)):
            by_label = (group.title for group in config.groups if group.has_label(entry.labels))
            by_prefix = (group.title for group in config.groups if group.has_prefix(entry.title))
            groups.setdefault(next(by_label, None) or next(by_prefix, _OTHER), []).append(entry)
    return groups


def _entries(ctx: Context, landed: list[Landed]) -> list[Entry]:
    """One entry for each PR, and for each commit that has none."""
    is_ours = OwnName(ctx)
    numbers = [landings.pull_number(change.commit.message, is_ours) for change in landed]
    keys = [number or change.commit.sha for number, change in zip(numbers, landed, strict=True)]
    pulls = ctx.forge.pull_summaries(keys) if isinstance(ctx, HostedContext) else {}
    entries: dict[int | str, Entry] = {}
    for change, number, key in zip(landed, numbers, keys, strict=True):
        title = landings.title_of(change.commit.message).removesuffix(f" (#{number})")
        entry = Entry(title, number, change.commit.sha, change.author, change.is_pick)
        if pull := pulls.get(key):
            entry = replace(entry, title=title if number else pull.title, number=pull.number)
            entry = replace(entry, author=pull.author or entry.author, labels=pull.labels, is_known=True)
        # A revert made by hand may end in the number of the PR that it undoes.
        is_revert = number and landings.is_revert(change.commit.message)
        entries.setdefault(entry.sha if is_revert else entry.number or entry.sha, entry)
    return list(entries.values())
