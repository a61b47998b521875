import asyncio

import numpy as np
import pytest
from comparing import check, check_both

import gpucompute as gp


def check_fused(function, *hosts):
    check_both(lambda xp, *arrays: (gp.fuse(function) if xp is gp else function)(xp, *arrays),
               *hosts)


def test_a_filter_is_one_launch(random):
    x, h = random(20, 96, dtype="complex64"), random(96)

    @gp.fuse
    def smooth(x, h):
        spectrum = gp.fft.fft(x)
        result = abs(gp.fft.ifft(spectrum * h)) ** 2
        assert len(gp.explain(result)) == 1
        return result

    check(smooth(gp.asarray(x), gp.asarray(h)), abs(np.fft.ifft(np.fft.fft(x) * h)) ** 2)


def test_a_write_changes_no_earlier_result(random):
    def function(xp, x):
        before = x + 1
        total = xp.sum(x)
        x *= 2
        x[0] = before[1]
        return before, total, x + 1

    check_fused(function, random(6))


def test_a_write_after_the_call_changes_no_result(random):
    host = random(6)
    x, kept = gp.asarray(host), []
    gp.fuse(lambda: kept.append({"deep": x + 1}))()
    x[...] = 0
    check(kept[0]["deep"], host + 1)


def test_views_of_a_result_share_its_memory(random):
    def function(xp, x):
        whole = x + 1
        part = xp.reshape(whole, (2, 3))[1]
        part += 1
        return whole, part, (x * 2)[::2]

    check_fused(function, random(6))
    whole, part = gp.fuse(lambda x: ((y := x + 1), y[1:]))(gp.zeros(3))
    part[0] = 7
    check(whole, [1.0, 7, 1])


def test_a_reshape_that_copies_has_views_of_its_own(random):
    def function(xp, x):
        whole = x * 2
        flat = xp.reshape(whole.T, (-1,))
        part = flat[:3]
        part += 100
        return whole, flat

    check_fused(function, random(2, 3))


def test_what_repeats_no_element_can_be_written(random):
    def function(xp, x):
        flat = xp.reshape(xp.broadcast_to(x * 2, (2, 3)), (-1,))
        flat[0] = 9
        whole, _ = xp.broadcast_arrays(x + 1, x[:1])
        whole += 1
        return flat, whole

    check_fused(function, random(3))


def test_a_broadcast_result_takes_no_memory():
    huge = gp.fuse(lambda x: gp.broadcast_to(x * 2, (10**6, 10**6)))(gp.ones(1))
    assert float(huge[-1, -1]) == 2


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_what_a_failed_call_made_stays_right_or_says_why_not(error):
    x, kept = gp.asarray([1.0, 2.0]), []

    @gp.fuse
    def fail():
        kept.extend([gp.zeros((10**6, 10**6)), *(x * 2 for _ in range(8))])
        if error is KeyboardInterrupt:
            raise error

    with pytest.raises(error):
        fail()
    x[0] = 100
    for doubled in kept[1:]:
        check(doubled, [2.0, 4])
    with pytest.raises(MemoryError, match="could not be computed"):
        kept[0] + 1


def test_a_task_that_starts_in_it_runs_outside():
    async def explain():
        return gp.explain(gp.ones(2))

    async def main():
        return await gp.fuse(asyncio.create_task)(explain())

    assert asyncio.run(main()) == []


def test_values_may_steer_it_and_calls_may_nest(random):
    halve = gp.fuse(lambda x: x / 2)

    def function(xp, x):
        while xp.max(abs(x)) > 2:
            x = halve(x) if xp is gp else x / 2
        return x[x > 0]

    check_fused(function, random(6))


def test_a_long_loop_is_no_burden():
    @gp.fuse
    def count(x):
        for _ in range(3000):
            x = x + 1
        return x

    check(count(gp.zeros(2, dtype="int32")), np.full(2, 3000, "int32"))


def test_an_error_ends_it():
    with pytest.raises(ValueError, match="broadcast"):
        gp.fuse(lambda: gp.ones(2) + gp.ones(3))()
    assert gp.explain(gp.ones(2)) == []
