"""The array, and how values enter and leave one."""
import contextlib
import math
import operator
import sys
import weakref
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _dtypes
from ._device import Device, DeviceLike, as_device
from ._dtypes import DType, as_dtype
from ._fusing import Path, Pending, Value, View, compute_pending, scope
from ._indexing import Index, Selection, as_formula

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")
Number = bool | int | float | complex
Binary = Callable[[Value | Number, Value | Number], _core.Expr]
_NUMBERS = frozenset((bool, int, float, complex))
_DLPACK_HOST = (1, 0)
_NO_LOCK = contextlib.nullcontext()


def _unary(function: Callable[[Value], _core.Expr]) -> Callable[["Array"], "Array"]:
    def method(self: "Array", /) -> "Array":
        return result(function(self._value), self._device)

    return method


def _binary(function: Binary) -> Callable[["Array", "Operand"], "Array"]:
    def method(self: "Array", other: "Operand", /) -> "Array":
        if not isinstance(other, _OPERANDS):
            # NumPy repeats a list that meets an integer, and multiplies one that meets an array.
            if not isinstance(other, list | tuple):
                return NotImplemented
            if not self.shape and self.dtype.kind in "iu":
                raise TypeError("an integer with no axes meets a sequence; use int() or asarray()")
        return result(function(self._value, value_of(other, self._device)), self._device)

    return method


def _arithmetic(function: Binary) -> tuple[Callable[["Array", "Operand"], "Array"], ...]:
    """The operator, its reflection, and its form in place."""

    def in_place(self: "Array", other: "Operand", /) -> "Array":
        target = self._for_writing()
        self._device._queue.assign(target, function(target, value_of(other, self._device)))
        return self

    return _binary(function), _binary(lambda a, b: function(b, a)), in_place


