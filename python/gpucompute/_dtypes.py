"""The dtypes, which are NumPy's."""
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

DType = np.dtype[Any]

bool_ = np.dtype("bool")
int8, int16, int32, int64 = map(np.dtype, ("int8", "int16", "int32", "int64"))
uint8, uint16, uint32, uint64 = map(np.dtype, ("uint8", "uint16", "uint32", "uint64"))
float16, float32, float64 = map(np.dtype, ("float16", "float32", "float64"))
complex64, complex128 = map(np.dtype, ("complex64", "complex128"))

ALL = (bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64,
       float16, float32, float64, complex64, complex128)
_BY_KIND_AND_SIZE = {(dtype.kind, dtype.itemsize): dtype for dtype in ALL}


def as_dtype(given: DTypeLike) -> DType:
    """The one of ours that holds the same values, in any byte order."""
    dtype = np.dtype(given)
    if (found := _BY_KIND_AND_SIZE.get((dtype.kind, dtype.itemsize))) is None:
        raise TypeError(f"a device holds booleans, integers, and real and complex numbers of up "
                        f"to double precision, not {dtype}")
    return found
