"""The schemas made from annotations treat everything that relbot stores as pydantic's own would."""

import importlib
import pkgutil
from dataclasses import is_dataclass
from datetime import date

import pytest
from hypothesis import given, settings, strategies
from pydantic import TypeAdapter
from pydantic_core import SchemaSerializer, SchemaValidator, ValidationError

from bot import features
from bot.core.events import TypedEvent
from bot.core.model import CommandComment
from bot.core.schemas import schema_of
from bot.discovery.cache import FileScan
from bot.features.bisect.rules.state import Bisection
from bot.features.merge.rules.requests import WaitingMerge
from bot.features.release.release_pulls import EligibilityState
from bot.features.release.waiting_picks import PicksState
from bot.pulls.provenance import Provenance

for module in pkgutil.walk_packages(features.__path__, "bot.features."):
    importlib.import_module(module.name)  # a feature declares its own events

EVENTS = [each for each in TypedEvent.__subclasses__() if each.__module__.startswith("bot.")]
STORED = [Bisection, CommandComment, EligibilityState, FileScan, PicksState, Provenance, WaitingMerge]
VALUES = {
    "str": strategies.sampled_from(["", "a", "1"]),
    "int": strategies.integers(0, 2) | strategies.just("3"),
    "float": strategies.sampled_from([0, 1.5]),
    "bool": strategies.booleans(),
    "any": strategies.sampled_from([None, "a", 1, [1], {}]),
}


def contents(schema):
    """JSON that fits a schema, or nearly."""
    match schema:
        case {"type": "dataclass", "schema": {"fields": described}}:
            keys = {True: {}, False: {"added later": VALUES["any"]}}
            for each in described:
                is_required = each["schema"]["type"] != "default"
                keys[is_required][each.get("validation_alias", each["name"])] = contents(each["schema"])
            return strategies.fixed_dictionaries(keys[True], optional=keys[False])
        case {"type": "nullable", "schema": inner}:
            return contents(inner) | VALUES["any"]
        case {"schema": inner}:
            return contents(inner)
        case {"variadic_item_index": 0, "items_schema": [item]} | {"type": "list", "items_schema": item}:
            return strategies.lists(contents(item), max_size=2)
        case {"items_schema": items}:
            return strategies.tuples(*map(contents, items)).map(list)
        case {"keys_schema": key, "values_schema": value}:
            return strategies.dictionaries(contents(key), contents(value), max_size=2)
        case {"expected": expected}:
            return strategies.sampled_from(expected)
    return VALUES.get(schema["type"], VALUES["any"])


def outcome(validator, serialiser, content):
    try:
        value = validator.validate_python(content)
    except ValidationError as invalid:
        return [(error["loc"], error["msg"]) for error in invalid.errors()]
    written = (
        serialiser.to_python(value, mode="json", by_alias=True, exclude_defaults=omit)
        for omit in (True, False)
    )
    return value, *written


@pytest.mark.parametrize("model", [*filter(is_dataclass, EVENTS), *STORED], ids=lambda model: model.__name__)
def test_what_is_stored_is_read_and_written_as_by_pydantic(model):
    schema, theirs = schema_of(model), TypeAdapter(model)
    ours = SchemaValidator(schema), SchemaSerializer(schema)

    @given(contents(schema))
    @settings(max_examples=25, deadline=None, derandomize=True, database=None)
    def agree(content):
        assert outcome(*ours, content) == outcome(theirs.validator, theirs.serializer, content)

    agree()


def test_any_other_type_is_left_to_pydantic():
    validator = SchemaValidator(schema_of(tuple[date, set[int]]))

    assert validator.validate_python(["2027-01-15", ["1"]]) == (date(2027, 1, 15), {1})
