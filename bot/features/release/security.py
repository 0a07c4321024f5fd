"""The evidence for the reason `security`: the branch's version is affected, and the new one is not."""

import re
from dataclasses import replace

from bot.context import Project
from bot.core.errors import Failed
from bot.dependencies.advisories.advisor import NOT_AGREED, Advisor
from bot.dependencies.advisories.changes import compare
from bot.features.release.candidates import Candidate
from bot.features.release.rules.eligibility import ReasonEvidence


def with_advisories(
    project: Project, candidate: Candidate, branch: str, reason: ReasonEvidence
) -> ReasonEvidence:
    # Without that consent, an earlier audit's records can confirm a fix, but refute none.
    doubts = [] if Advisor(project).is_agreed else [NOT_AGREED]
    try:
        changes = compare(project, candidate.before, candidate.after, onto=branch)
    except Failed as failure:
        return replace(reason, unasked=_unmarked(doubts[0] if doubts else str(failure)))
    fixed = sorted({(holding.name, re.sub(r"[^\w:.-]", "", each.id)[:60]) for holding, each in changes.fixed})
    doubts += [f"{each.holding.name}: {each.unchecked}" for each in changes.unchecked]
    return replace(reason, advisories=fixed, unasked=_unmarked(doubts[0]) if doubts else None)


def _unmarked(markdown: str) -> str:
    """A rule's evidence is plain text."""
    return markdown.replace("`", "")
