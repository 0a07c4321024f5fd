"""The base of the configuration's sections. Its methods are named after those of pydantic's models."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import FrozenInstanceError
from functools import cache
from operator import attrgetter
from typing import Any, NoReturn, Self, dataclass_transform, get_type_hints

from pydantic_core import CoreSchema, SchemaValidator, core_schema

from bot.core.frozen import frozen
from bot.core.schemas import schema_of

ValidationContext = Mapping[str, Any] | None


@frozen
class Alias:
    """In `Annotated`: the key in the file, where it differs from the field's name."""

    key: str


@frozen
class SectionField:
    name: str
    annotation: Any


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Section:
    """An immutable mapping of the file. Each annotated attribute is a key, and its value the default.

    A section's validator is built when a file first has that section.
    """

    model_fields_set: frozenset[str]  # the fields that were given

    def __init__(self, **keys: object) -> None:
        vars(self).update(vars(self.model_validate(keys) if keys else self.model_construct()))

    @classmethod
    def model_validate(cls, given: object, context: ValidationContext = None) -> Self:
        """Makes a section from a file's content. Raises ValidationError, with every mistake."""
        section: Self = cls._validator().validate_python(given, context=context)
        return section

    @classmethod
    def model_construct(cls, given: Collection[str] | None = None, /, **values: object) -> Self:
        """Makes a section from values that need no check. `given` names those that count as set."""
        section = object.__new__(cls)
        vars(section).update(values, model_fields_set=frozenset(values if given is None else given))
        return section

    def model_copy(self, *, update: Mapping[str, object]) -> Self:
        """A copy with other values, which count as set. They are not checked."""
        return self._copy(**update, model_fields_set=self.model_fields_set.union(update))

    def model_dump(self) -> dict[str, Any]:
        """The fields that were given."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    @classmethod
    @cache
    def fields_by_key(cls) -> dict[str, SectionField]:
        by_key = {}
        for name, annotation in get_type_hints(cls, include_extras=True).items():
            aliases = (each.key for each in getattr(annotation, "__metadata__", ()) if type(each) is Alias)
            if not name.startswith(("_", "model_")):
                by_key[next(aliases, name)] = SectionField(name, annotation)
        return by_key

    @classmethod
    def schema(cls) -> CoreSchema:
        """Its schema as a part of another section."""
        return core_schema.with_info_plain_validator_function(
            lambda given, info: given if isinstance(given, cls) else cls.model_validate(given, info.context)
        )

    @classmethod
    def prepared(cls, given: object) -> object:
        """What is validated in place of what is given. A key with no value takes its default."""
        if not isinstance(given, dict):
            return given
        known = cls.fields_by_key()
        return {key: value for key, value in given.items() if value is not None or key not in known}

    def checked(self, context: ValidationContext) -> Self:
        """Checks what concerns several keys, once each is valid. Raises ValueError."""
        return self

    @classmethod
    @cache
    def _validator(cls) -> SchemaValidator:
        described = {
            field.name: core_schema.typed_dict_field(
                schema_of(field.annotation), required=not hasattr(cls, field.name), validation_alias=key
            )
            for key, field in cls.fields_by_key().items()
        }
        values = core_schema.no_info_before_validator_function(
            cls.prepared, core_schema.typed_dict_schema(described, extra_behavior="forbid")
        )
        return SchemaValidator(
            core_schema.with_info_after_validator_function(
                lambda given, info: cls.model_construct(**given).checked(info.context), values
            )
        )

    def _copy(self, **attributes: object) -> Self:
        section = object.__new__(type(self))
        vars(section).update(vars(self), **attributes)
        return section

    @classmethod
    @cache
    def _getter(cls) -> Callable[[object], object]:
        """Makes the function that gives all of a section's values."""
        return attrgetter(*(each.name for each in cls.fields_by_key().values()))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._getter()(self) == self._getter()(other)

    def __hash__(self) -> int:
        return hash(self._getter()(self))

    def __repr__(self) -> str:
        values = (f"{each.name}={getattr(self, each.name)!r}" for each in self.fields_by_key().values())
        return f"{type(self).__name__}({', '.join(values)})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise FrozenInstanceError(f"cannot change field {name!r}")
