"""Sums of products: of matrices, and convolutions."""
import math
from collections.abc import Callable, Sequence
from typing import Literal

from numpy.lib.array_utils import normalize_axis_tuple

from . import _core
from ._arguments import Ints, as_ints, choice
from ._array import Array, as_array, device_of, result
from ._fusing import Value
from ._manipulation import moveaxis, permute_dims, reshape

__all__ = ["convolve", "correlate", "matmul", "matrix_transpose", "tensordot", "vecdot"]

Mode = Literal["full", "same", "valid"]


def _on_one_device(x1: Array, x2: Array) -> tuple[Array, Array]:
    device = device_of(x1, x2)
    return as_array(x1, device), as_array(x2, device)


def matmul(x1: Array, x2: Array, /) -> Array:
    """`x1 @ x2`."""
    x1, x2 = _on_one_device(x1, x2)
    return x1 @ x2


def matrix_transpose(x: Array, /) -> Array:
    """`x.mT`."""
    return as_array(x).mT


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The sum of `conj(x1) * x2` along an axis."""
    left, right = (moveaxis(x, axis, -1)._value for x in _on_one_device(x1, x2))
    device = device_of(x1, x2)
    product = device._queue.matmul(_core.conj(left).expand_dims(-2), right.expand_dims(-1))
    return Array(product.at(-1, 0).at(-1, 0), device)


def tensordot(x1: Array, x2: Array, /, *,
              axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """Sums products over pairs of axes: those named, or the last of `x1` and the first of `x2`."""
    x1, x2 = _on_one_device(x1, x2)
    first, second = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    summed1 = normalize_axis_tuple(as_ints(first), x1.ndim)
    summed2 = normalize_axis_tuple(as_ints(second), x2.ndim)
    lengths = [x1.shape[axis] for axis in summed1]
    if lengths != [x2.shape[axis] for axis in summed2]:
        raise ValueError(f"the axes {summed1} of {x1.shape} and {summed2} of {x2.shape} differ")

    def as_rows(x: Array, summed: tuple[int, ...]) -> tuple[Array, list[int]]:
        kept = [axis for axis in range(x.ndim) if axis not in summed]
        shape = [x.shape[axis] for axis in kept]
        rows = reshape(permute_dims(x, (*kept, *summed)), (math.prod(shape), math.prod(lengths)))
        return rows, shape

    (rows1, shape1), (rows2, shape2) = as_rows(x1, summed1), as_rows(x2, summed2)
    return reshape(rows1 @ rows2.mT, shape1 + shape2)


def _slide(function: Callable[[Value, Value, _core.ConvolveOptions], _core.Expr], x: Array,
           filter: Array, mode: Mode, axes: Ints | None) -> Array:
    x, filter = _on_one_device(x, filter)
    if axes is not None and not as_ints(axes):
        raise ValueError("axes is empty; None takes all")
    options = _core.ConvolveOptions.of(() if axes is None else as_ints(axes),
                                       choice(_core.ConvolveMode, mode, "mode"))
    return result(function(x._value, filter._value, options), x.device)


def convolve(x: Array, filter: Array, /, mode: Mode = "full", *, axes: Ints | None = None) -> Array:
    """As scipy.signal.convolve, along `axes`. The others broadcast."""
    return _slide(_core.convolve, x, filter, mode, axes)


def correlate(x: Array, filter: Array, /, mode: Mode = "full", *,
              axes: Ints | None = None) -> Array:
    """As scipy.signal.correlate, along `axes`. The others broadcast."""
    return _slide(_core.correlate, x, filter, mode, axes)
