"""A back end for scipy.fft: `scipy.fft.set_backend(gpucompute.scipy_fft)`.

It transforms NumPy arrays on the default device. What it cannot do it declines, bad arguments
included, so that SciPy does the work or raises its own error.
"""
import inspect
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from . import fft
from ._creation import asarray

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...],
                    kwargs: dict[str, Any]) -> Any:
    if method.__name__ not in fft.__all__:
        return NotImplemented
    try:
        options = dict(inspect.signature(method).bind(*args, **kwargs).arguments)
        x = options.pop("x")
        options.pop("overwrite_x", None)
        workers = options.pop("workers", None)
        is_orthogonal = options.get("norm") == "ortho"
        if (not isinstance(x, np.ndarray | list | tuple)
                or options.pop("plan", None) is not None
                or options.pop("orthogonalize", None) not in (None, is_orthogonal)
                or workers is not None and (workers == 0 or workers < -(os.cpu_count() or 1))):
            return NotImplemented
        return np.asarray(getattr(fft, method.__name__)(asarray(np.asarray(x)), **options))
    except (TypeError, ValueError, NotImplementedError, MemoryError):
        return NotImplemented