class Array:
    """An array on a device, as the array API standard describes it. asarray() makes one."""

    __slots__ = ("__weakref__", "_device", "_is_read_only", "_pending", "_value", "_why_lost")
    __array_ufunc__ = None  # So NumPy's operators leave the work to ours.

    def __init__(self, value: Value, device: Device) -> None:
        self._value = value
        self._device = device
        self._pending: tuple[Pending, Path] | None = None
        self._is_read_only = False

    def _tensor(self) -> _core.Tensor:
        if (joined := self._pending) is not None:
            joined[0].compute()
        assert isinstance(self._value, _core.Tensor)
        return self._value

    def _for_writing(self) -> _core.Tensor:
        if self._is_read_only:
            raise ValueError("a view from broadcast_to or sliding_window cannot be written")
        compute_pending()
        return self._tensor()

    def _join(self, pending: Pending, path: Path) -> "Array":
        self._pending = pending, path
        pending.arrays.append((weakref.ref(self), path))
        return self

    def _view(self, view: View, is_read_only: bool = False) -> "Array":
        with _NO_LOCK if (joined := self._pending) is None else joined[0].lock:
            array = Array(view(self._value), self._device)
            if self._pending is not None:
                pending, path = self._pending
                array._join(pending, (*path, view))
            elif isinstance(array._value, _core.Expr):
                return result(array._value, self._device)
        array._is_read_only = is_read_only or self._is_read_only
        return array

    def _lose(self, why: Exception) -> None:
        self._why_lost = why
        self._pending = None
        del self._value
        self.__class__ = _Lost

    @property
    def dtype(self) -> DType:
        """The type of the elements, as one of NumPy's dtypes."""
        return self._value.dtype

    @property
    def device(self) -> Device:
        """Where the elements are."""
        return self._device

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._value.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def T(self) -> "Array":
        """A view with the axes reversed."""
        return self._view(lambda x: x.transpose(()))

    @property
    def mT(self) -> "Array":
        """A view with the last two axes swapped."""
        if self.ndim < 2:
            raise ValueError(f"an array of shape {self.shape} holds no matrices to transpose")
        order = (*range(self.ndim - 2), -1, -2)
        return self._view(lambda x: x.transpose(order))

    __abs__, __invert__ = _unary(_core.abs), _unary(_core.bitwise_invert)
    __neg__, __pos__ = _unary(_core.negative), _unary(_core.positive)
    __lt__, __le__ = _binary(_core.less), _binary(_core.less_equal)
    __gt__, __ge__ = _binary(_core.greater), _binary(_core.greater_equal)
    __eq__, __ne__ = _binary(_core.equal), _binary(_core.not_equal)  # type: ignore[assignment]
    __add__, __radd__, __iadd__ = _arithmetic(_core.add)
    __sub__, __rsub__, __isub__ = _arithmetic(_core.subtract)
    __mul__, __rmul__, __imul__ = _arithmetic(_core.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(_core.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic(_core.floor_divide)
    __mod__, __rmod__, __imod__ = _arithmetic(_core.remainder)
    __pow__, __rpow__, __ipow__ = _arithmetic(_core.pow)
    __and__, __rand__, __iand__ = _arithmetic(_core.bitwise_and)
    __or__, __ror__, __ior__ = _arithmetic(_core.bitwise_or)
    __xor__, __rxor__, __ixor__ = _arithmetic(_core.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _arithmetic(_core.bitwise_left_shift)
    __rshift__, __rrshift__, __irshift__ = _arithmetic(_core.bitwise_right_shift)

    def __matmul__(self, other: "Operand", /) -> "Array":
        device = self._device
        return Array(device._queue.matmul(self._value, value_of(other, device)), device)

    def __rmatmul__(self, other: "Operand", /) -> "Array":
        return as_array(other, self._device) @ self

    def __imatmul__(self, other: "Operand", /) -> "Array":
        product = self @ other
        if product.shape != self.shape:
            raise ValueError(f"a product of shape {product.shape} cannot replace {self.shape}")
        self._device._queue.assign(self._for_writing(), product._value)
        return self

    def _index(self, given: Any) -> Index:
        if given is None or given is ... or isinstance(given, slice):
            return given
        if isinstance(given, Array):
            return given._value
        if isinstance(given, bool | np.bool_ | list | tuple | range | np.ndarray):
            is_typeless = not isinstance(given, np.ndarray) and np.size(given) == 0
            return upload(np.asarray(given, int if is_typeless else None), self._device)._value
        if not hasattr(given, "__index__"):
            raise IndexError(f"{given!r} is not an integer, slice, ellipsis, None or array")
        return operator.index(given)

    def _select(self, key: Any) -> Selection:
        indices = [self._index(one) for one in (key if isinstance(key, tuple) else (key,))]
        return Selection(indices, self.shape, self._device._queue)

    def __getitem__(self, key: Any, /) -> "Array":
        selection = self._select(key)
        if selection.has_arrays:
            return result(selection.take(self._value), self._device)
        if selection.names_one_element:  # NumPy gives a scalar, which no later write changes.
            return result(as_formula(selection.view(self._value)), self._device)
        return self._view(selection.view)

    def __setitem__(self, key: Any, value: Any, /) -> None:
        queue, target = self._device._queue, self._for_writing()
        if type(value) in _NUMBERS:  # NumPy refuses what the dtype cannot hold.
            value = np.asarray(value, self.dtype).item()
        elif isinstance(value, list | tuple):
            value = np.asarray(value, self.dtype)
        given = value if type(value) in _NUMBERS else as_array(value, self._device)._value
        values: Value = _core.full(getattr(given, "shape", ()), given, self.dtype)
        if np.iscomplexobj(value) and self.dtype.kind != "c":
            raise TypeError(f"storing complex values in {self.dtype} would lose part of them")
        while values.shape[:1] == (1,):
            values = values.squeeze(0)
        is_mask = isinstance(key, Array) and key.dtype == _dtypes.bool_ and key.shape == self.shape
        if is_mask and not values.shape:  # This needs no wait for the number of elements.
            return queue.assign(target, _core.where(key._value, values, target))
        selection = self._select(key)
        if selection.has_arrays:
            return selection.put(queue, target, values)
        view = selection.view(target)
        assert isinstance(view, _core.Tensor)
        queue.assign(view, values)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: "Operand", /) -> bool:
        matches = self == value
        if not isinstance(matches, Array):
            return False
        return bool(result(_core.any(matches._value, _core.ReduceOptions.of((), False)),
                           self._device))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array reaches the host only as a copy")
        host = np.empty(self.shape, self.dtype)
        self._device._queue.read(self._tensor(), host.reshape(-1).view(np.uint8))
        return np.asarray(host, dtype)

    def item(self) -> Any:
        """Waits for the only element, and gives it as a Python number."""
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not a single value")
        return self.__array__().item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError(f"an array of {self.dtype} and shape {self.shape} is not an integer")
        return int(self)

    def __str__(self) -> str:
        return str(self.__array__())

    def __repr__(self) -> str:
        return "A" + repr(self.__array__())[1:]

    def __format__(self, specification: str) -> str:
        return format(self.__array__(), specification)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.__array__(),)

    def __copy__(self) -> "Array":
        return Array(self._device._queue.eval(self._value), self._device)

    def __deepcopy__(self, memo: object) -> "Array":
        return self.__copy__()

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"the array API's version is {api_version!r}, not in {API_VERSIONS}")
        return sys.modules["gpucompute"]

    def __dlpack__(self, /, *, stream: Any = None, max_version: tuple[int, int] | None = None,
                   dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise BufferError("an array reaches DLPack only as a copy on the host")
        return self.__array__().__dlpack__(stream=stream, max_version=max_version,
                                           dl_device=dl_device)

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return _DLPACK_HOST

    def to_device(self, device: DeviceLike, /, *, stream: Any = None) -> "Array":
        """The array on that device. Between two contexts, it is copied through the host."""
        if stream is not None:
            raise ValueError("a Device has one queue, so there is no stream to name")
        target = as_device(device)
        if target is self._device:
            return self
        if target._context is self._device._context:
            moved = Array(self._tensor(), target)
            moved._is_read_only = self._is_read_only
            return moved
        return upload(self.__array__(), target)


class _Lost(Array):
    """An array whose values could not be made. Any use of it raises the reason."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        raise self._why_lost.with_traceback(None)


def _unpickled(host: NDArray[Any]) -> Array:
    """Pickles name this function."""
    try:
        return upload(host, as_device(None))
    except NotImplementedError as error:  # Raised here, it would leave a forked Pool hanging.
        array = Array.__new__(_Lost)
        array._why_lost = error
        return array


Operand = Array | Number | np.generic | NDArray[Any]
_OPERANDS = (Array, int, float, complex, np.generic, np.ndarray)


def result(value: Value, device: Device) -> Array:
    """Computes a formula, unless `fuse` is running."""
    if type(value) is not _core.Expr:
        return Array(value, device)
    current = scope.get()
    if current is None or not current.is_open:
        return Array(device._queue.eval(value), device)
    pending = Pending(value, device._queue)
    current.formulas.add(pending)
    return Array(value, device)._join(pending, ())


def on_host(given: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    if hasattr(given, "filled") and np.ma.is_masked(given):
        raise TypeError("an array on a device has no mask; pass the masked array's filled()")
    return np.asarray(given, dtype)


def upload(host: NDArray[Any], device: Device) -> Array:
    dtype = as_dtype(host.dtype)
    data = np.ascontiguousarray(host, dtype).reshape(-1).view(np.uint8)
    return Array(device._queue.upload(data, host.shape, dtype), device)


def device_of(*operands: object) -> Device:
    """That of the first array, or the default."""
    for operand in operands:
        if isinstance(operand, Array):
            return operand._device
    return as_device(None)


def as_array(given: Any, device: DeviceLike = None) -> Array:
    """An array as it is. Anything else is uploaded."""
    return given if isinstance(given, Array) else upload(on_host(given), as_device(device))


def value_of(operand: Operand, device: Device) -> Value | Number:
    """Python's numbers take the precision of what they meet, and NumPy's keep their own."""
    if isinstance(operand, Array):
        return operand._value
    if isinstance(operand, np.generic):
        dtype = as_dtype(operand.dtype)
        return _core.cast(operand.item(), dtype)
    return operand if isinstance(operand, Number) else as_array(operand, device)._value
