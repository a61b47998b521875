"""New arrays."""
import math
import operator
import sys
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _dtypes
from ._arguments import Ints, as_ints, choice
from ._array import Array, Number, as_array, device_of, on_host, result, upload, value_of
from ._device import Device, DeviceLike, as_device
from ._dtypes import DType, as_dtype
from ._manipulation import broadcast_arrays, reshape
from ._pyopencl import from_pyopencl

__all__ = ["arange", "asarray", "astype", "empty", "empty_like", "eye", "from_dlpack", "full",
           "full_like", "linspace", "meshgrid", "ones", "ones_like", "random_normal",
           "random_uniform", "tril", "triu", "window", "zeros", "zeros_like"]


def _dtype_for(device: Device, dtype: DTypeLike | None, *numbers: Any) -> DType:
    """The one that is named, or the device's default for such numbers, or for real ones."""
    if dtype is not None:
        return as_dtype(dtype)
    kind = np.result_type(*numbers).kind if numbers else "f"
    defaults = {"b": _dtypes.bool_, "f": device._real, "c": device._complex}
    return defaults.get(kind, _dtypes.int64)


def asarray(obj: Any, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None,
            copy: bool | None = None) -> Array:
    """An array of whatever NumPy converts. One of ours or PyOpenCL's is not copied needlessly."""
    if (opencl := sys.modules.get("pyopencl.array")) and isinstance(obj, opencl.Array):
        obj = from_pyopencl(obj)
    if isinstance(obj, Array):
        converted = astype(obj, obj.dtype if dtype is None else dtype, copy=bool(copy),
                           device=device)
        if copy is False and converted._value is not obj._value:
            raise ValueError("another dtype or device needs a copy, and copy is False")
        return converted
    if copy is False:
        raise ValueError("values reach a device only as a copy, and copy is False")
    device = as_device(device)
    host = on_host(obj, dtype)
    if dtype is None and isinstance(obj, list | tuple | float | complex):
        if host.dtype in (_dtypes.float64, _dtypes.complex128):
            host = host.astype(_dtype_for(device, None, host.dtype), copy=False)
    return upload(host, device)


