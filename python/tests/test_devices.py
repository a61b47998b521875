"""Devices, the cache, users' kernels and PyOpenCL."""
import numpy as np
import pyopencl
import pyopencl.array
import pytest
from comparing import check

import gpucompute as gp

SCALE = """kernel void scale(global T* x, T offset, local T* spare) {
  x[get_global_id(0)] = x[get_global_id(0)] OP FACTOR + offset;
}"""
CONSTANTS = {"T": np.float32, "OP": "*", "FACTOR": np.float32(0.1)}


def test_a_device_is_found_by_a_part_of_its_name():
    device = gp.get_device()
    assert gp.zeros(1, device=device.info.name[2:9].upper()).device is device
    assert device in gp.devices()
    with pytest.raises(LookupError, match=device.info.name[:3]):
        gp.get_device("no such card")


def test_the_cache_takes_its_options(tmp_path):
    with pytest.raises(RuntimeError, match="require"):
        gp.Program(SCALE, CONSTANTS, device=gp.get_device(cache=gp.Cache(tmp_path, "require")))
    writer = gp.get_device(cache=gp.Cache(tmp_path))
    gp.Program(SCALE, CONSTANTS, device=writer)
    reader = gp.get_device(cache=gp.Cache(tmp_path, "read_only"))
    gp.Program(SCALE, CONSTANTS, device=reader)
    assert (writer.cache_stats()["source_builds"], reader.cache_stats()["source_builds"]) == (1, 0)


def test_arrays_change_devices_only_when_asked(tmp_path):
    other = gp.get_device(cache=gp.Cache(tmp_path))
    x = gp.asarray([1, 2])
    moved = x.to_device(other)
    assert moved.device is other
    check(moved, [1, 2])
    with pytest.raises(ValueError, match="[Cc]ontext"):
        x + moved


def test_a_kernel_takes_constants_and_views(random, tmp_path):
    (tmp_path / "scale.cl").write_text(SCALE)
    scale = gp.Program(tmp_path / "scale.cl", CONSTANTS).kernel("scale")
    host = random(8)
    x = gp.asarray(host)

    @gp.fuse
    def run():
        before = +x
        scale(4, x[::2], 2, gp.LocalMemory(16))
        return before

    check(run(), host)
    host[::2] = host[::2] * np.float32(0.1) + 2
    check(x, host)
    with pytest.raises(ValueError, match="i64"):
        scale(4, gp.asarray([1, 2, 3, 4]), 2, gp.LocalMemory(16))


def test_errors_are_pythons_own(tmp_path):
    with pytest.raises(RuntimeError, match="undeclared_name"):
        gp.Program("kernel void f() { undeclared_name; }")
    with pytest.raises(OSError, match="absent.cl"):
        gp.Program(tmp_path / "absent.cl")
    with pytest.raises(MemoryError):
        gp.empty(1 << 50)


@pytest.fixture(scope="module")
def queue():
    """On a context that PyOpenCL made."""
    context = pyopencl.Context([gp.to_pyopencl(gp.empty(1)).queue.device])
    yield pyopencl.CommandQueue(context)


def test_pyopencl_writes_to_our_memory():
    x = gp.asarray([1, 2, 3])
    gp.to_pyopencl(x[1:]).set(np.array([7, 8]))
    check(x, [1, 7, 8])


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.T, lambda x: x[3:0:-2, 1::2],
                                  lambda x: x[2, 3, ...], lambda x: x[1:2, 1:]])
def test_pyopencls_arrays_are_shared_both_ways(random, queue, view):
    host = random(4, 6)
    theirs = pyopencl.array.to_device(queue, host)
    ours = gp.asarray(view(theirs))
    assert ours.device is gp.adopt_queue(queue)
    check(ours, view(host))
    ours[...] = view(host)[...] = 0
    np.testing.assert_array_equal(theirs.get(), host)
    back = gp.to_pyopencl(ours)
    assert (back.base_data, back.offset) == (theirs.base_data, view(theirs).offset)
