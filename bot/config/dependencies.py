"""The `dependencies` section."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo, model_validator

from bot.config.base import BranchName, KeyMistake, Label, Name, OneOrMany, RepoName, Section, shaped
from bot.pins import Pin, PinConfigError, parse_pin
from bot.versions import ordering

DEFAULT_VARIANT = "default"
_OPTIONS_OF = {"git": {"tag", "branch"}, "pypi": {"index"}, "image": {"tag"}}


def _pin(given: Any) -> Pin:
    if not isinstance(given, dict):
        raise ValueError("expected a pin, such as `{file: PATH}`")
    try:
        return parse_pin(given)
    except PinConfigError as mistake:
        raise KeyMistake(mistake.key or (), mistake.message) from None


def _specifier(text: str) -> str:
    if ordering.specifier(text) is None:
        raise ValueError("expected a version specifier, such as `<8.3`")
    return text


def _reason(given: Any) -> Any:
    switches = {"true": "frozen", "yes": "frozen", "false": None, "no": None}
    return switches.get(str(given).lower(), given)


def _without_ciflow_prefix(name: str) -> str:
    return name.removeprefix("ciflow/")


PinConfig = Annotated[Pin, PlainValidator(_pin)]
CiflowName = Annotated[
    str, AfterValidator(_without_ciflow_prefix), shaped(r"(?!.*\.\.)\w[\w./-]*", "a name that fits in a tag")
]


class SourceConfig(Section):
    git: Annotated[str, shaped(r"(?!-|\w+::)\S.*", "a git URL or a path")] | None = None
    pypi: Name | None = None
    image: Annotated[str, shaped(r"\w[\w./:-]*", "an image name, with no tag")] | None = None
    tag: str | None = None
    branch: BranchName | None = None
    index: Annotated[str, shaped(r"https?://\S+", "an http(s) URL")] | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds = self.model_fields_set & _OPTIONS_OF.keys()
        if len(kinds) != 1:
            raise ValueError("a source needs exactly one of `git`, `pypi` and `image`")
        (kind,) = kinds
        for key in sorted(self.model_fields_set - _OPTIONS_OF[kind] - kinds):
            raise KeyMistake(key, f"does not go with `{kind}`")
        if self.tag and self.branch:
            raise KeyMistake("branch", "a git source follows tags or a branch, not both")
        if self.tag is not None and self.tag.count("{version}") != 1:
            raise KeyMistake("tag", "the template needs `{version}`, once")
        return self


class Variant(Section):
    pins: OneOrMany[PinConfig] = ()
    requires: OneOrMany[SourceConfig] = ()
    frozen: Annotated[str | None, BeforeValidator(_reason)] = None


class Dependency(Variant):
    source: SourceConfig | None = None
    variants: dict[Name, Variant] = {}
    labels: OneOrMany[Label] = ()
    ciflow: OneOrMany[CiflowName] = ()
    reviewers: OneOrMany[Annotated[str, AfterValidator(lambda name: name.removeprefix("@"))]] = ()
    allowed: Annotated[str, AfterValidator(_specifier)] | None = None
    cooldown_days: float = Field(default=0, ge=0, le=3650)
    lockstep: bool = True
    automerge: bool = False
    companions: OneOrMany[RepoName] = ()

    @model_validator(mode="after")
    def _has_pins(self, info: ValidationInfo) -> Self:
        must_declare = info.context and not info.context["discover"]
        if must_declare and not self.pins and not self.variants:
            raise ValueError("a dependency needs `pins` or `variants`, unless `discover` is on")
        for name, variant in self.variants.items():
            if must_declare and not variant.pins:
                raise KeyMistake(("variants", name), "a variant needs `pins`")
            if name == DEFAULT_VARIANT and (self.pins or self.requires):
                raise KeyMistake(("variants", name), "that name is taken by the dependency's own `pins`")
        return self

    @property
    def all_variants(self) -> dict[str, Variant]:
        """Every variant, by name.

        The dependency's own `pins` and `requires` are one more variant. Its `frozen` covers them all.
        """
        own: dict[str, Variant] = {DEFAULT_VARIANT: self} if self.pins or self.requires else {}
        return own | {
            name: variant.model_copy(update={"frozen": variant.frozen or self.frozen})
            for name, variant in self.variants.items()
        }
