"""The `ci` section."""

from typing import Annotated, Literal, Self

from bot.config.base import OneOrMany, shaped
from bot.config.section import Section, ValidationContext
from bot.core import patterns
from bot.core.errors import Refused
from bot.core.schemas import After, Limits

JobGlob = Annotated[str, shaped(r".*\S.*", "a job's name, in which `*` is any text")]


def _compilable(pattern: str) -> str:
    try:
        patterns.group_names(pattern)
    except Refused as mistake:
        raise ValueError(str(mistake).removesuffix(".")) from None
    return pattern


class FlakyRule(Section):
    job: JobGlob = "*"
    output: Annotated[str, Limits(min_length=1), After(_compilable)] | None = None

    def checked(self, context: ValidationContext) -> Self:
        if self.job == "*" and self.output is None:
            raise ValueError("give `job`, `output` or both")
        return self


class CiConfig(Section):
    comment: Literal["asked", "own", "all"] = "own"
    flaky: OneOrMany[FlakyRule] = ()
    never_flaky: OneOrMany[JobGlob] = ()
    unstable: OneOrMany[JobGlob] = ()
    history_commits: Annotated[int, Limits(ge=0, le=50)] = 10
    history_days: Annotated[int, Limits(ge=1, le=365)] = 14
    retry_flaky: bool = True
    ciflow_wait_minutes: Annotated[int, Limits(ge=1, le=1440)] = 15
