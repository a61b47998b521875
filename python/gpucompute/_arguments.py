"""Python's ways to give a shape, axes or a choice."""
import operator
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TypeVar

Ints = int | Sequence[int]
Choice = TypeVar("Choice", bound=Enum)


def as_ints(given: Ints) -> tuple[int, ...]:
    try:
        return (operator.index(given),)  # type: ignore[arg-type]
    except TypeError:
        if not isinstance(given, Iterable):
            raise
        return tuple(map(operator.index, given))


def choice(kind: type[Choice], name: str, parameter: str) -> Choice:
    if name not in kind.__members__:
        raise ValueError(f"{parameter} is {name!r}, and must be one of {list(kind.__members__)}")
    return kind[name]
