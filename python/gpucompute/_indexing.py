"""NumPy's subscripts, as a view followed by one `take` or `scatter`."""
import math
from collections.abc import Sequence
from types import EllipsisType

from . import _core, _dtypes
from ._fusing import Value

Index = int | slice | EllipsisType | Value | None
_CHECK = _core.IndexMode.check


def _axes_taken(index: Index) -> int:
    if isinstance(index, Value) and index.dtype == _dtypes.bool_:
        return len(index.shape)
    return 0 if index is None or index is ... else 1


def _sliced(x: Value, axis: int, index: slice) -> Value:
    start, stop, step = index.indices(x.shape[axis])
    count = len(range(start, stop, step))
    if count <= 1:  # Then the step may be beyond 64 bits.
        return x.slice(axis, start, start + count, 1)
    return x.slice(axis, start, None if stop < 0 else stop, step)


def _per_axis(key: Sequence[Index], shape: tuple[int, ...], queue: _core.Queue
              ) -> list[tuple[int, Index]]:
    """Each index with its axis, once those before it have made theirs. Masks become indices."""
    spare = len(shape) - sum(map(_axes_taken, key))
    if spare < 0:
        raise IndexError(f"too many indices for an array of shape {shape}")
    if sum(index is ... for index in key) > 1:
        raise IndexError("an index can have only one ellipsis")
    steps: list[tuple[int, Index]] = []
    axis = taken = 0
    for index in key:
        count = spare if index is ... else _axes_taken(index)
        parts: Sequence[Index] = [index]
        if isinstance(index, Value) and index.dtype == _dtypes.bool_:
            if index.shape != shape[taken:taken + count]:
                raise IndexError(f"a mask of shape {index.shape} does not match an array of shape "
                                 f"{shape} from axis {taken} on")
            if count == 0:
                steps.append((axis, None))
            parts = queue.nonzero(index if count else index.reshape((1,)))
        steps += enumerate(parts, axis)
        axis += count if index is ... else len(parts)
        taken += count
    return steps


class Selection:
    """What a subscript names: `view(x)`, and with arrays in it, `indices` along `axis` of that."""

    def __init__(self, key: Sequence[Index], shape: tuple[int, ...], queue: _core.Queue) -> None:
        self.steps = _per_axis(key, shape, queue)
        self.has_arrays = any(isinstance(index, Value) for index in key)
        self.names_one_element = len(key) == len(shape) and all(type(one) is int for one in key)
        if not self.has_arrays:
            return
        # Beside arrays, an integer counts as one. Those that stand apart put their axes first.
        self.picks = {axis: index for axis, index in self.steps if isinstance(index, int | Value)}
        places = [place for place, index in enumerate(key) if isinstance(index, int | Value)]
        self.axis = min(self.picks) if places[-1] - places[0] < len(places) else 0

    def view(self, x: Value) -> Value:
        dropped = 0
        for number, index in self.steps:
            axis = number - dropped
            if index is None:
                x = x.expand_dims(axis)
            elif isinstance(index, slice):
                x = _sliced(x, axis, index)
            elif isinstance(index, int):
                if not -x.shape[axis] <= index < x.shape[axis]:
                    raise IndexError(f"index {index} is outside an axis of length {x.shape[axis]}")
                x = x.at(axis, index).expand_dims(axis) if self.has_arrays else x.at(axis, index)
                dropped += not self.has_arrays
        return x

    def _merge(self, x: Value) -> tuple[Value, tuple[int, ...], Value]:
        """The view with the picked axes side by side, its shape with them as one, and indices."""
        x = self.view(x)
        arrays = [(x.shape[axis], index) for axis, index in self.picks.items()
                  if isinstance(index, Value)]
        for _, index in arrays:
            if index.dtype.kind not in "iu":
                raise IndexError(f"an array as an index holds integers or booleans, "
                                 f"not {index.dtype}")
        flat: Value = arrays[0][1]
        if len(arrays) > 1:
            flat = _core.cast(0, _dtypes.int64)
            for length, index in arrays:
                checked = _core.take(_core.arange(0, length, 1, _dtypes.int64), index, 0, _CHECK)
                flat = _core.add(_core.multiply(flat, length), checked)
        others = [axis for axis in range(len(x.shape)) if axis not in self.picks]
        shape = [x.shape[axis] for axis in others]
        shape.insert(self.axis, math.prod(length for length, _ in arrays))
        order = [*others[:self.axis], *self.picks.keys(), *others[self.axis:]]
        return x.transpose(order), tuple(shape), flat

    def take(self, x: Value) -> _core.Expr:
        arranged, shape, indices = self._merge(x)
        return _core.take(as_formula(arranged).reshape(shape), indices, self.axis, _CHECK)

    def put(self, queue: _core.Queue, x: _core.Tensor, values: Value) -> None:
        arranged, shape, indices = self._merge(x)
        assert isinstance(arranged, _core.Tensor)
        merged = reshaped(arranged, shape)
        target = merged if isinstance(merged, _core.Tensor) else queue.eval(merged)
        queue.scatter(target, indices, values, self.axis, _core.Combine.assign, _CHECK)
        if target is not merged:
            queue.assign(arranged, target.reshape(arranged.shape))


def as_formula(x: Value) -> _core.Expr:
    return _core.Expr(x) if isinstance(x, _core.Tensor) else x


def reshaped(x: Value, shape: Sequence[int]) -> Value:
    """A tensor stays one unless that takes a copy."""
    try:
        return x.reshape(shape)
    except ValueError:
        return as_formula(x).reshape(shape)
