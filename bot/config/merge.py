"""The `merge` section."""

from typing import Annotated, Literal

from bot.config.base import Label, OneOrMany, shaped
from bot.config.section import Section
from bot.core.schemas import After, Limits

Approver = Annotated[
    str,
    After(lambda name: name.removeprefix("@")),
    shaped(r"\w[\w-]*(/[\w.-]+)?", "a person's login, or ORG/TEAM"),
]


class MergeRule(Section):
    name: str | None = None
    paths: Annotated[OneOrMany[str], Limits(min_length=1)] = ("**",)
    approvers: OneOrMany[Approver] = ()  # none: anyone with write access
    checks: OneOrMany[str] | None = None  # unset: the branch's required checks, or all where it has none


class MergeConfig(Section):
    rules: tuple[MergeRule, ...] = ()
    method: Literal["squash", "merge", "rebase"] = "squash"
    timeout_hours: Annotated[float, Limits(gt=0, le=24 * 7)] = 24
    max_excused: Annotated[int, Limits(ge=0)] = 10
    blocking_label: Label | None = None
    labels: OneOrMany[Label] = ()  # that `merge` adds, to start more CI
