import sys
import time
from collections.abc import Callable

import gpucompute as gp


def run_timed(count: int, iteration: Callable[[], object]) -> None:
    """Runs `iteration` once, which loads its kernels and plans, and then times `count` more."""
    iteration()
    gp.get_device().synchronize()
    start = time.perf_counter()
    for _ in range(count):
        iteration()
    gp.get_device().synchronize()
    print(f"{1e3 * (time.perf_counter() - start) / max(count, 1):.4g} ms per iteration")


def argument(place: int, otherwise: int) -> int:
    return int(sys.argv[place]) if len(sys.argv) > place else otherwise
