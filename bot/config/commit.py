"""The `commit` section: what a repository's checks ask of titles and commits."""

from typing import Annotated

from bot.config.base import shaped
from bot.config.section import Section
from bot.core.model import Person
from bot.core.regexes import lazy_regex

_PLACEHOLDER = lazy_regex(r"\{(?:lower_)?title\}")
_TRAILERS = lazy_regex(r"\n\n(?:(?:[\w-]+: .*|\(cherry picked from commit \w+\))\n)+\Z")
_AFFIX = r"[^{}\x00-\x1f]{0,60}"

TitleTemplate = Annotated[
    str,
    shaped(
        _AFFIX + _PLACEHOLDER.pattern + _AFFIX,
        'one short line with `{title}` or `{lower_title}`, once, such as `"chore(deps): {title}"`',
    ),
]


class CommitConfig(Section):
    title: TitleTemplate = "{title}"
    sign_off: bool = False
    sign: bool = False  # even where no ruleset requires signatures

    def titled(self, title: str) -> str:
        """Puts a title into the template, unless it is in it already."""
        before, after = _PLACEHOLDER.split(self.title)
        bare = self.untitled(title)
        return before + (bare[:1].lower() + bare[1:] if "{lower_" in self.title else bare) + after

    def untitled(self, title: str) -> str:
        """Takes a title out of the template, if it is in it."""
        before, after = _PLACEHOLDER.split(self.title)
        fits = title.startswith(before) and title.endswith(after)
        return title.removeprefix(before).removesuffix(after) if fits else title

    def message(self, message: str, author: Person) -> str:
        """Gives a commit's message its title and its sign-off."""
        subject, newline, body = message.partition("\n")
        return self.signed_off(self.titled(subject) + newline + body, author)

    def signed_off(self, message: str, person: Person) -> str:
        line = f"Signed-off-by: {person.name or person.email} <{person.email}>"
        return with_trailer(message, line) if self.sign_off and line not in message.splitlines() else message


def with_trailer(message: str, line: str) -> str:
    """Adds a line to a message's trailers, which git reads from the last paragraph only."""
    message = message.rstrip("\n") + "\n"
    return message + ("" if _TRAILERS.search(message) else "\n") + line
