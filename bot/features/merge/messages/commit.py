"""The message of the commit that a merge makes."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from bot.core.markdown import clip, defuse, one_line, paragraphs
from bot.core.model import Person
from bot.core.regexes import lazy_regex
from bot.features.merge.rules.decision import Decision
from bot.features.merge.rules.requests import MergeRequest
from bot.forge.records import PullRequest

_LONGEST_DESCRIPTION = 20_000
_JOINER = "\u2060"
_SKIPS_CI = lazy_regex(r"\[\s*(?:skip[ -]|no ci|ci[ -]skip|actions skip)|skip-checks", re.IGNORECASE)
_POSES_AS_OURS = lazy_regex(
    r"^[ \t]*(?=(?:(?:Approved|Requested|Merge-requested|Forced)-by|Force-reason|(?:Excused|Ignored)-check"
    r"|Relbot-\w+|Pull Request resolved)\s*:)\w",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_FOR_HISTORY = lazy_regex(r"(?s:<!--(?:(?!<!--).)*?-->)|^cc:? +@.*$", re.MULTILINE)
_CLOSES = lazy_regex(
    r"^(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +\S*#\d+.*$", re.IGNORECASE | re.MULTILINE
)
_ORIGIN = lazy_regex(r"^(?:This reverts commit \w+.*|\(cherry picked from commit \w+\))$", re.MULTILINE)
_CREDIT = lazy_regex(r"^(?:Co-authored|Signed-off)-by: .{1,300} <.{1,300}>$", re.IGNORECASE | re.MULTILINE)


def _still_running_ci(text: str) -> str:
    return _SKIPS_CI.sub(lambda found: found[0][0] + _JOINER + found[0][1:], text)


def subject(pull: PullRequest) -> str:
    ending = f" (#{pull.number})"
    return _still_running_ci(one_line(pull.title)).removesuffix(ending) + ending


def from_description(body: str, messages: Sequence[str]) -> str:
    """Makes a commit's description from the PR's.

    The author's own words, so that `Fixes #N` and `Reverts #N` keep their meaning.

    A squash drops the commits' messages, so the lines of theirs that GitHub and history act on are kept too.
    """
    prose = _NOT_FOR_HISTORY.sub("", body.replace("\r\n", "\n").replace("\0", ""))
    prose = clip(re.sub(r"\n{3,}", "\n\n", prose).strip(), _LONGEST_DESCRIPTION)
    # Among several commits, a later one may undo a revert.
    patterns = [_CLOSES, _ORIGIN] if len(messages) == 1 else [_CLOSES]
    lines = (line for text in messages for pattern in patterns for line in pattern.findall(_body_of(text)))
    kept = "\n".join(dict.fromkeys(line for line in lines if line not in prose.splitlines()))
    return _POSES_AS_OURS.sub(lambda found: found[0] + _JOINER, paragraphs(prose, kept))


def from_commits(messages: Iterable[str]) -> str:
    """Makes a commit's description from the PR's commits.

    The bot's own commits say what history needs to know; its descriptions are for reviewers.

    Sign-offs are left to `credit`, which puts them among the trailers.
    """
    bodies = (_body_of(text).splitlines() for text in messages)
    return paragraphs(*("\n".join(filterfalse(_CREDIT.match, lines)).strip() for lines in bodies))


def _body_of(message: str) -> str:
    return message.partition("\n")[2].strip()


def credit(messages: Iterable[str], co_authors: Iterable[Person]) -> list[str]:
    written = [line for text in messages for line in _CREDIT.findall(text)]
    return [*written, *(f"Co-authored-by: {each.name} <{each.email}>" for each in co_authors)]


def message(
    description: str, credited: Iterable[str], decision: Decision, merge_request: MergeRequest | None
) -> str:
    trailers = dict.fromkeys([*credited, *_trailers(decision, merge_request)])
    return _still_running_ci(paragraphs(description, "\n".join(trailers)))


def _trailers(decision: Decision, merge_request: MergeRequest | None) -> list[str]:
    who = (merge_request.by or "a terminal") if merge_request else "automerge"
    found = [("Approved-by", login) for login in decision.approvers] + [("Merge-requested-by", who)]
    if merge_request and merge_request.force:
        found += [("Forced-by", who), ("Force-reason", merge_request.force)]
    found += [("Excused-check", f"{each.job.full_name} ({each.kind})") for each in decision.ci.excused]
    found += [("Ignored-check", each.job.full_name) for each in decision.ci.ignored]
    return [f"{key}: {defuse(one_line(text))}" for key, text in found]
