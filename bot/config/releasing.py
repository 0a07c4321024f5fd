"""The keys of the `release` section that say how a release is made."""

from typing import Annotated, Self

from bot.config.base import KeyMistake, Label, OneOrMany, RepoName, shaped
from bot.config.dependencies import PinConfig
from bot.config.section import Alias, Section, ValidationContext
from bot.config.sources import SourceConfig
from bot.core.schemas import Before, Limits

_Text = Annotated[str, Limits(min_length=1)]
_Path = Annotated[str, shaped(r"(?!/|(.*/)?\.\.?(/|$)).+", "a path from the repository's top folder")]
_VersionPin = Annotated[PinConfig, Before(lambda given: {"file": given} if isinstance(given, str) else given)]
_Upstream = Annotated[SourceConfig, Before(lambda url: {"git": url})]
_CandidateTag = Annotated[
    str,
    shaped(
        r"[\w./-]*\{(tag|version)\}[\w.+-]+\{number\}",
        "`{tag}` or `{version}`, a separator and `{number}`, such as `{tag}-rc{number}`",
    ),
]
_NextVersion = Annotated[
    str,
    shaped(r"none|\{major\}\.\{minor\}[\w.+-]*", "`none`, or a template such as `{major}.{minor}.0.dev0`"),
]


class ReleaseEdit(Section):
    """Text that a release branch has in place of the default branch's."""

    files: Annotated[OneOrMany[_Path], Limits(min_length=1)]
    replace: _Text
    replacement: Annotated[str, Alias("with")]
    source: SourceConfig | None = None

    def checked(self, context: ValidationContext) -> Self:
        if "{commit}" in self.replacement and not (self.source and self.source.branch):
            raise KeyMistake("with", "`{commit}` needs a `source` with `git` and `branch`")
        return self


class Selection(Section):
    labels: OneOrMany[Label] = ()
    prefixes: OneOrMany[_Text] = ()

    def has_label(self, labels: tuple[str, ...]) -> bool:
        return not {label.lower() for label in labels}.isdisjoint(map(str.lower, self.labels))

    def has_prefix(self, title: str) -> bool:
        """Whether a title starts with one of the prefixes, and no word runs on past it."""
        return any(
            title.lower().startswith(prefix.lower()) and not _joins_letters(title[len(prefix) - 1 :][:2])
            for prefix in self.prefixes
        )


def _joins_letters(pair: str) -> bool:
    return len(pair) == 2 and pair.isalnum()


class NotesGroup(Selection):
    title: _Text


def _group(title: str, labels: tuple[str, ...], prefixes: tuple[str, ...]) -> NotesGroup:
    return NotesGroup.model_construct(title=title, labels=labels, prefixes=prefixes)


_USUAL_GROUPS = (
    _group("Breaking changes", ("breaking", "breaking-change"), ("feat!", "fix!")),
    _group("Features", ("feature", "enhancement"), ("feat", "feature", "add")),
    _group("Fixes", ("bug", "regression"), ("fix", "fixes", "fixed", "bugfix")),
    _group("Documentation", ("documentation",), ("doc", "docs")),
)


class NotesConfig(Section):
    groups: OneOrMany[NotesGroup] = _USUAL_GROUPS
    exclude: Selection = Selection()


class ReleasingKeys(Section):
    candidate_tag: _CandidateTag = "{tag}-rc{number}"
    needs_candidate: bool = True
    version_file: OneOrMany[_VersionPin] | None = None  # None: look in the usual files
    next_version: _NextVersion | None = None
    edits: OneOrMany[ReleaseEdit] = ()
    freeze: dict[_Path, _Upstream] = {}
    companions: OneOrMany[RepoName] = ()
    notes: NotesConfig = NotesConfig()
