"""Sharing contexts, queues and memory with PyOpenCL, which is imported only when needed."""
import threading
from typing import Any

from . import _core
from ._array import Array
from ._device import Cache, Device
from ._dtypes import as_dtype
from ._fusing import compute_pending

__all__ = ["adopt_queue", "from_pyopencl", "to_pyopencl"]

# By their handles, which they keep alive.
_contexts: dict[tuple[int, int], _core.Context] = {}
_devices: dict[int, Device] = {}
_lock = threading.Lock()


def adopt_queue(queue: Any, /, *, cache: Cache | None = None) -> Device:
    """A Device that works on PyOpenCL's queue, or on a new one of its context.

    The first call for a context decides its cache. Both stay open until the process ends.
    """
    import pyopencl

    if isinstance(queue, pyopencl.Context):
        queue = pyopencl.CommandQueue(queue)
    if not isinstance(queue, pyopencl.CommandQueue):
        raise TypeError(f"{queue!r} is not a queue or a context of PyOpenCL")
    handles = queue.context.int_ptr, queue.device.int_ptr
    with _lock:
        if handles not in _contexts:
            _contexts[handles] = _core.Context.adopt(*handles, (cache or Cache())._options())
        if queue.int_ptr not in _devices:
            context = _contexts[handles]
            _devices[queue.int_ptr] = Device(context, _core.Queue.adopt(context, queue.int_ptr))
        return _devices[queue.int_ptr]


def _strided(flat: _core.Tensor, shape: tuple[int, ...], strides: list[int]) -> _core.Tensor:
    """Each axis counts windows, which hold all that the later axes reach."""
    for length, stride in zip(shape, strides, strict=True):
        rest = flat.shape[-1] - (length - 1) * abs(stride)
        flat = flat.sliding_window(-1, rest, abs(stride) or 1)
        flat = flat.slice(-2, None, None, -1 if stride < 0 else 1)
    return flat.at(-1, 0).broadcast_to(shape)


def from_pyopencl(array: Any, /) -> Array:
    """A view of a pyopencl.array.Array, on its queue. Later work waits for its events."""
    import pyopencl

    if array.queue is None:
        raise ValueError("the array has no queue; give it one with its with_queue()")
    device = adopt_queue(array.queue)
    queue, dtype = device._queue, as_dtype(array.dtype)
    if array.size == 0:
        return Array(queue.empty(array.shape, dtype), device)
    if not isinstance(array.base_data, pyopencl.MemoryObjectHolder):
        raise ValueError("the array lies in shared virtual memory, and only buffers are adopted")
    if not array.dtype.isnative or any(stride % dtype.itemsize for stride in array.strides):
        raise ValueError(f"an array of {array.dtype} with the strides {array.strides} needs a copy")
    for event in array.events:
        queue.wait_for(event.int_ptr)
    strides = [stride // dtype.itemsize for stride in array.strides]
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, strides, strict=True)]
    start = array.offset + dtype.itemsize * sum(reach for reach in reaches if reach < 0)
    flat = queue.adopt_buffer(array.base_data.int_ptr, 1 + sum(map(abs, reaches)), dtype, start)
    return Array(_strided(flat, array.shape, strides), device)


def to_pyopencl(x: Array, /) -> Any:
    """A pyopencl.array.Array of the same memory, on the queue of the array's device."""
    import pyopencl.array

    compute_pending()
    tensor, queue, size = x._tensor(), x.device._queue, x.dtype.itemsize
    opencl_queue = pyopencl.CommandQueue.from_int_ptr(queue.address())
    with _lock:
        handles = opencl_queue.context.int_ptr, opencl_queue.device.int_ptr
        _contexts.setdefault(handles, x.device._context)
        _devices.setdefault(opencl_queue.int_ptr, x.device)
    if x.size == 0:
        return pyopencl.array.empty(opencl_queue, x.shape, x.dtype)
    return pyopencl.array.Array(opencl_queue, x.shape, x.dtype, offset=tensor.offset * size,
                                data=pyopencl.Buffer.from_int_ptr(queue.address_of(tensor)),
                                strides=tuple(stride * size for stride in tensor.strides))
