"""Turns type annotations into schemas for `pydantic_core`, which validates and serialises.

pydantic does the same for every type there is, but importing it and building its schemas would be a fifth
of a command's time. So the common types are translated here, and only the others are left to pydantic.
"""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin, get_type_hints

from pydantic_core import CoreSchema, core_schema

from bot.core.frozen import frozen

_SIMPLE: dict[object, Callable[[], CoreSchema]] = {
    str: core_schema.str_schema,
    int: core_schema.int_schema,
    float: core_schema.float_schema,
    bool: core_schema.bool_schema,
    Any: core_schema.any_schema,
}


@frozen
class Before:
    """In `Annotated`: a function that prepares what is given. Like the next two, it may raise ValueError."""

    function: Callable[[Any], Any]


@frozen
class After:
    """In `Annotated`: a function that checks or tidies a value which has the right type."""

    function: Callable[[Any], Any]


@frozen
class Parsed:
    """In `Annotated`: a function that makes the value from whatever is given."""

    function: Callable[[Any], Any]


class Limits:
    """In `Annotated`: bounds such as `ge=0` or `min_length=1`."""

    def __init__(self, **bounds: float) -> None:
        self.bounds = bounds


def schema_of(annotation: Any) -> CoreSchema:
    """A type's schema. A class gives its own by a method `schema`."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _marked(*parts)
    if origin in (Union, UnionType):
        return _union(parts)
    if origin is Literal:
        return core_schema.literal_schema(list(parts))
    if origin is tuple:
        items = [schema_of(part) for part in parts if part is not ...]
        return core_schema.tuple_schema(items, variadic_item_index=0 if ... in parts else None)
    if origin is list:
        return core_schema.list_schema(*map(schema_of, parts))
    if origin in (dict, Mapping):
        return core_schema.dict_schema(*map(schema_of, parts))
    return _class(annotation)


def _class(annotation: Any) -> CoreSchema:
    schema: CoreSchema
    if annotation in _SIMPLE:
        schema = _SIMPLE[annotation]()
    elif is_dataclass(annotation):
        schema = _dataclass(annotation)
    elif hasattr(annotation, "schema"):
        schema = annotation.schema()
    else:
        from pydantic import TypeAdapter

        schema = TypeAdapter(annotation).core_schema
    return schema


def _marked(annotation: Any, *marks: object) -> CoreSchema:
    parse = next((mark.function for mark in marks if isinstance(mark, Parsed)), None)
    schema = core_schema.no_info_plain_validator_function(parse) if parse else schema_of(annotation)
    innermost = cast("dict[str, object]", schema)
    for mark in marks:
        if isinstance(mark, Limits):
            innermost.update(mark.bounds)
        elif isinstance(mark, Before):
            schema = core_schema.no_info_before_validator_function(mark.function, schema)
        elif isinstance(mark, After):
            schema = core_schema.no_info_after_validator_function(mark.function, schema)
    return schema


def _union(parts: tuple[Any, ...]) -> CoreSchema:
    first, *others = (schema_of(part) for part in parts if part is not NoneType)
    schema = core_schema.union_schema([first, *others]) if others else first
    return core_schema.nullable_schema(schema) if NoneType in parts else schema


def _dataclass(cls: Any) -> CoreSchema:
    types = get_type_hints(cls, include_extras=True)
    described = [_field(each, types[each.name]) for each in fields(cls)]
    arguments = core_schema.dataclass_args_schema(cls.__name__, described)
    names = [each.name for each in fields(cls)]
    return core_schema.dataclass_schema(cls, arguments, names, post_init=hasattr(cls, "__post_init__"))


def _field(field: Field[Any], annotation: Any) -> core_schema.DataclassField:
    schema, alias = schema_of(annotation), field.metadata.get("alias")
    if field.default is not MISSING:
        schema = core_schema.with_default_schema(schema, default=field.default)
    elif field.default_factory is not MISSING:
        schema = core_schema.with_default_schema(schema, default_factory=field.default_factory)
    return core_schema.dataclass_field(
        field.name,
        schema,
        validation_alias=alias,
        serialization_alias=alias,
        serialization_exclude_if=field.metadata.get("exclude_if"),
    )