def astype(x: Array, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None) -> Array:
    """The values in another dtype. Floats become integers towards zero."""
    x = as_array(x, device)
    moved = x if device is None else x.to_device(device)
    dtype = as_dtype(dtype)
    if dtype == x.dtype and (not copy or moved.device._context is not x.device._context):
        return moved
    return result(_core.cast(moved._value, dtype), moved.device)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """Another library's array, copied through the host."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("values reach a device only as a copy, and copy is False")
    is_on_host = x.__dlpack_device__()[0] == 1  # Older exporters take no `device`.
    return upload(np.from_dlpack(x, device=None if is_on_host else "cpu"), as_device(device))


def arange(start: int | float, /, stop: int | float | None = None, step: int | float = 1, *,
           dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """Values `step` apart, from `start` up to `stop`, which is left out."""
    device = as_device(device)
    numbers = (0, start, step) if stop is None else (start, stop, step)
    first, last, gap = (one if isinstance(one, int) else np.asarray(one).item() for one in numbers)
    return result(_core.arange(first, last, gap, _dtype_for(device, dtype, first, last, gap)),
                  device)


def linspace(start: complex, stop: complex, /, num: int, *, dtype: DTypeLike | None = None,
             device: DeviceLike = None, endpoint: bool = True) -> Array:
    """`num` evenly spaced values from `start`, to `stop` or with no `endpoint` one step short."""
    device = as_device(device)
    dtype = _dtype_for(device, dtype, start, stop, 0.0)
    if num < 0:
        raise ValueError(f"linspace: num is {num}, and must not be negative")

    def part(first: float, last: float) -> _core.Expr:
        return _core.linspace(first, last, num + (not endpoint), dtype).slice(0, 0, num, 1)

    first, last = complex(start), complex(stop)
    values = part(first.real, last.real)
    if first.imag or last.imag:
        if dtype.kind != "c":
            raise TypeError(f"linspace: the ends are complex, and the dtype is {dtype}")
        values = _core.make_complex(_core.real(values), _core.real(part(first.imag, last.imag)))
    return result(values, device)


def empty(shape: Ints, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """An array whose values are undefined."""
    device = as_device(device)
    return Array(device._queue.empty(as_ints(shape), _dtype_for(device, dtype)), device)


def full(shape: Ints, fill_value: Number, *, dtype: DTypeLike | None = None,
         device: DeviceLike = None) -> Array:
    """An array of one value."""
    device = as_device(device)
    dtype = _dtype_for(device, getattr(fill_value, "dtype", None) if dtype is None else dtype,
                       fill_value)
    return result(_core.full(as_ints(shape), value_of(fill_value, device), dtype), device)


def zeros(shape: Ints, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """An array of zeros."""
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(shape: Ints, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """An array of ones."""
    return full(shape, 1.0, dtype=dtype, device=device)


def empty_like(x: Array, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """empty(), with the shape of `x`, and by default its dtype and device."""
    return empty(x.shape, dtype=x.dtype if dtype is None else dtype,
                 device=device or device_of(x))


def full_like(x: Array, /, fill_value: Number, *, dtype: DTypeLike | None = None,
              device: DeviceLike = None) -> Array:
    """full(), in the way of empty_like()."""
    return full(x.shape, fill_value, dtype=x.dtype if dtype is None else dtype,
                device=device or device_of(x))


def zeros_like(x: Array, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """zeros(), in the way of empty_like()."""
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Array, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """ones(), in the way of empty_like()."""
    return full_like(x, 1, dtype=dtype, device=device)


def _diagonal(k: int) -> int:
    """The library takes an i64, and any diagonal that far out misses the matrix."""
    return max(-2**62, min(operator.index(k), 2**62))


def eye(n_rows: int, n_cols: int | None = None, /, *, k: int = 0, dtype: DTypeLike | None = None,
        device: DeviceLike = None) -> Array:
    """A matrix with ones on the diagonal that lies `k` above the main one."""
    device = as_device(device)
    columns = n_rows if n_cols is None else n_cols
    return result(_core.eye(n_rows, columns, _diagonal(k), _dtype_for(device, dtype)), device)


def tril(x: Array, /, *, k: int = 0) -> Array:
    """The matrices with zeros above that diagonal."""
    x = as_array(x)
    return result(_core.tril(x._value, _diagonal(k)), x.device)


def triu(x: Array, /, *, k: int = 0) -> Array:
    """The matrices with zeros below that diagonal."""
    x = as_array(x)
    return result(_core.triu(x._value, _diagonal(k)), x.device)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> list[Array]:
    """Coordinate arrays from coordinate vectors. With "xy", the first runs along the columns."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing is {indexing!r}, and must be 'xy' or 'ij'")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    lines = (reshape(line, [math.prod(line.shape)] + [1] * (len(arrays) - 1 - axis))
             for line, axis in zip(arrays, axes, strict=True))
    return [astype(grid, grid.dtype) for grid in broadcast_arrays(*lines)]


def window(kind: Literal["hann", "hamming", "blackman", "blackman_harris", "flat_top"], n: int, /,
           *, periodic: bool = True, dtype: DTypeLike | None = None,
           device: DeviceLike = None) -> Array:
    """A taper, as scipy.signal.windows defines it. A periodic one suits spectra."""
    device = as_device(device)
    taper = choice(_core.Window, kind, "kind")
    return result(_core.window(taper, n, _dtype_for(device, dtype), periodic), device)


def random_uniform(shape: Ints, *, seed: int, dtype: DTypeLike | None = None,
                   device: DeviceLike = None) -> Array:
    """Values in [0, 1), each part of a complex one. A seed gives the same on every device."""
    device = as_device(device)
    return result(_core.random_uniform(as_ints(shape), _dtype_for(device, dtype), seed), device)


def random_normal(shape: Ints, *, seed: int, dtype: DTypeLike | None = None,
                  device: DeviceLike = None) -> Array:
    """Values of mean 0 and variance 1, each part of a complex one."""
    device = as_device(device)
    return result(_core.random_normal(as_ints(shape), _dtype_for(device, dtype), seed), device)
