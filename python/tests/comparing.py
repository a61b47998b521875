import numpy as np

import gpucompute as gp


def check(ours, expected, tolerance=2e-6):
    """The same dtype and shape, and values within a share of the largest."""
    assert isinstance(ours, gp.Array)
    ours, expected = np.asarray(ours), np.asarray(expected)
    if expected.dtype.kind not in "fc":
        return np.testing.assert_array_equal(ours, expected, strict=True)
    largest = np.max(np.abs(expected), where=np.isfinite(expected), initial=0)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=tolerance * largest, strict=True)


def check_both(function, *hosts):
    """Runs `function(xp, *arrays)` with NumPy and with us."""
    ours = function(gp, *map(gp.asarray, hosts))
    with np.errstate(all="ignore"):
        expected = function(np, *(host.copy() for host in hosts))
    if not isinstance(expected, tuple | list):
        ours, expected = [ours], [expected]
    for one, other in zip(ours, expected, strict=True):
        check(one, other)
