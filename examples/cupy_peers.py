"""Four of the examples in CuPy, to time beside them. Takes an example's name and arguments.

CuPy keeps its cuFFT plans by itself. Its normalisation is a pass of its own, so the inverse
transforms go without it, and a neighbouring formula takes the factor.
"""
import sys
import time
from collections.abc import Callable

import cupy as cp
import cupyx
import cupyx.scipy.fft as fft
import numpy as np


def run_timed(count: int, iteration: Callable[[], None]) -> None:
    iteration()
    cp.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(count):
        iteration()
    cp.cuda.Device().synchronize()
    print(f"{1e3 * (time.perf_counter() - start) / max(count, 1):.4f} ms per iteration")


def phase_retrieval(side: int, iterations: int) -> bool:
    axis = cp.arange(side)
    support = axis[:, None, None] + axis[:, None] + axis < side // 2
    target = cp.where(support, 1 + cp.random.random(support.shape, dtype=cp.float32), 0)
    modulus = abs(cp.fft.fftn(target))
    x = support.astype(cp.complex64)

    modulus /= x.size
    with_modulus = cp.ElementwiseKernel(
        "float32 modulus", "complex64 z", "z *= modulus / max(abs(z), 1e-20f)")
    within_support = cp.ElementwiseKernel(
        "bool support", "complex64 z", "z = complex<float>(support ? max(z.real(), 0.f) : 0.f, 0)")

    def iterate() -> None:
        nonlocal x
        spectrum = with_modulus(modulus, fft.fftn(x, overwrite_x=True))
        x = within_support(support, fft.ifftn(spectrum, norm="forward", overwrite_x=True))

    before = cp.linalg.norm(x - target)
    run_timed(iterations, iterate)
    return bool(cp.linalg.norm(x - target) < before / 2)


def correlator(antennas: int, channels: int, frames: int, blocks: int) -> bool:
    length = 2 * channels
    sky = np.random.default_rng(1).integers(-100, 101, frames * length + antennas, dtype=np.int8)
    samples = cupyx.empty_pinned((antennas, frames, length), np.int8)
    for antenna in range(antennas):
        samples[antenna] = sky[antennas - antenna:][:frames * length].reshape(frames, length)
    window = (cp.sin(cp.arange(length) * (np.pi / length)) ** 2).astype(cp.float32)
    buffers = [cp.empty(samples.shape, cp.int8) for _ in range(2)]
    consumed = [cp.cuda.Event() for _ in range(2)]
    copies = cp.cuda.Stream(non_blocking=True)
    visibilities = cp.zeros((channels, antennas, antennas), cp.complex64)

    def iterate() -> None:
        nonlocal visibilities
        buffers.reverse()
        consumed.reverse()
        copies.wait_event(consumed[0])
        buffers[0].set(samples, stream=copies)
        cp.cuda.get_current_stream().wait_event(copies.record())
        windowed = buffers[0] * window
        consumed[0].record()
        x = cp.fft.rfft(windowed)[:, :, :channels].transpose(2, 0, 1)
        visibilities += x @ x.conj().transpose(0, 2, 1)

    run_timed(blocks, iterate)
    expected = cp.arange(channels) * (np.pi / channels)
    return bool(abs(cp.angle(visibilities[:, 0, 1]) - expected).mean() < 0.05)


def matched_filter(samples: int, templates: int, iterations: int) -> bool:
    rates = (cp.arange(templates)[:, None] + 1) * (1.5 / 1024 / templates)
    chirps = cp.exp(1j * rates * cp.arange(1024) ** 2).astype(cp.complex64)
    bank = cp.fft.fft(chirps, samples)
    signal = cp.random.standard_normal(2 * samples, dtype=cp.float32).view(cp.complex64)
    signal[samples // 5:samples // 5 + 1024] += 0.5 * chirps[templates // 3]
    conjugates = bank.conj()
    best = cp.zeros(())
    peak_power = cp.ReductionKernel("complex64 z", "float32 y", "norm(z)", "max(a, b)", "y = a",
                                    "0")

    def iterate() -> None:
        nonlocal best
        # CuPy's argmax over all axes is slow, so it goes row by row first.
        z = fft.ifft(fft.fft(signal) * conjugates, norm="forward", overwrite_x=True)
        row = peak_power(z, axis=1).argmax()
        best = row * samples + abs(z[row]).argmax()

    run_timed(iterations, iterate)
    return divmod(int(best), samples) == (templates // 3, samples // 5)


def richardson_lucy(side: int, images: int, iterations: int) -> bool:
    radius = 7
    size = fft.next_fast_len(side + 2 * radius)
    profile = cp.exp(-(cp.arange(2 * radius + 1, dtype=cp.float32) - radius) ** 2 / 4)
    spot = profile[:, None] * profile
    response = fft.rfft2(spot / (spot.sum() * size * size), (size, size))  # It is its own mirror.
    extend = cp.ElementwiseKernel("raw float32 x, int32 side, int32 padded", "float32 y", f"""
        const auto mirror = [=](int at) {{ return side - 1 - abs(side - 1 - abs(at - {radius})); }};
        const int at = i, row = at / padded % padded, column = at % padded;
        y = max(row, column) < side + {2 * radius}
            ? x[(at / padded / padded * side + mirror(row)) * side + mirror(column)] : 0.f""")
    extended = cp.empty((images, size, size), cp.float32)
    inside = slice(2 * radius, 2 * radius + side)

    def blur(fields: cp.ndarray) -> cp.ndarray:
        spectrum = fft.rfft2(extend(fields, side, size, extended))
        spectrum *= response
        whole = fft.irfft2(spectrum, (size, size), norm="forward", overwrite_x=True)
        return whole[:, inside, inside]

    stars = 1 + 1000 * (cp.random.random((images, side, side)) < 0.01).astype(cp.float32)
    observed = blur(stars).copy()
    estimate = observed.copy()

    def iterate() -> None:
        nonlocal estimate
        estimate *= blur(observed / blur(estimate))

    run_timed(iterations, iterate)
    return bool(cp.linalg.norm(estimate - stars) < 0.75 * cp.linalg.norm(observed - stars))


if __name__ == "__main__":
    peers: list[Callable[..., bool]] = [
        phase_retrieval, correlator, matched_filter, richardson_lucy]
    examples = {peer.__name__: peer for peer in peers}
    sys.exit(0 if examples[sys.argv[1]](*map(int, sys.argv[2:])) else "wrong answer")
