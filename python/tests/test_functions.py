"""That each name reaches the right operation with the right options. C++ tests the operations."""
import inspect

import numpy as np
import pytest
import scipy.signal
from comparing import check, check_both

import gpucompute as gp

OF_ONE = """abs acos acosh angle asin asinh atan atanh ceil conj cos cosh exp expm1 floor imag
    isfinite isinf isnan log log10 log1p log2 logical_not negative positive real reciprocal round
    sign signbit sin sinh sqrt square tan tanh trunc""".split()
OF_TWO = """add atan2 copysign divide equal floor_divide greater greater_equal hypot less less_equal
    logaddexp logical_and logical_or logical_xor maximum minimum multiply nextafter not_equal pow
    remainder subtract""".split()
OF_BITS = "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift".split()
OPERATORS = "+ - * / // % ** & | ^ << >> < <= > >= == !=".split()

# Of x: f32 of shape (4, 6); and i: i32 of shape (6,), from 0 to 3.
CALLS = """
    xp.arange(2, 11, 3), xp.arange(1.0, 0, -0.25)
    xp.linspace(1, 2j, 5, endpoint=False)
    xp.eye(3, 4, k=1), xp.tril(x, k=1), xp.triu(x)
    xp.full((2, 1), 7), xp.ones(2), xp.zeros_like(i), xp.full_like(x, 2)
    xp.meshgrid(i, i[:2], i[:3])
    xp.astype(x, xp.int32), ~i, abs(-i)
    xp.clip(x, -1, 2), xp.clip(i, max=2), xp.clip(x, min=x[0]), xp.where(x > 0, x, 0)
    xp.reshape(x.T, (3, -1)), xp.moveaxis(x[None], 0, 2), xp.flip(x, axis=1), x.mT
    xp.squeeze(xp.expand_dims(x, axis=-1), axis=2), *xp.unstack(x, axis=1)
    xp.concat([x, x[:1]]), xp.concat([x, x], axis=None), xp.stack([i, i], axis=1)
    xp.roll(x, 7), xp.roll(x, (1, -2), axis=(0, 1)), xp.tile(i, (2, 2))
    xp.repeat(x, 2), xp.repeat(x, i, axis=1)
    xp.pad(x, ((1, 0), (2, 3)), "reflect"), xp.pad(i, 1, constant_values=9)
    xp.sum(x, axis=0), xp.sum(x, axis=()), xp.prod(i + 1, dtype=xp.int8), xp.mean(x, keepdims=True)
    xp.var(x, axis=1, correction=1), xp.std(x), xp.median(x, axis=0), xp.quantile(x, 0.3)
    xp.min(x), xp.max(x, axis=1), xp.argmin(x), xp.argmax(x, axis=0)
    xp.all(i), xp.any(i), xp.count_nonzero(x > 0, axis=1)
    xp.cumulative_sum(x, axis=1, include_initial=True), xp.cumulative_prod(i + 1)
    xp.diff(x, axis=0, n=2, prepend=x[:1]), xp.bincount(i, minlength=6)
    xp.sort(x, axis=0), xp.argsort(i, stable=True), xp.searchsorted(xp.sort(i), i, side="right")
    *xp.nonzero(x > 0), xp.take(x, i, axis=0), xp.take_along_axis(x, i[None], axis=0)
    xp.unique_all(i)
    x @ x[0], i @ i, xp.vecdot(x * 1j, x, axis=0)
    xp.tensordot(x, x, axes=([0], [0]))
""".strip().splitlines()


@pytest.mark.parametrize("name", OF_ONE + OF_TWO + OF_BITS)
def test_elementwise(name):
    a = np.array([-2.5, -0.4, 0, 0.7, 1, 3], "float32")
    arguments = [a] if name in OF_ONE else [a, np.roll(a, 1) + np.float32(0.3)]
    if name in OF_BITS:
        arguments = [np.abs(one * 2).astype("int32") for one in arguments]
    check_both(lambda xp, *arrays: getattr(xp, name)(*arrays), *arguments)


