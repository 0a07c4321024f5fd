"""`@frozen` behaves as `@dataclass(frozen=True)` does: every test runs on both."""

import copy
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace
from functools import cached_property

import pytest

from bot.core.frozen import frozen


@pytest.fixture(params=[frozen, dataclass(frozen=True)], ids=["frozen", "dataclass"])
def declare(request):
    return request.param


@pytest.fixture
def pin(declare):
    @declare
    class Pin:
        path: str
        line: int = 1
        notes: list[str] = field(default_factory=list, compare=False)
        token: str = field(default="", repr=False)

        def __post_init__(self):
            if self.line < 1:
                raise ValueError("no such line")

        @cached_property
        def place(self):
            return f"{self.path}:{self.line}"

    return Pin


def test_fields_are_given_by_place_or_by_name_or_take_their_defaults(pin):
    assert asdict(pin("a", 2, token="t")) == {"path": "a", "line": 2, "notes": [], "token": "t"}
    assert asdict(pin(notes=["n"], path="a")) == {"path": "a", "line": 1, "notes": ["n"], "token": ""}
    assert pin("a").notes is not pin("a").notes


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ((), {}),
        ((), {"line": 2}),
        (("a",), {"path": "b"}),
        (("a",), {"lines": 2}),
        (("a", 1, []), {"secret": "t"}),
        (("a", 1, [], "t", "more"), {}),
    ],
)
def test_arguments_that_do_not_fit_are_refused(pin, values, named):
    with pytest.raises(TypeError):
        pin(*values, **named)


def test_post_init_sees_the_fields(pin):
    with pytest.raises(ValueError, match="no such line"):
        replace(pin("a"), line=0)


def test_equal_means_of_one_class_and_equal_in_the_compared_fields(pin):
    class Other(pin):
        pass

    assert len({pin("a"), pin("a", notes=["n"]), pin("a", 2), Other("a")}) == 3
    assert pin("a") != ("a", 1, [], "")


def test_a_hidden_field_is_not_shown(pin):
    assert repr(pin("a", token="secret")).endswith("Pin(path='a', line=1, notes=[])")


def test_nothing_can_be_changed(pin):
    with pytest.raises(FrozenInstanceError):
        pin("a").line = 2
    with pytest.raises(FrozenInstanceError):
        del pin("a").line


def test_a_cached_property_is_no_field(pin):
    first = pin("a")

    assert first.place == "a:1"
    assert first == pin("a") == copy.deepcopy(first)
    assert replace(first, line=2).place == "a:2"


def test_a_subclass_adds_fields_and_keeps_its_own_methods(declare, pin):
    @declare
    class Ranged(pin):
        last: int = 0

        def __repr__(self):
            return f"{self.place}-{self.last}"

    assert repr(Ranged("a", 2, last=5)) == "a:2-5"
    assert Ranged("a", last=5) != Ranged("a", last=6)
