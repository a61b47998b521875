"""The first three examples in CuPy, to time beside them. Takes an example's name and arguments."""
import sys
import time
from typing import Callable

import cupy as cp
import cupyx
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

    def iterate() -> None:
        nonlocal x
        spectrum = cp.fft.fftn(x)
        spectrum *= modulus / cp.maximum(abs(spectrum), 1e-20)
        x = cp.where(support, cp.maximum(cp.fft.ifftn(spectrum).real, 0), 0).astype(cp.complex64)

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

    def iterate() -> None:
        nonlocal best
        # CuPy's argmax over all axes is slow, so it goes row by row first.
        sizes = abs(cp.fft.ifft(cp.fft.fft(signal) * conjugates))
        row = sizes.max(axis=1).argmax()
        best = row * samples + sizes[row].argmax()

    run_timed(iterations, iterate)
    return divmod(int(best), samples) == (templates // 3, samples // 5)


if __name__ == "__main__":
    peers: list[Callable[..., bool]] = [phase_retrieval, correlator, matched_filter]
    examples = {peer.__name__: peer for peer in peers}
    sys.exit(0 if examples[sys.argv[1]](*map(int, sys.argv[2:])) else "wrong answer")
