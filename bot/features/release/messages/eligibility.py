"""A verdict with its evidence, and what to do about it."""

import re
from collections.abc import Iterator, Sequence

from bot.core.markdown import bullets, clip, code, codes, link, paragraphs, plain, series, table
from bot.core.model import Role
from bot.dependencies.messages.bump import command
from bot.features.release.rules.eligibility import EligibilityFacts, Judgement, Verdict
from bot.forge.records import Issue
from bot.versions.releases import CATEGORIES, ReleaseVersion

_HEADLINES = {
    "eligible": "{name} can go into {version}",
    "manager-call": "{name} needs a release manager's decision for {version}",
    "needs-information": "{name} cannot be judged for {version} yet",
    "not-eligible": "{name} cannot go into {version}",
}
_OVERRIDDEN = "{name} is overridden into {version}"
_COLUMNS = ("Rule", "Result", "Evidence")
_MARKS = {"pass": "✅", "fail": "❌", "unknown": "❓", "review": "⚠️"}
_LONGEST_STATUS = 140


def evidence(text: str) -> str:
    """Plain text as Markdown, with its references to issues still live."""
    words = text.split()
    return " ".join(
        word if re.fullmatch(r"(?:[\w.-]+/[\w.-]+)?#\d+[.,]?", word) else plain(word) for word in words
    )


def report(
    name: str,
    judgement: Judgement,
    *notes: str | None,
    prefix: str | None = None,
    is_overridden: bool = False,
    with_table: bool = True,
) -> str:
    """Words a verdict with its evidence. With the `prefix` of a command, it also says what to do next."""
    wording = _OVERRIDDEN if is_overridden else _HEADLINES[judgement.verdict]
    headline = wording.format(name=name, version=judgement.facts.window.version)
    verdict = f"{'otherwise it is ' if is_overridden else ''}{code(judgement.verdict)}"
    rows = [
        [each.rule, f"{_MARKS[each.result]} {each.result}", evidence(each.reason)]
        for each in judgement.findings
    ]
    return paragraphs(
        f"**{headline}**: {verdict}{_decided_by(judgement)}.",
        table(_COLUMNS, rows) if with_table else _objections(judgement),
        judgement.facts.fit.obstacle,
        *notes,
        prefix and _advice(judgement, prefix),
    )


def has_table(text: str) -> bool:
    return table(_COLUMNS, []).partition("\n")[0] in text


def _objections(judgement: Judgement) -> str:
    return bullets(evidence(each.reason) for each in judgement.findings if each.result != "pass")


def _decided_by(judgement: Judgement) -> str:
    rules = [finding.rule for finding in judgement.deciding]
    return f", by the {'rules' if rules[1:] else 'rule'} {codes(rules)}" if rules else ""


def brief(judgement: Judgement) -> str:
    """Words a verdict in short, for a reply that links to a PR with the whole report."""
    headline = f"For {judgement.facts.window.version} it is {code(judgement.verdict)}"
    return paragraphs(f"{headline}{_decided_by(judgement)}.", _objections(judgement))


def _advice(judgement: Judgement, prefix: str) -> str | None:
    rules = {finding.rule for finding in judgement.deciding}
    if judgement.verdict == "not-eligible":
        return paragraphs("Ways out:", bullets(_ways_out(judgement.facts, rules, prefix)))
    if judgement.verdict == "needs-information" and "reason" in rules and not judgement.facts.reason.unasked:
        classes = codes((each for each in CATEGORIES if each != "feature"), "or")
        return (
            f"Say why with `-c` ({classes}) and link the issue with `--fixes`, as in "
            f"{code(f'{prefix} eligible -c critical --fixes N')}. A reason's label and `Fixes #N` count too."
        )
    return None


