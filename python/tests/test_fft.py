import numpy as np
import pytest
import scipy.fft
from comparing import check

import gpucompute as gp

CASES = [
    ("fft", {}), ("ifft", {"n": 6, "norm": "ortho"}), ("fft2", {}), ("ifftn", {"s": (-1, 4)}),
    ("rfft", {"axis": 0}), ("irfft", {"n": 8}), ("rfftn", {}), ("irfft2", {"s": (4, 8)}),
    ("hfft", {"n": 8, "norm": "forward"}), ("ihfft", {}), ("hfftn", {"s": (4, 8)}),
    ("dct", {"type": 3}), ("idstn", {"axes": 1, "norm": "ortho"})]


@pytest.mark.parametrize("name, options", CASES)
def test_a_transform_on_arrays_and_as_scipys_back_end(random, name, options):
    takes_real = name.startswith(("rfft", "ihfft", "dct", "idst"))
    host = random(4, 8, dtype="float32" if takes_real else "complex64")
    expected = getattr(scipy.fft, name)(host, **options)
    check(getattr(gp.fft, name)(gp.asarray(host), **options), expected)
    with scipy.fft.set_backend(gp.scipy_fft, only=True):
        served = getattr(scipy.fft, name)(host, **options, workers=-1)
    assert type(served) is np.ndarray
    check(gp.asarray(served), expected)


def test_frequencies_and_shifts(random):
    host = random(3, 5)
    check(gp.fft.fftfreq(5, d=0.5), np.fft.fftfreq(5, 0.5))
    check(gp.fft.rfftfreq(6), np.fft.rfftfreq(6))
    check(gp.fft.fftshift(gp.asarray(host)), np.fft.fftshift(host))
    check(gp.fft.ifftshift(gp.asarray(host), axes=1), np.fft.ifftshift(host, 1))


@pytest.mark.parametrize("call", [
    lambda: scipy.fft.fft(np.ones(4, np.longdouble)),
    lambda: scipy.fft.dct(np.ones(4), orthogonalize=True),
    lambda: scipy.fft.fht(np.ones(4), 1, 0)])
def test_the_back_end_leaves_the_rest_to_scipy(call):
    expected = call()
    with scipy.fft.set_backend(gp.scipy_fft):
        np.testing.assert_allclose(call(), expected, strict=True)
    with scipy.fft.set_backend(gp.scipy_fft, only=True), pytest.raises(NotImplementedError):
        call()


@pytest.mark.parametrize("options, words", [
    ({"n": 0}, "at least 1"), ({"norm": "unit"}, "must be one of"), ({"axis": 2}, "axis 2")])
def test_bad_arguments_are_named(options, words):
    with pytest.raises(ValueError, match=words):
        gp.fft.fft(gp.asarray([1j, 2]), **options)
