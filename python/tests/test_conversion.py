"""How values reach a device and come back."""
import copy
import pickle

import numpy as np
import pytest
from comparing import check

import gpucompute as gp


@pytest.mark.parametrize("code", "?bBhHiIlLqQefdFD")
@pytest.mark.parametrize("order", "<>")
def test_any_dtype_in_any_byte_order_and_with_any_strides(random, code, order):
    native = np.abs(random(4, 6)).astype(code)
    whole = native.astype(native.dtype.newbyteorder(order))
    for view in (lambda x: x, lambda x: x.T, lambda x: x[::-1, 1::2], lambda x: x[:0],
                 lambda x: x[1, 2, ...], lambda x: np.broadcast_to(x[0], (3, 6))):
        check(gp.asarray(view(whole)), view(native), tolerance=0)


def test_a_field_of_packed_records():
    records = np.array([(1, 2.5), (3, 4.5)], [("flag", "u1"), ("value", ">f8")])
    check(gp.asarray(records["value"]), [2.5, 4.5])


@pytest.mark.parametrize("value", [True, 3, 2.5, 1j, [[1, 2]], (1, 2.5), [], range(3),
                                   np.float32(2), memoryview(b"ab")])
def test_pythons_values_take_numpys_dtypes(value):
    check(gp.asarray(value), np.asarray(value))


@pytest.mark.parametrize("value", ["text", None, np.ones(2, np.longdouble), [2**70]])
def test_other_values_are_refused(value):
    with pytest.raises(TypeError, match="a device holds"):
        gp.asarray(value)


def test_a_mask_is_not_dropped_in_silence():
    with pytest.raises(TypeError, match="filled"):
        gp.asarray(np.ma.array([1.0, 2.0], mask=[False, True]))


def test_the_host_may_change_its_array_at_once():
    host = np.ones(1 << 20, "float32")
    x = gp.asarray(host)
    host[:] = 2
    np.asarray(x)[:] = 3
    check(x, np.ones_like(host))


def test_copies_are_made_as_asked():
    x = gp.asarray([1.0, 2.0])
    assert gp.asarray(x) is x
    copies = [gp.asarray(x, copy=True), gp.astype(x, x.dtype), +x, copy.copy(x), copy.deepcopy(x),
              gp.reshape(x, 2, copy=True), pickle.loads(pickle.dumps(x))]
    x[0] = 5
    for one in copies:
        check(one, [1.0, 2.0])
    for refused in (lambda: gp.asarray(x, dtype="int8", copy=False),
                    lambda: gp.asarray(np.ones(2), copy=False), lambda: np.asarray(x, copy=False)):
        with pytest.raises(ValueError, match="copy"):
            refused()


def test_dlpack_goes_both_ways(random):
    host = random(3, 4)
    check(gp.from_dlpack(host.T), host.T)
    np.testing.assert_array_equal(np.from_dlpack(gp.asarray(host)), host)
    with pytest.raises(BufferError):
        np.from_dlpack(gp.asarray(host), copy=False)


def test_single_values_become_pythons():
    assert (float(gp.asarray(2.5)), complex(gp.asarray(1j))) == (2.5, 1j)
    assert "abc"[gp.asarray(1)] == "b" and not gp.asarray(0)
    assert f"{gp.asarray(0.25):.1%}" == "25.0%"
    assert repr(gp.asarray([1, 2], dtype="int8")) == "Array([1, 2], dtype=int8)"
    with pytest.raises(ValueError, match="not a single value"):
        bool(gp.asarray([1, 2]))


def test_numpys_operands_join_ours_on_either_side(random):
    host = random(5)
    x = gp.asarray(host)
    check(host - x * 2, host - host * 2)
    check(np.float64(2) * x, np.float64(2) * host)
