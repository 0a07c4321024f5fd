"""The `merge` section."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from bot.config.base import Label, OneOrMany, Section, shaped

Approver = Annotated[
    str,
    AfterValidator(lambda name: name.removeprefix("@")),
    shaped(r"\w[\w-]*(/[\w.-]+)?", "a person's login, or ORG/TEAM"),
]


class MergeRule(Section):
    name: str | None = None
    paths: Annotated[OneOrMany[str], Field(min_length=1)] = ("**",)
    approvers: OneOrMany[Approver] = ()  # none: anyone with write access
    checks: OneOrMany[str] | None = None  # unset: the branch's required checks, or all where it has none


class MergeConfig(Section):
    rules: tuple[MergeRule, ...] = ()
    method: Literal["squash", "merge", "rebase"] = "squash"
    timeout_hours: float = Field(default=24, gt=0, le=24 * 7)
    max_excused: int = Field(default=10, ge=0)
    blocking_label: Label | None = None
    labels: OneOrMany[Label] = ()  # that `merge` adds, to start more CI
