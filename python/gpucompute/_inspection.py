"""Questions about dtypes, devices and plans."""
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _dtypes
from ._array import Array, Number
from ._device import Device, DeviceLike, as_device, devices
from ._dtypes import DType, as_dtype

__all__ = ["__array_namespace_info__", "can_cast", "explain", "finfo", "iinfo", "isdtype",
           "result_type"]

Kind = DType | str | tuple[DType | str, ...]


def _dtype_of(given: Array | DTypeLike) -> DType:
    return given.dtype if isinstance(given, Array | np.ndarray) else as_dtype(given)


def can_cast(from_: Array | DTypeLike, to: DTypeLike, /) -> bool:
    """Whether promotion could turn the one dtype into the other."""
    return np.can_cast(_dtype_of(from_), as_dtype(to))


def isdtype(dtype: DType, kind: Kind) -> bool:
    """Whether a dtype is the one given or of the kind named, such as "real floating"."""
    return np.isdtype(dtype, kind)


def result_type(*arrays_and_dtypes: Array | DTypeLike | Number) -> DType:
    """The dtype that these promote to."""
    return as_dtype(np.result_type(*(one.dtype if isinstance(one, Array) else one
                                     for one in arrays_and_dtypes)))


class FloatLimits(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


def finfo(type: Array | DTypeLike, /) -> FloatLimits:
    """The limits of a floating dtype, or of a complex one's parts."""
    limits = np.finfo(_dtype_of(type))
    return FloatLimits(limits.bits, float(limits.eps), float(limits.max), float(limits.min),
                       float(limits.smallest_normal), as_dtype(limits.dtype))


def iinfo(type: Array | DTypeLike, /) -> "np.iinfo[Any]":
    """The limits of an integer dtype."""
    return np.iinfo(_dtype_of(type))


def explain(x: Array, /) -> list[str]:
    """Within `fuse`, the launches that computing an array would take. It runs none."""
    return [] if x._pending is None else x.device._queue.explain(x._value)


class __array_namespace_info__:
    """The array API standard's inspection functions."""

    def capabilities(self) -> dict[str, bool | int]:
        """Which of the standard's optional features there are."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Device:
        """Where new arrays go."""
        return as_device(None)

    def devices(self) -> list[Device]:
        """Opens all usable devices."""
        return list(devices())

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        """Double precision, unless the device has none."""
        device = as_device(device)
        return {"real floating": device._real, "complex floating": device._complex,
                "integral": _dtypes.int64, "indexing": _dtypes.int64}

    def dtypes(self, *, device: DeviceLike = None, kind: Kind | None = None) -> dict[str, DType]:
        """The standard's dtypes that the device computes in, so float16 is left out."""
        absent = [_dtypes.float16]
        if not as_device(device).info.has_f64:
            absent += _dtypes.float64, _dtypes.complex128
        return {dtype.name: dtype for dtype in _dtypes.ALL
                if dtype not in absent and (kind is None or isdtype(dtype, kind))}