def _ways_out(facts: EligibilityFacts, failed: set[str], prefix: str) -> Iterator[str]:
    window, later, default = facts.window, facts.later, code(facts.landing_state.branch)
    if facts.landing_state.state == "reverted":  # no release should get it as it was
        yield f"Land it again on {default}, and pick that."
        return
    if "open" not in failed:
        yield from _smaller_steps(facts, prefix) if "dependency" in failed else ()
    elif window.has_branch and failed == {"open"}:
        yield f"Ask for a later patch release, {window.next_patch}."
    if later.shipped:
        yield f"Use {code(later.shipped)}, which has it."
    elif later.is_on_default:
        yield f"Use the nightlies, which have whatever is on {default}."
        yield f"Wait for {later.upcoming}, which is to have it."
    else:
        yield f"Land it on {default}, for the nightlies and for {later.upcoming}."


def _smaller_steps(facts: EligibilityFacts, prefix: str) -> Iterator[str]:
    category = "critical" if facts.reason.category in (None, "feature") else str(facts.reason.category)
    why = ["--base", facts.window.branch, "-c", category, "--fixes", "ISSUE"]
    for step in facts.steps:
        if step.smaller:
            smaller = command(prefix, "bump", step.name, step.smaller, *why)
            yield f"Take a smaller upstream release, if it has the fix: {code(smaller)}"
        if step.takes_commit and step.old:
            patched = command(prefix, "bump", step.name, str(step.old.version), "--ref", "COMMIT", *why)
            yield f"Pin a patched commit, with only the fix on top of {code(step.old)}: {code(patched)}"


def how_to_override(role: Role) -> str:
    return (
        f"I opened nothing. Someone with {role} access can go ahead, on the record, with `--override REASON`."
    )


def how_to_clear(verdict: Verdict, prefix: str) -> str:
    """Says how to clear a PR that is open against the release branch."""
    if verdict == "manager-call":
        return "An approving review settles it, from a release manager who did not ask for this PR."
    override = code(f"{prefix} eligible --override REASON")
    return f"A maintainer can let it in, on the record, by commenting {override} on it."


def own_revert() -> str:
    return "It is one of my reverts, which may merge whatever the verdict."


def changed_before_override(head: str) -> str:
    return (
        f"The PR may have changed since you wrote that, so I overrode nothing. Its head is {code(head[:7])}. "
        "If that is what you meant, ask again."
    )


def flagged(managers: Sequence[str]) -> str:
    named = f" ({series(f'@{name}' for name in managers)})" if managers else ""
    return f"**This is a call for the release managers**{named}. An approving review from one settles it."


def overridden(by: str, reason: str) -> str:
    return f"**Overridden** by {code(by)}, for this change only: {plain(reason)}"


def lapsed(by: str) -> str:
    return f"The override by {code(by)} no longer holds: the change, its branch or the objections differ."


def approved(by: str) -> str:
    return f"{code(by)} has approved it as a release manager."


def status_line(judgement: Judgement, overridden_by: str | None, approved_by: str | None) -> str:
    start = f"{judgement.verdict} for {judgement.facts.window.version}"
    if overridden_by or approved_by:
        return f"{start}; {'overridden' if overridden_by else 'approved'} by {overridden_by or approved_by}"
    reasons = " ".join(finding.reason for finding in judgement.deciding)
    return clip(f"{start}: {reasons}", _LONGEST_STATUS) if reasons else start


def tracker_request(landed_url: str | None, pick_url: str, judgement: Judgement) -> str:
    """The three-part form that release teams read, and that their scripts parse."""
    reason = judgement.facts.reason
    cited = [*reason.issues, *dict.fromkeys(each for _, each in reason.advisories)][:20]
    issues = f" - {evidence(', '.join(cited))}" if cited else ""
    flag = "" if judgement.verdict == "eligible" else f" ({judgement.verdict})"
    return paragraphs(
        f"Link to landed trunk PR (if applicable):\n* {landed_url or 'NA'}",
        f"Link to release branch PR:\n* {pick_url}",
        f"Criteria Category:\n* {reason.category or 'none given'}{issues}{flag}",
    )


def tracked(tracker: Issue | None, version: ReleaseVersion) -> str:
    if tracker is None:
        return (
            f"I found no open release tracker for {version}. Once there is one, ask again to be listed on it."
        )
    return f"The request is on the release tracker, {link(f'#{tracker.number}', tracker.url)}."
