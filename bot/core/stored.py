"""Reads and writes stored JSON through dataclasses. Fields that a newer release added are ignored."""

from functools import cache
from typing import Any, TypeVar

from pydantic_core import SchemaSerializer, SchemaValidator, ValidationError

from bot.core.errors import Failed
from bot.core.schemas import schema_of

Model = TypeVar("Model")


def stored_as(key: str) -> dict[str, str]:
    """The metadata of a dataclass field whose stored key differs from its name."""
    return {"alias": key}


# The metadata of an optional field that was added to a format. It is stored only when it is set.
ADDED = {"exclude_if": lambda value: value is None}


def read(model: type[Model], content: object) -> Model:
    """Builds the model from JSON values. Raises Failed, with the place, if they do not fit."""
    try:
        value: Model = _validator(model).validate_python(content)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join([model.__name__, *map(str, first["loc"])])
        raise Failed(f"What was stored does not fit at `{place}`: {first['msg']}.") from None
    return value


def read_if_fits(model: type[Model], content: object) -> Model | None:
    """Builds the model, and treats content that does not fit as absent, so that it grants nothing."""
    try:
        return None if content is None else read(model, content)
    except Failed:
        return None


def write(value: object, *, omit_defaults: bool = False) -> dict[str, Any]:
    """The JSON values of a model, under their stored keys."""
    serialiser = _serialiser(type(value))  # type: ignore[arg-type]
    return dict(serialiser.to_python(value, mode="json", by_alias=True, exclude_defaults=omit_defaults))


@cache
def _validator(model: type) -> SchemaValidator:
    return SchemaValidator(schema_of(model))


@cache
def _serialiser(model: type) -> SchemaSerializer:
    return SchemaSerializer(schema_of(model))
