"""Declares frozen dataclasses that are quick to import.

`@dataclass(frozen=True)` compiles six methods for each class, and a command loads over a hundred classes.
The classes here share one set of methods. They are still dataclasses, to `field`, `replace` and `asdict`.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, NoReturn, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """Does what `@dataclass(frozen=True)` does, for a class whose fields are all arguments of `__init__`."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work out a signature to put there
    declared: Any = dataclass(cls, init=False, repr=False, eq=False)
    compared = attrgetter("__class__", *(each.name for each in fields(declared) if each.compare))

    def equals(self: object, other: object) -> Any:
        return compared(self) == compared(other) if type(other) is type(self) else NotImplemented

    methods = {
        "__init__": _initialiser(declared),
        "__eq__": equals,
        "__hash__": lambda self: hash(compared(self)),
        "__repr__": _shown,
        "__setattr__": _refuse,
        "__delattr__": _refuse,
    }
    for name in methods.keys() - vars(cls).keys():
        setattr(cls, name, methods[name])
    return cls


def _initialiser(cls: Any) -> Callable[..., None]:
    names = [each.name for each in fields(cls)]
    defaults = {each.name: each.default for each in fields(cls) if each.default is not MISSING}
    factories = {e.name: e.default_factory for e in fields(cls) if e.default_factory is not MISSING}
    finish = getattr(cls, "__post_init__", None)
    left_after = {count: set(names[count:]) for count in range(len(names) + 1)}

    def initialise(self: object, /, *values: object, **named: object) -> None:
        state = {**defaults, **named}
        state.update(zip(names, values))  # noqa: B905
        for name in factories:
            if name not in state:
                state[name] = factories[name]()
        left = left_after.get(len(values))
        if left is None or len(state) != len(names) or not left.issuperset(named):
            raise TypeError(f"{cls.__name__} takes {names}, not {len(values)} values and {list(named)}")
        vars(self).update(state)
        if finish:
            finish(self)

    return initialise


def _shown(self: Any) -> str:
    values = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(values)})"


def _refuse(self: object, name: str, value: object = None) -> NoReturn:
    raise FrozenInstanceError(f"cannot change field {name!r}")
