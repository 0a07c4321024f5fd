"""What the checklist, `release rc` and `release publish` say."""

from collections.abc import Sequence

from bot.core.markdown import clip, code, count, link, paragraphs, plain, series, table
from bot.core.model import Finding, Role
from bot.forge.records import Issue, Milestone
from bot.versions.releases import ReleaseVersion

_SIGNS = {"pass": "✅", "fail": "❌", "unknown": "❔", "review": "👀"}
_MOST_LISTED = 10


def listed(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return "; ".join([*items[:_MOST_LISTED], *more])


def pull(issue: Issue) -> str:
    return f"{link(f'#{issue.number}', issue.url)} {plain(clip(issue.title, 80))}"


def findings_table(findings: Sequence[Finding]) -> str:
    rows = ([each.rule, f"{_SIGNS[each.result]} {each.result}", each.reason] for each in findings)
    return table(["Check", "Result", "Evidence"], rows)


def not_ready(tag: str, findings: Sequence[Finding], role: Role) -> str:
    return paragraphs(
        f"The checklist does not pass, so I did not go ahead with {code(tag)}.",
        findings_table(findings),
        f"Someone with {role} access can go ahead with `--override REASON`, which is recorded.",
    )


def overridden(by: str, rules: Sequence[str], reason: str) -> str:
    return f"{code(by)} overrode the checklist ({series(rules)}): {plain(reason)}"


def tagged(tag: str, commit: str, branch: str, *, is_planned: bool = False) -> str:
    return f"{'Would tag' if is_planned else 'Tagged'} {commit[:12]} of {code(branch)} as {code(tag)}."


def is_candidate(tag: str, branch: str) -> str:
    return f"The tip of {code(branch)} is the candidate {code(tag)} already."


def only_local(tag: str) -> str:
    return f"The tag is only in this clone. To send it, run {code(f'git push origin {tag}')}."


def no_candidate(prefix: str, version: ReleaseVersion) -> str:
    return (
        f"{version} has no candidate. Tag one with {code(f'{prefix} release rc {version}')}, "
        "or set `release.needs_candidate: false` if the project makes none."
    )


def moved_past(prefix: str, version: ReleaseVersion, branch: str, candidate: str) -> str:
    return (
        f"{code(branch)} has moved past the last candidate, {code(candidate)}. "
        f"Tag another with {code(f'{prefix} release rc {version}')}, and test that."
    )


def tag_elsewhere(tag: str, commit: str, candidate: str) -> str:
    return (
        f"{code(tag)} exists at {commit[:12]}, which is not the last candidate, {code(candidate)}. "
        "I never move a tag."
    )


def released_already(tag: str, url: str | None) -> str:
    return f"{link(code(tag), url)} is released already."


def published(
    tag: str, url: str | None, is_latest: bool, milestone: Milestone | None, tracker: Issue | None, picks: int
) -> str:
    """Says what is done, or with no URL what would be."""
    closed = [f"the milestone {code(milestone.title)}"] if milestone else []
    closed += [f"the tracker #{tracker.number}"] if tracker else []
    publish, close, tell = ("Published", "closed", "told") if url else ("Would publish", "close", "tell")
    steps = [
        f"{publish} {link(code(tag), url)}"
        + (" as the latest release" if is_latest else " (not as the latest)"),
        *([f"{close} {series(closed)}"] if closed else []),
        *([f"{tell} {count(picks, 'picked PR')}"] if picks else []),
    ]
    return f"{'; '.join(steps)}."


def shipped(tag: str, url: str) -> str:
    return f"This change was cherry-picked, and is released in {link(code(tag), url)}."


def not_told(number: int, refusal: str) -> str:
    return f"I could not tell #{number}. {refusal}"