@pytest.mark.parametrize("symbol", OPERATORS)
def test_operators_and_their_reflections(symbol):
    code = f"a {symbol} b, b {symbol} a"
    b = np.full(5, 3, "int32")
    check_both(lambda xp, a: eval(code, {"a": a, "b": b}), np.arange(1, 6, dtype="int32"))


@pytest.mark.parametrize("code", [line.strip() for line in CALLS])
def test_call(random, code):
    check_both(lambda xp, x, i: eval(f"({code})"), random(4, 6),
               np.array([3, 0, 2, 0, 3, 3], "int32"))


def test_a_descending_sort_is_stable():
    x = gp.asarray([1, 3, 1, 3])
    check(gp.argsort(x, descending=True), [1, 3, 0, 2])
    check(gp.sort(x, descending=True), [3, 3, 1, 1])


def test_operations_beyond_numpy(random):
    host, taps = random(40), random(3)
    x = gp.asarray(host)
    check(gp.convolve(x, taps, "same"), scipy.signal.convolve(host, taps, "same"))
    check(gp.correlate(x, taps, "valid"), scipy.signal.correlate(host, taps, "valid"))
    check(gp.window("hamming", 9), scipy.signal.get_window("hamming", 9))
    check(gp.top_k(x, 3)[1], np.argsort(-host)[:3])
    check(gp.histogram(x, 4, (-5, 5)), np.histogram(host, 4, (-5, 5))[0])
    check(gp.sliding_window(x, 8, step=4), np.lib.stride_tricks.sliding_window_view(host, 8)[::4])
    check(gp.apply("fmax($0, $1)", x, np.float32(1), dtype="float32"), np.fmax(host, 1))
    assert np.asarray(gp.random_normal(10000, seed=1)).std() == pytest.approx(1, abs=0.03)
    assert np.asarray(gp.random_uniform(10000, seed=1)).mean() == pytest.approx(0.5, abs=0.02)


def test_inspection():
    info = gp.__array_namespace_info__()
    assert gp.asarray(1).__array_namespace__(api_version="2024.12") is gp
    assert info.default_device() is gp.asarray(1).device
    assert list(info.dtypes(kind="real floating")) == ["float32", "float64"]
    assert gp.result_type(gp.asarray([1], dtype="int8"), gp.uint8, 1) == gp.int16
    assert (gp.finfo(gp.complex64).eps, gp.iinfo(gp.int8).min) == (2**-23, -128)
    assert gp.can_cast(gp.int8, gp.int16) and not gp.can_cast(gp.int16, gp.int8)


def test_every_public_function_and_class_has_a_docstring():
    public = [value for module in (gp, gp.fft) for name, value in vars(module).items()
              if name in getattr(module, "__all__", [name]) and name[0] != "_" and callable(value)]
    assert len(public) > 150
    assert [value for value in public if not inspect.getdoc(value)] == []


def test_a_nan_in_one_part_of_a_complex_number_is_treated_as_the_standard_asks():
    def parts(function, *pairs):
        values = gp.asarray([complex(*pair) for pair in pairs], dtype="complex64")
        return np.asarray(function(values)).view("float32").reshape(-1, 2)

    nan = np.nan
    np.testing.assert_array_equal(parts(gp.tanh, (0, np.inf), (0, nan), (nan, 0)),
                                  [[0, nan], [0, nan], [nan, 0]])
    np.testing.assert_array_equal(parts(gp.atanh, (nan, 1e30)), [[nan, nan]])


@pytest.mark.parametrize("k", [2**63, -2**70])
def test_a_diagonal_may_lie_beyond_any_integer_type(k):
    x = gp.ones((2, 3))
    assert not np.asarray(gp.eye(2, 3, k=k)).any()
    assert (np.asarray(gp.tril(x, k=k)) == (k > 0)).all()
    assert (np.asarray(gp.triu(x, k=k)) == (k < 0)).all()
