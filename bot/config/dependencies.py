"""The `dependencies` section."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic_core import ValidationError

from bot.config.base import KeyMistake, Label, Name, OneOrMany, RepoName, shaped
from bot.config.section import Alias, Section, ValidationContext
from bot.config.sources import SourceConfig
from bot.core.markdown import codes
from bot.core.schemas import After, Before, Limits, Parsed
from bot.pins import Pin, PinConfigError, parse_pin
from bot.versions.scheme import Scheme
from bot.versions.schemes import LOOSE, SCHEMES
from bot.versions.steps import STEPS, Step

DEFAULT_VARIANT = "default"


def _pin(given: Any) -> Pin:
    if not isinstance(given, dict):
        raise ValueError("expected a pin, such as `{file: PATH}`")
    try:
        return parse_pin(given)
    except PinConfigError as mistake:
        raise KeyMistake(mistake.key or (), mistake.message) from None


def _scheme(given: Any) -> Scheme:
    if str(given).lower() not in SCHEMES:
        raise ValueError(f"expected {codes(SCHEMES, 'or')}")
    return SCHEMES[given.lower()]


def _reason(given: Any) -> Any:
    switches = {"true": "frozen", "yes": "frozen", "false": None, "no": None}
    return switches.get(str(given).lower(), given)


def _without_ciflow_prefix(name: str) -> str:
    return name.removeprefix("ciflow/")


PinConfig = Annotated[Pin, Parsed(_pin)]
CiflowName = Annotated[
    str, After(_without_ciflow_prefix), shaped(r"(?!.*\.\.)\w[\w./-]*", "a name that fits in a tag")
]


class Variant(Section):
    pins: OneOrMany[PinConfig] = ()
    requires: OneOrMany[SourceConfig] = ()
    frozen: Annotated[str | None, Before(_reason)] = None


_Days = Annotated[float, Limits(ge=0, le=3650)]


class Cooldown(Section):
    """Days, by the step that a release is."""

    patch: _Days = 0
    minor: _Days = 0
    major: _Days = 0


def _cooldown(given: Any) -> float | Cooldown:
    if isinstance(given, dict):
        return Cooldown.model_validate(given)
    try:
        return Cooldown(patch=given).patch
    except ValidationError:
        raise ValueError(
            "expected a number from 0 to 3650, or one for each of `patch`, `minor` and `major`"
        ) from None


class Policy(Section):
    """The keys of a dependency that `defaults` may set too."""

    labels: OneOrMany[Label] = ()
    ciflow: OneOrMany[CiflowName] = ()
    reviewers: OneOrMany[Annotated[str, After(lambda name: name.removeprefix("@"))]] = ()
    allowed: str | None = None
    cooldown_days: Annotated[float | Cooldown, Parsed(_cooldown)] = 0
    max_step: Literal["none", "patch", "minor", "major"] = "major"
    separate: Literal["none", "minor", "major"] = "none"
    lockstep: bool = True
    automerge: bool = False
    bisect: bool = False
    companions: OneOrMany[RepoName] = ()

    def checked(self, context: ValidationContext) -> Self:
        # Defaults serve every scheme, and discovery may have yet to find the source.
        is_open = not isinstance(self, Dependency) or (
            context and context["discover"] and not self.model_fields_set & {"source", "own_scheme"}
        )
        schemes = SCHEMES.values() if is_open else [self.scheme]
        if self.allowed is not None and not any(each.is_range(self.allowed) for each in schemes):
            raise KeyMistake("allowed", "expected a version specifier, such as `<8.3`")
        return self

    @property
    def scheme(self) -> Scheme:
        return LOOSE

    def cooldown_for(self, step: Step) -> float:
        days = self.cooldown_days
        return getattr(days, step) if isinstance(days, Cooldown) else days

    def takes(self, step: Step) -> bool:
        """Whether relbot may choose such a step by itself."""
        return self.max_step != "none" and STEPS.index(step) <= STEPS.index(self.max_step)

    @property
    def separate_steps(self) -> tuple[Step, ...]:
        """The steps that each get a PR of their own from the check."""
        return () if self.separate == "none" else STEPS[STEPS.index(self.separate) :]


class Dependency(Policy, Variant):
    own_scheme: Annotated[Scheme | None, Parsed(_scheme), Alias("scheme")] = None
    source: SourceConfig | None = None
    variants: dict[Name, Variant] = {}

    def checked(self, context: ValidationContext) -> Self:
        super().checked(context)
        must_declare = context and not context["discover"]
        if must_declare and not self.pins and not self.variants:
            raise ValueError("a dependency needs `pins` or `variants`, unless `discover` is on")
        for name, variant in self.variants.items():
            if must_declare and not variant.pins:
                raise KeyMistake(("variants", name), "a variant needs `pins`")
            if name == DEFAULT_VARIANT and (self.pins or self.requires):
                raise KeyMistake(("variants", name), "that name is taken by the dependency's own `pins`")
        if self.source and self.own_scheme:
            return self.model_copy(update={"source": self.source.with_scheme(self.own_scheme)})
        return self

    @property
    def scheme(self) -> Scheme:
        return self.own_scheme or (self.source.scheme if self.source else LOOSE)

    def with_sources(self, changed: Callable[[SourceConfig], SourceConfig]) -> Self:
        """A copy in which its source, and each that a variant requires, has gone through a function."""

        def requires(variant: Variant) -> dict[str, Any]:
            return {"requires": tuple(map(changed, variant.requires))}

        variants = {name: each.model_copy(update=requires(each)) for name, each in self.variants.items()}
        source = self.source and changed(self.source)
        return self.model_copy(update={**requires(self), "source": source, "variants": variants})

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
