"""Reductions and running totals."""
from collections.abc import Callable

from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from . import _core
from ._arguments import Ints, as_ints
from ._array import Array, Operand, as_array, result
from ._dtypes import as_dtype
from ._fusing import Value

__all__ = ["all", "any", "argmax", "argmin", "bincount", "count_nonzero", "cumulative_prod",
           "cumulative_sum", "diff", "histogram", "max", "mean", "median", "min", "prod",
           "quantile", "std", "sum", "var"]

Reduction = Callable[[Value, _core.ReduceOptions], _core.Expr]


def _in_dtype(x: Value, dtype: DTypeLike | None) -> Value:
    return x if dtype is None else _core.cast(x, as_dtype(dtype))


def _reduce(reduction: Reduction, x: Array, axis: Ints | None, keepdims: bool,
            dtype: DTypeLike | None = None) -> Array:
    x = as_array(x)
    terms = _in_dtype(x._value, dtype)
    axes = () if axis is None else as_ints(axis)
    if axis is not None and not axes:  # To the library, no axes are all.
        terms, axes, keepdims = terms.expand_dims(0), (0,), False
    return result(_in_dtype(reduction(terms, _core.ReduceOptions.of(axes, bool(keepdims))), dtype),
                  x.device)


def sum(x: Array, /, *, axis: Ints | None = None, dtype: DTypeLike | None = None,
        keepdims: bool = False) -> Array:
    """The sum, in a fixed order. Integers and booleans give 64 bits unless a dtype is named."""
    return _reduce(_core.sum, x, axis, keepdims, dtype)


def prod(x: Array, /, *, axis: Ints | None = None, dtype: DTypeLike | None = None,
         keepdims: bool = False) -> Array:
    """The product, in the dtype of sum()."""
    return _reduce(_core.prod, x, axis, keepdims, dtype)


def mean(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The mean."""
    return _reduce(_core.mean, x, axis, keepdims)


def var(x: Array, /, *, axis: Ints | None = None, correction: float = 0.0,
        keepdims: bool = False) -> Array:
    """The sum of squared distances from the mean, divided by the count less the correction."""
    return _reduce(lambda terms, how: _core.var(terms, how, correction), x, axis, keepdims)


def std(x: Array, /, *, axis: Ints | None = None, correction: float = 0.0,
        keepdims: bool = False) -> Array:
    """The square root of var()."""
    return _reduce(lambda terms, how: _core.stddev(terms, how, correction), x, axis, keepdims)


def median(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The middle value, or the mean of the two. NaN if any value is."""
    return _reduce(_core.median, x, axis, keepdims)


def quantile(x: Array, q: float, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The value that a share `q` of the others lie below, interpolated linearly."""
    return _reduce(lambda terms, how: _core.quantile(terms, q, how), x, axis, keepdims)


def min(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The smallest value, or NaN if any is."""
    return _reduce(_core.min, x, axis, keepdims)


def max(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The largest value, or NaN if any is."""
    return _reduce(_core.max, x, axis, keepdims)


def argmin(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The index of the first smallest value; with no axis, in C order."""
    return _reduce(_core.argmin, x, axis, keepdims)


def argmax(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The index of the first largest value; with no axis, in C order."""
    return _reduce(_core.argmax, x, axis, keepdims)


def all(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Whether no value is zero."""
    return _reduce(_core.all, x, axis, keepdims)


def any(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Whether some value is not zero."""
    return _reduce(_core.any, x, axis, keepdims)


def count_nonzero(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """How many values are not zero."""
    return _reduce(lambda terms, how: _core.sum(_in_dtype(terms, bool), how), x, axis, keepdims)


def _running(scan: Callable[[Value, int], _core.Expr], x: Array, axis: int | None,
             dtype: DTypeLike | None, initial: int | None) -> Array:
    x = as_array(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"a running total of an array of shape {x.shape} needs an axis")
    terms = _in_dtype(x._value if x.ndim else x._value.expand_dims(0), dtype)
    axis = normalize_axis_index(axis or 0, len(terms.shape))
    totals = _in_dtype(scan(terms, axis), dtype)
    if initial is not None:
        before = [int(one == axis) for one in range(x.ndim)] or [1]
        totals = _core.pad(totals, before, (), _core.PadMode.constant, initial)
    return result(totals, x.device)


def cumulative_sum(x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None,
                   include_initial: bool = False) -> Array:
    """The running sum along an axis, in the dtype of sum()."""
    return _running(_core.cumsum, x, axis, dtype, 0 if include_initial else None)


def cumulative_prod(x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None,
                    include_initial: bool = False) -> Array:
    """The running product along an axis, in the dtype of sum()."""
    return _running(_core.cumprod, x, axis, dtype, 1 if include_initial else None)


def diff(x: Array, /, *, axis: int = -1, n: int = 1, prepend: Operand | None = None,
         append: Operand | None = None) -> Array:
    """The differences of neighbours along an axis, `n` times over."""
    x = as_array(x)
    layer = list(x.shape)
    layer[normalize_axis_index(axis, x.ndim)] = 1
    parts = [as_array(part, x.device)._value for part in (prepend, x, append) if part is not None]
    whole = _core.concatenate([part if part.shape else part.broadcast_to(layer) for part in parts],
                              axis)
    return result(_core.diff(whole, n, axis), x.device)


def histogram(x: Array, /, bins: int, range: tuple[float, float]) -> Array:
    """How many values lie in each of equal bins. Unlike NumPy's, it gives no edges."""
    x = as_array(x)
    return result(x.device._queue.histogram(x._value, bins, *range), x.device)


def bincount(x: Array, /, *, minlength: int = 0) -> Array:
    """How often each of 0, 1, ... occurs. Waits for the largest value."""
    x = as_array(x)
    return result(x.device._queue.bincount(x._value, minlength), x.device)
