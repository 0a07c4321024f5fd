"""What a commit's message says: its PR, what it reverts and what it was picked from."""

import re
from collections.abc import Callable, Collection

from bot.core.regexes import lazy_regex

IsOurs = Callable[[str], bool]
"""Whether an OWNER/NAME is this repository."""

_CLOSING_NUMBER = lazy_regex(r"(?<!\s)\s*+\(#(\d{1,15})\)$")
_MERGE_SUBJECT = lazy_regex(r"Merge pull request #(\d{1,15})(?!\w)")
_PULL_URL = r"\S*?(?<![\w.-])([\w.-]++/[\w.-]++)/pull/(\d{1,15})"
_RESOLVED = lazy_regex(rf"^Pull Request resolved: {_PULL_URL}/?\s*$", re.MULTILINE)
_REVERTS_COMMIT = lazy_regex(r"This\s+reverts\s+commit\s+([0-9a-f]{7,64})\b")
_REVERTS_PULL = lazy_regex(r"\bReverts ([\w.-]+/[\w.-]+)#(\d{1,15})\b")
_TAGS = r"(?:\[[^\]\n]*\] ?|\w+(?:\([^)\n]*\))?!?: )*"  # `[release/2.1] `, `chore(deps): `
_REVERTS_SUBJECT = lazy_regex(
    rf'^(?:\* )?{_TAGS}([Rr]evert|Back out|Reapply) "(.+)"(?: \(#\d+\))*\s*$', re.MULTILINE
)
_VERB = r"(?:revert|back out\b)"
_QUOTING_REVERT = r'\brevert (?:the \S+ part of )?"'
_OWN_REVERT = lazy_regex(r"^Relbot-Revert: ", re.MULTILINE)
_PICKED = lazy_regex(r"\(cherry picked from commit ([0-9a-f]{7,64})\)")
_JOINER = "\u2060"  # the bot puts it into the titles that it quotes


def subject_of(message: str) -> str:
    return message.partition("\n")[0].strip()


def pull_number(message: str, is_ours: IsOurs) -> int | None:
    """The PR that landed as this commit. A number that is merely quoted is none."""
    subject = subject_of(message)
    if found := _MERGE_SUBJECT.match(subject) or _CLOSING_NUMBER.search(subject):
        return int(found[1])
    return resolved_number(message, is_ours)


def resolved_number(message: str, is_ours: IsOurs) -> int | None:
    """The PR that a `Pull Request resolved` trailer names.

    Only the last trailer counts, since a description may quote others.
    """
    trailers = _RESOLVED.findall(message)
    return int(trailers[-1][1]) if trailers and is_ours(trailers[-1][0]) else None


def resolved_repository(message: str) -> str | None:
    trailers = _RESOLVED.findall(message)
    return trailers[-1][0] if trailers else None


def mention_patterns(number: int) -> list[str]:
    """Extended regular expressions for git, one of which fits any commit of that PR."""
    return [
        rf"\(#{number}\)[[:space:]]*$",
        rf"^Merge pull request #{number}([^0-9]|$)",
        rf"^Pull Request resolved: .*/pull/{number}/?[[:space:]]*$",
    ]


def title_of(message: str) -> str:
    """The PR's title, as far as the commit shows it."""
    subject, _, body = message.partition("\n")
    if _MERGE_SUBJECT.match(subject):
        return subject_of(body.strip()) or subject.strip()
    return _CLOSING_NUMBER.sub("", subject.strip())


def is_revert(message: str) -> bool:
    return bool(re.match(rf"(?:\[[^\]\n]*\] ?)*{_VERB}", message, re.IGNORECASE) or _quoting_reverts(message))


def _quoting_reverts(message: str) -> int:
    """Counts the nested `Revert "` of a revert whose title follows a repository's convention.

    A convention may put anything in front, so behind other text than tags the body must bear it out.
    """
    title = title_of(message)
    is_tagged = re.match(_TAGS + _QUOTING_REVERT, title, re.IGNORECASE)
    is_stated = is_tagged or _REVERTS_COMMIT.search(message) or _OWN_REVERT.search(message)
    return len(re.findall(_QUOTING_REVERT, title, re.IGNORECASE)) if is_stated else 0


def takes_back(message: str) -> bool:
    """Whether a commit takes a change back. The revert of a revert brings a change in again."""
    layer = rf'(?:\[[^\]\n]*\] ?)*{_VERB}\w*:? (?:the \S+ part of )?"?'
    layers = re.match(f"(?:{layer})*", title_of(message), re.IGNORECASE)
    verbs = re.findall(_VERB, layers[0] if layers else "", re.IGNORECASE)
    return bool(max(len(verbs), _quoting_reverts(message)) % 2)


def reverted_commits(message: str) -> list[str]:
    return _REVERTS_COMMIT.findall(message)


def reverted_pulls(message: str, is_ours: IsOurs) -> list[int]:
    return [int(number) for repo, number in _REVERTS_PULL.findall(message) if is_ours(repo)]


def reverted_subjects(message: str) -> list[str]:
    """The subjects that a message says it reverts. Git words the revert of `Revert "X"` as `Reapply "X"`."""
    return [
        f'Revert "{quoted}"' if verb == "Reapply" else quoted
        for verb, quoted in _REVERTS_SUBJECT.findall(message.replace(_JOINER, ""))
    ]


def reverts_and_reapplies(message: str, subject: str) -> bool:
    """Whether a message both reverts a subject and reapplies it.

    A squash lists its PR's commits, which may have tried a revert and taken it back.
    """
    quoted = reverted_subjects(message)
    return 0 < quoted.count(subject) <= quoted.count(f'Revert "{subject}"')


def subjects_of(message: str) -> set[str]:
    """What a revert may quote of this commit."""
    message = message.replace(_JOINER, "")
    merge = _MERGE_SUBJECT.match(message)
    return {
        subject_of(message),
        title_of(message),
        *([f"{title_of(message)} (#{merge[1]})"] if merge else []),
    }


def reverted_numbers(message: str, is_ours: IsOurs) -> list[int]:
    """The PRs that it claims to revert, by link or by quoted subject."""
    quoted = (pull_number(subject, is_ours) for subject in reverted_subjects(message))
    return [*reverted_pulls(message, is_ours), *filter(None, quoted)]


def picked_from(message: str) -> list[str]:
    return _PICKED.findall(message)


def is_among(sha: str, others: Collection[str]) -> bool:
    """Whether a SHA is one of these. Either side may be abbreviated."""
    return any(sha.startswith(other) or other.startswith(sha) for other in others)
