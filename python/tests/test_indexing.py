import numpy as np
import pytest
from comparing import check, check_both
from numpy import s_

import gpucompute as gp

ROWS, COLUMNS = np.array([2, -3, 1]), np.array([[0], [4]])
MASK = np.arange(12).reshape(3, 4) % 5 < 2
KEYS = [s_[1], s_[-1, 2, 3], s_[...], s_[()], s_[::-1, None, 1:9:2], s_[..., 3:1], s_[:, 2**70:],
        s_[ROWS], s_[:, ROWS % 3, COLUMNS], s_[ROWS, :, COLUMNS], s_[1, :, ROWS % 3],
        s_[[0, 2], ..., 1], s_[[]], s_[MASK], s_[MASK, 1:3], s_[:, MASK[0]], s_[True], s_[False, 1]]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_reading_and_writing_pick_what_numpy_does(random, key):
    host = random(3, 4, 5)
    x, values = gp.asarray(host), random(*host[key].shape)
    check(x[key], host[key])
    x[key] = host[key] = values
    check(x, host)


def test_in_looks_at_every_element():
    host = np.arange(6).reshape(2, 3)
    for value in (4, 6, 2.5, [9, 1, 9], None):
        assert (value in gp.asarray(host)) == (value in host)


def test_a_slice_is_a_view_and_a_result_is_not(random):
    def change(xp, x):
        view, doubled, picked = x[1:].T, x * 2, x[xp.asarray([1])]
        view += x[0, 0]
        x[1:] = x[:-1]
        x[x > 3] = 0
        return x, view, doubled, picked

    check_both(change, random(4, 3))


def test_an_element_is_a_value_as_in_numpy(random):
    def swap(xp, x):
        x[0], x[1] = x[1], x[0]
        total = x[2]
        total += x[3]
        return x, total, x == [0, 1, 2, 3]

    check_both(swap, random(4))
    with pytest.raises(TypeError, match="use int"):
        [7] * gp.asarray([3, 2])[0]


@pytest.mark.parametrize("key, words", [
    (3, "outside an axis of length 3"), (s_[0, 0, 0], "too many"), (s_[..., ...], "one ellipsis"),
    (1.5, "not an integer"), (np.ones(2), "not float64"), (np.ones(2, bool), "does not match"),
    ([3], "index 3")])
def test_a_bad_index_is_an_index_error(key, words):
    with pytest.raises(IndexError, match=words):
        np.asarray(gp.asarray(np.ones((3, 4), "float32"))[key])


def test_a_write_that_would_lose_values_is_refused():
    x = gp.asarray(np.ones(3, "int8"))
    with pytest.raises(TypeError, match="complex"):
        x[0] = 1j
    for too_large in (300, 2**70, [1, 2, 300]):
        with pytest.raises(OverflowError):
            x[:] = too_large
    with pytest.raises(ValueError, match="NaN"):
        x[0] = np.nan
    with pytest.raises(ValueError, match="f64"):
        x += 0.5
    with pytest.raises(ValueError, match="cannot be written"):
        gp.broadcast_to(x, (2, 3))[0][1] = 0
    check(x, np.ones(3, "int8"))


def test_scatter_counts_equal_indices(random):
    host, indices, values = random(4), np.array([1, 3, 1]), random(3)
    x = gp.asarray(host)
    gp.scatter(x, gp.asarray(indices), values, combine="add")
    np.add.at(host, indices, values)
    check(x, host)
