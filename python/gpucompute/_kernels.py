"""Users' kernels in OpenCL C."""
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._arguments import Ints, as_ints
from ._array import Array, Number
from ._core import LocalMemory
from ._device import Device, DeviceLike, as_device
from ._dtypes import DType, as_dtype
from ._fusing import compute_pending

__all__ = ["Kernel", "LocalMemory", "Program"]

Constant = Number | np.generic | DType | type | str
Argument = Array | Number | np.generic | LocalMemory | bytes


def _constant(value: Constant) -> _core.Constant:
    if isinstance(value, str):
        return _core.Constant.token(value)
    if isinstance(value, np.dtype | type):
        return _core.Constant(as_dtype(value))
    if isinstance(value, int | np.integer | np.bool_):
        return _core.Constant(int(value))
    return _core.Constant.inexact(complex(value), as_dtype(type(value)))


def _argument(value: Argument) -> Any:
    if isinstance(value, Array):
        return value._tensor()
    if isinstance(value, np.void):
        return value.tobytes()
    if isinstance(value, bool | np.bool_):
        return int(value)
    if not isinstance(value, Number | np.number | LocalMemory | bytes):
        raise TypeError(f"a kernel takes arrays on its device, numbers, LocalMemory and the bytes "
                        f"of structs, not {type(value).__name__}")
    return value.item() if isinstance(value, np.number) else value


class Kernel:
    """One kernel of a Program."""

    def __init__(self, kernel: _core.Kernel, device: Device) -> None:
        self._kernel = kernel
        self._device = device

    def __call__(self, work_items: Ints, /, *arguments: Argument, group: Ints = (),
                 round_up: bool = False) -> None:
        """Launches it. The arguments are checked against its signature, and may be any view.

        `work_items[0]` is for get_global_id(0), and `group` is the size of a work-group. With
        `round_up` there are whole groups of a good size, and the kernel must ignore extra items.
        """
        compute_pending()
        self._device._queue.launch(self._kernel, as_ints(work_items), as_ints(group), round_up,
                                   list(map(_argument, arguments)))


class Program:
    """OpenCL C, from a string or the file at a Path, compiled once into the cache.

    Each constant becomes a macro: a number bit for bit, a dtype as its name in OpenCL C, and a
    string as it stands. A Python float is a double, so write numpy.float32 for a float.
    """

    def __init__(self, source: str | os.PathLike[str], /,
                 constants: Mapping[str, Constant] | None = None, *,
                 include_dirs: Sequence[str | os.PathLike[str]] = (), flags: str = "",
                 device: DeviceLike = None) -> None:
        self.device = as_device(device)
        macros = {name: _constant(value) for name, value in (constants or {}).items()}
        options = _core.BuildOptions.of(macros, include_dirs, flags)
        context = self.device._context
        self._program = (context.build(source, options) if isinstance(source, str)
                         else context.build_file(Path(source), options))

    def kernel(self, name: str, /) -> Kernel:
        """The kernel of that name. Raises ValueError, which lists the others, if there is none."""
        return Kernel(self._program.kernel(name), self.device)
