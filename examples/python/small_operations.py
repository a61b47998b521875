"""small_operations.py [calls]: the time of one small operation, beside a bare launch and CuPy."""
import importlib.util
import statistics
import time
from collections.abc import Callable

import numpy as np
import pyopencl
from timing import argument

import gpucompute as gp

calls = argument(1, 1000)
host = np.random.default_rng(1).random(256, np.float32)
x, y = gp.asarray(host), gp.asarray(host)
assert np.array_equal(np.asarray(x + y), host + host)
Case = tuple[Callable[[], object], Callable[[], object]]  # An operation, and a wait for it.
cases: dict[str, Case] = {"x + y": (lambda: x + y, x.device.synchronize),
                          "x * 2": (lambda: x * 2, x.device.synchronize)}

context = pyopencl.Context([gp.to_pyopencl(gp.empty(1)).queue.device])
queue = pyopencl.CommandQueue(context)
kernel = pyopencl.Program(context, "kernel void empty() {}").build().empty
cases["a bare launch"] = (lambda: pyopencl.enqueue_nd_range_kernel(queue, kernel, (256,), None),
                          queue.finish)
if importlib.util.find_spec("cupy"):
    import cupy

    a, b = cupy.asarray(host), cupy.asarray(host)
    cases["CuPy's x + y"] = lambda: a + b, cupy.cuda.Device().synchronize


def microseconds(operation: Callable[[], object], finish: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        operation()
    finish()
    return 1e6 * (time.perf_counter() - start) / calls


rounds = [[microseconds(*case) for case in cases.values()] for _ in range(15)]
for name, times in zip(cases, zip(*rounds, strict=True), strict=True):
    print(f"{name:14} {statistics.median(times):.2f} us")
