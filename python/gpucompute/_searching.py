"""Sorting, finding and picking elements."""
from typing import Literal, NamedTuple

from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._arguments import choice
from ._array import Array, Operand, as_array, result, value_of
from ._indexing import as_formula

__all__ = ["argsort", "nonzero", "scatter", "searchsorted", "sort", "take", "take_along_axis",
           "top_k", "unique_all", "unique_counts", "unique_inverse", "unique_values"]

IndexMode = Literal["check", "wrap", "clip"]


def _reversed(x: _core.Expr, axis: int) -> _core.Expr:
    return x.slice(axis, None, None, -1)


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """Sorts along an axis, with NaN as the largest. It is always stable."""
    x = as_array(x)
    values = as_formula(x._value)
    if not descending:
        return result(_core.sort(values, axis), x.device)
    return result(_reversed(_core.sort(_reversed(values, axis), axis), axis), x.device)


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """Where each element of sort() came from."""
    x = as_array(x)
    values = as_formula(x._value)
    if not descending:
        return result(_core.argsort(values, axis), x.device)
    from_the_end = _reversed(_core.argsort(_reversed(values, axis), axis), axis)
    return result(_core.subtract(x.shape[axis] - 1, from_the_end), x.device)


def top_k(x: Array, k: int, /, *, axis: int = -1) -> tuple[Array, Array]:
    """The `k` largest values along an axis, largest first, and their indices."""
    x = as_array(x)
    values, indices = x.device._queue.top_k(x._value, k, axis)
    return Array(values, x.device), Array(indices, x.device)


def searchsorted(x1: Array, x2: Operand, /, *, side: Literal["left", "right"] = "left",
                 sorter: Array | None = None) -> Array:
    """How many elements of the sorted `x1` come before each of `x2`."""
    if side not in ("left", "right"):
        raise ValueError(f"side is {side!r}, and must be 'left' or 'right'")
    x1 = as_array(x1) if sorter is None else take(x1, sorter)
    return result(_core.searchsorted(x1._value, value_of(x2, x1.device), side == "right"),
                  x1.device)


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """For each axis, the indices of the values that are not zero. Waits for their number."""
    x = as_array(x)
    return tuple(Array(indices, x.device) for indices in x.device._queue.nonzero(x._value))


def take(x: Array, indices: Array, /, *, axis: int | None = None,
         mode: IndexMode = "check") -> Array:
    """`x[..., indices, ...]` along an axis, or with None, of the flattened array."""
    x = as_array(x)
    values = as_formula(x._value).reshape((x.size,)) if axis is None else x._value
    kind = choice(_core.IndexMode, mode, "mode")
    return result(_core.take(values, value_of(indices, x.device), axis or 0, kind), x.device)


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Array:
    """Picks from each line along an axis with indices of its own, as those of argsort()."""
    x = as_array(x)
    return result(_core.take_along_axis(x._value, value_of(indices, x.device), axis,
                                        _core.IndexMode.check), x.device)


def scatter(out: Array, indices: Array, values: Operand, /, *, axis: int = 0,
            combine: Literal["assign", "add", "min", "max"] = "assign",
            mode: IndexMode = "check") -> None:
    """Combines `out[..., indices, ...]` with the values, in place. Equal indices all count."""
    if not isinstance(out, Array):
        raise TypeError(f"scatter writes to an array on a device, not to {type(out).__name__}")
    target, device = out._for_writing(), out.device
    device._queue.scatter(target, value_of(indices, device), value_of(values, device),
                          normalize_axis_index(axis, out.ndim),
                          choice(_core.Combine, combine, "combine"),
                          choice(_core.IndexMode, mode, "mode"))


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_all(x: Array, /) -> UniqueAll:
    """The distinct values in order, where each first occurs, which each element is, and counts."""
    x = as_array(x)
    return UniqueAll(*(Array(part, x.device) for part in x.device._queue.unique(x._value)))


def unique_counts(x: Array, /) -> UniqueCounts:
    """Those two parts of unique_all()."""
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: Array, /) -> UniqueInverse:
    """Those two parts of unique_all()."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: Array, /) -> Array:
    """The distinct values in order, among which each NaN is one. Waits for their number."""
    return unique_all(x).values
