"""Choosing a device."""
import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import _core, _dtypes
from ._arguments import choice
from ._dtypes import DType

__all__ = ["Cache", "Device", "devices", "get_device", "set_default_device"]


@dataclass(frozen=True)
class Cache:
    """Where and how compiled kernels are kept. What is unset comes from GPUCOMPUTE_CACHE_*."""

    dir: str | os.PathLike[str] | None = None
    mode: Literal["read_write", "read_only", "require", "off"] | None = None
    max_bytes: int | None = None
    bundles: tuple[str | os.PathLike[str], ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.bundles, str):
            raise TypeError("bundles is a sequence of files; put a single one in a list")
        object.__setattr__(self, "bundles", tuple(self.bundles))

    def _options(self) -> _core.CacheOptions:
        options = _core.CacheOptions()
        options.bundles = list(map(Path, self.bundles))
        if self.dir is not None:
            options.dir = Path(self.dir)
        if self.mode is not None:
            options.mode = choice(_core.CacheMode, self.mode, "mode")
        if self.max_bytes is not None:
            options.max_bytes = self.max_bytes
        return options


class Device:
    """An open device with its queue, which threads share. get_device() gives one."""

    def __init__(self, context: _core.Context, queue: _core.Queue) -> None:
        self._context = context
        self._queue = queue
        self.info = context.device
        self._real: DType = _dtypes.float64 if self.info.has_f64 else _dtypes.float32
        self._complex: DType = _dtypes.complex128 if self.info.has_f64 else _dtypes.complex64

    def __repr__(self) -> str:
        return f"<Device {self.info.name!r} of {self.info.platform!r}>"

    def synchronize(self) -> None:
        """Waits for all work so far, and raises what went wrong in it."""
        self._queue.finish()

    def cache_stats(self) -> dict[str, int]:
        """Where the programs have come from: memory, the disk or the compiler."""
        return self._context.cache_stats()

    def memory_stats(self) -> dict[str, int]:
        """The memory pool's use now."""
        return self._context.memory_stats()

    def release_pooled_memory(self) -> None:
        """Gives the pool's idle memory back to the driver."""
        self._context.release_pooled_memory()


DeviceLike = Device | str | None

_opened: dict[tuple[str, str, str, int, Cache], Device] = {}
_chosen_default: Device | None = None


def _device_of(context: _core.Context, cache: Cache) -> Device:
    info = context.device
    key = (info.name, info.platform, info.driver_version, info.ordinal, cache)
    return _opened.setdefault(key, Device(context, _core.Queue(context)))


@functools.cache
def get_device(name: str = "", *, platform: str = "",
               type: Literal["gpu", "cpu", "accelerator"] | None = None, index: int = 0,
               cache: Cache | None = None) -> Device:
    """The best device whose name and platform contain these, or the one at `index` among them.

    What is unset comes from GPUCOMPUTE_DEVICE and its kin. Any way to name one device with one
    cache gives the same object. Raises LookupError, which lists the devices, if none matches.
    """
    cache = cache or Cache()
    kind = None if type is None else choice(_core.DeviceType, type, "type")
    return _device_of(_core.Context.open_best(platform, name, kind, index, cache._options()), cache)


@functools.cache
def devices() -> tuple[Device, ...]:
    """Opens all usable devices, best first."""
    return tuple(_device_of(_core.Context.open(info), Cache())
                 for info in _core.list_devices() if not info.unusable_because)


def set_default_device(device: DeviceLike) -> None:
    """Chooses where new arrays go, for all threads. None restores get_device()."""
    global _chosen_default
    _chosen_default = None if device is None else as_device(device)


def as_device(given: DeviceLike) -> Device:
    if isinstance(given, Device):
        return given
    if given is None:
        return _chosen_default or get_device()
    if not isinstance(given, str):
        raise TypeError(f"a device is a Device or a part of its name, not {given!r}")
    return get_device(given)
