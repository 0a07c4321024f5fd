"""The `ci` section."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from bot.config.base import OneOrMany, Section, shaped
from bot.core import patterns
from bot.core.errors import Refused

JobGlob = Annotated[str, shaped(r".*\S.*", "a job's name, in which `*` is any text")]


def _compilable(pattern: str) -> str:
    try:
        patterns.group_names(pattern)
    except Refused as mistake:
        raise ValueError(str(mistake).removesuffix(".")) from None
    return pattern


class FlakyRule(Section):
    job: JobGlob = "*"
    output: Annotated[str, Field(min_length=1), AfterValidator(_compilable)] | None = None

    @model_validator(mode="after")
    def _is_narrower_than_everything(self) -> Self:
        if self.job == "*" and self.output is None:
            raise ValueError("give `job`, `output` or both")
        return self


class CiConfig(Section):
    comment: Literal["asked", "own", "all"] = "own"
    flaky: OneOrMany[FlakyRule] = ()
    never_flaky: OneOrMany[JobGlob] = ()
    unstable: OneOrMany[JobGlob] = ()
    history_commits: int = Field(default=10, ge=0, le=50)
    history_days: int = Field(default=14, ge=1, le=365)
    retry_flaky: bool = True
    ciflow_wait_minutes: int = Field(default=15, ge=1, le=1440)
