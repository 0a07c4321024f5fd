"""Sorts GitHub's refusals of a merge into those that are final, and those that are not."""

import re

from bot.core.errors import Refused, Rejected
from bot.core.regexes import lazy_regex
from bot.features.merge.messages import progress as say
from bot.forge.records import PullRequest

_FINAL = lazy_regex(r"failing|failed|errored|cancell?ed|approving review|signature|conflict", re.IGNORECASE)
_RUNNING = lazy_regex(
    r"in progress|(?:is|are) (?:queued|pending)|\d pending|waiting for code scan", re.IGNORECASE
)
_VAGUE = lazy_regex(r"not mergeable|mergeability|try (?:the merge )?again", re.IGNORECASE)
_UNREPORTED = lazy_regex(r"(?:is|are|\d) expected", re.IGNORECASE)


class QueueRequired(Refused):
    """The base takes changes only through its merge queue."""


class NotYet(Refused):
    """GitHub may allow the merge later. `is_vague` where it says the same of what will never pass."""

    def __init__(self, message: str, *, is_vague: bool) -> None:
        super().__init__(message)
        self.is_vague = is_vague


def sort_refusal(error: Rejected, pull: PullRequest, *, is_forced: bool) -> Refused:
    said = str(error)
    if "signature" in said.lower():
        return Refused(say.needs_signatures(said, pull))
    if error.status not in (405, 422) or _FINAL.search(said) or pull.mergeable is False or not pull.open:
        return Refused(said)
    if "through the merge queue" in said.lower():
        return QueueRequired(said)
    if _RUNNING.search(said):
        return NotYet(said, is_vague=False)
    # Unless it was forced, the bot has seen the required checks pass, so GitHub is behind.
    if _VAGUE.search(said) or (_UNREPORTED.search(said) and not is_forced):
        return NotYet(said, is_vague=True)
    return Refused(said)
