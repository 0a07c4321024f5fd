"""Reads a repository's conventions from its history: release names, titles and sign-off."""

from collections import Counter
from collections.abc import Iterable, Sequence

from bot.core.regexes import lazy_regex
from bot.history.rules.landings import title_of
from bot.versions.releases import branch_template

_FEWEST_COMMITS = 3
_USUAL = 0.7  # the share of commits that makes a habit a convention
_RECENT_NAMES = 10
_TAG = lazy_regex(r"((?:[A-Za-z][\w.-]*[/_-])?[A-Za-z]?)\d+\.\d+\.\d+(-1|)")
_CONVENTIONAL = lazy_regex(
    r"(?:build|chore|ci|deps|docs?|feat|fix|perf|refactor|revert|style|tests?)(?:\([^(){}]{1,30}\))?!?: "
)
_BRACKETED = lazy_regex(r"\[[\w -]{1,20}\]:? ")
_BUMP = lazy_regex(r"(?i)(?:bump|update|upgrade)\b.*\bto v?\d|bump ")


def release_shapes(branches: Sequence[str], tags: Sequence[str]) -> dict[str, str]:
    """The `release` keys that the names show. Both lists are newest first, so today's habit wins."""
    shapes = {"branch": branch_template(branches), "tag": _commonest(_tag_shapes(tags))}
    return {key: shape for key, shape in shapes.items() if shape}


def _tag_shapes(tags: Sequence[str]) -> list[str]:
    """Each release tag's shape. One such as `cli/v1.0.0` is a sub-project's, unless most tags start so."""
    found = list(filter(None, map(_TAG.fullmatch, tags)))
    named = {each[1] for each in found[:_RECENT_NAMES] if len(each[1]) > 1}
    usual = {prefix for prefix in named if 2 * sum(tag.startswith(prefix) for tag in tags) >= len(tags)}
    return [f"{each[1]}{{version}}{each[2]}" for each in found if len(each[1]) <= 1 or each[1] in usual]


def _commonest(examples: Iterable[str]) -> str | None:
    counts = Counter(list(examples)[:_RECENT_NAMES])
    return max(counts, key=counts.__getitem__, default=None)


def title_template(messages: Sequence[str], bots_messages: Sequence[str]) -> str | None:
    """The title that bumps should have, if people's titles follow a convention.

    Earlier bumps, other bots' too, show which prefix is the one for a dependency.
    """
    titles = list(map(title_of, messages))
    for style, fallback in ((_CONVENTIONAL, "chore(deps): "), (_BRACKETED, None)):
        rests = [title[found.end() :] for title in titles if (found := style.match(title))]
        if not _is_usual(len(rests), len(titles)):
            continue
        matches = filter(None, map(style.match, [*map(title_of, bots_messages), *titles]))
        prefixes = [found[0] for found in matches if _BUMP.match(found.string, found.end())]
        about_dependencies = [each for each in prefixes if "dep" in each and "dev" not in each]
        if prefix := _commonest(about_dependencies or prefixes) or fallback:
            is_lower = _is_usual(sum(rest[:1].islower() for rest in rests), len(rests))
            return prefix + ("{lower_title}" if is_lower else "{title}")
    return None


def signs_off(messages: Sequence[str]) -> bool:
    """Whether people usually sign off. Bots are no evidence, since Dependabot always does."""
    return _is_usual(sum("\nSigned-off-by:" in message for message in messages), len(messages))


def _is_usual(number: int, total: int) -> bool:
    return number >= max(_FEWEST_COMMITS, total * _USUAL)
