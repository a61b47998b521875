"""The same elements in another arrangement."""
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._arguments import Ints, as_ints, choice
from ._array import Array, Number, as_array, device_of, result, value_of
from ._fusing import Value
from ._indexing import as_formula, reshaped

__all__ = ["broadcast_arrays", "broadcast_to", "concat", "expand_dims", "flip", "moveaxis", "pad",
           "permute_dims", "repeat", "reshape", "roll", "sliding_window", "squeeze", "stack",
           "tile", "unstack"]


def flattened(x: Array) -> _core.Expr:
    return as_formula(x._value).reshape((x.size,))


def reshape(x: Array, /, shape: Ints, *, copy: bool | None = None) -> Array:
    """The elements in C order with another shape, in which one length may be -1."""
    x, lengths = as_array(x), as_ints(shape)
    if copy:
        return result(as_formula(x._value).reshape(lengths), x.device)
    if copy is False or x._is_read_only:
        x._tensor()  # Only its strides can tell whether this takes a copy.
    return x._view(lambda value: reshaped(value, lengths) if copy is None
                   else value.reshape(lengths))


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """A view whose axis i is `axes[i]`."""
    x, order = as_array(x), as_ints(axes)
    if len(order) != x.ndim:
        raise ValueError(f"the axes {order} must name each of the {x.ndim} axes once")
    return x._view(lambda value: value.transpose(order))


def moveaxis(x: Array, source: Ints, destination: Ints, /) -> Array:
    """A view with some axes in new places, and the others in their order."""
    sources = normalize_axis_tuple(as_ints(source), x.ndim, "source")
    places = normalize_axis_tuple(as_ints(destination), x.ndim, "destination")
    if len(sources) != len(places):
        raise ValueError(f"the sources {source} and the destinations {destination} must pair up")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return permute_dims(x, order)


def expand_dims(x: Array, /, axis: int = 0) -> Array:
    """A view with a new axis of length 1."""
    x = as_array(x)
    place = normalize_axis_index(axis, x.ndim + 1)
    return x._view(lambda value: value.expand_dims(place))


def squeeze(x: Array, /, axis: Ints) -> Array:
    """A view without these axes, whose length is 1."""
    x = as_array(x)
    axes = sorted(normalize_axis_tuple(as_ints(axis), x.ndim), reverse=True)

    def view(value: Value) -> Value:
        for one in axes:
            value = value.squeeze(one)
        return value

    return x._view(view)


def flip(x: Array, /, *, axis: Ints | None = None) -> Array:
    """A view with these axes reversed, by default all."""
    x = as_array(x)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(as_ints(axis), x.ndim)
    return x[tuple(slice(None, None, -1 if one in axes else 1) for one in range(x.ndim))]


def broadcast_to(x: Array, /, shape: Ints) -> Array:
    """A view that repeats elements, and so cannot be written."""
    lengths = as_ints(shape)
    return as_array(x)._view(lambda value: value.broadcast_to(lengths), is_read_only=True)


def broadcast_arrays(*arrays: Array) -> list[Array]:
    """Views of the arrays with one shape."""
    shape = np.broadcast_shapes(*(array.shape for array in arrays))
    return [as_array(array) if array.shape == shape else broadcast_to(array, shape)
            for array in arrays]


def sliding_window(x: Array, length: int, /, *, step: int = 1, axis: int = -1) -> Array:
    """A view of windows that start `step` apart. `axis` counts them, and a last one is added."""
    return as_array(x)._view(lambda value: value.sliding_window(axis, length, step),
                             is_read_only=True)


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each index of an axis."""
    return tuple(moveaxis(as_array(x), axis, 0))


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Array:
    """Joins arrays along an axis, or with None, flattened."""
    device = device_of(*arrays)
    parts = [as_array(array, device) for array in arrays]
    values = [flattened(part) if axis is None else part._value for part in parts]
    return result(_core.concatenate(values, axis or 0), device)


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    device = device_of(*arrays)
    return result(_core.stack([as_array(array, device)._value for array in arrays], axis), device)


def roll(x: Array, /, shift: Ints, *, axis: Ints | None = None) -> Array:
    """Shifts elements towards higher indices, wrapping around. With no axis, as if flat."""
    x = as_array(x)
    axes = () if axis is None else as_ints(axis)
    shifts = as_ints(shift) if axes or axis is None else (0,)
    return result(_core.roll(x._value, shifts, axes), x.device)


def tile(x: Array, repetitions: Ints, /) -> Array:
    """Repeats the array as a whole along its last axes."""
    x = as_array(x)
    return result(_core.tile(x._value, as_ints(repetitions)), x.device)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    """Repeats each element along an axis, or with None, flattened. An array of counts waits."""
    x = as_array(x)
    values = flattened(x) if axis is None else x._value
    if isinstance(repeats, int | np.integer):
        return result(_core.repeat(values, int(repeats), axis or 0), x.device)
    return result(x.device._queue.repeat(values, value_of(repeats, x.device), axis or 0), x.device)


def pad(x: Array, /, pad_width: int | Sequence[int] | Sequence[Sequence[int]],
        mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant", *,
        constant_values: Number = 0) -> Array:
    """Adds a border, as numpy.pad does."""
    x = as_array(x)
    before, after = np.broadcast_to(pad_width, (x.ndim, 2)).T.tolist()
    if x.dtype.kind in "iu" and isinstance(constant_values, int | np.integer):
        if int(float(constant_values)) != int(constant_values):
            raise ValueError(f"pad takes its constant as a double, which is not {constant_values}")
    kind = choice(_core.PadMode, mode, "mode")
    return result(_core.pad(x._value, as_ints(before), as_ints(after), kind, constant_values),
                  x.device)
