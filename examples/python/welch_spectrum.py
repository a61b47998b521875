"""welch_spectrum.py [samples] [segment length] [iterations]: the same job as welch_spectrum.cpp."""
import sys

from timing import argument, run_timed

import gpucompute as gp

samples, length, iterations = argument(1, 1 << 17), argument(2, 1024), argument(3, 5)
tone_bins = (gp.arange(10) + 1) * (length // 25)


@gp.fuse
def noise_tones_and_a_burst() -> gp.Array:
    time = gp.arange(samples)

    def tone(bin: gp.Array | int) -> gp.Array:
        return gp.sin(gp.astype(time * bin % length, gp.float32) * (2 * gp.pi / length))

    tones = gp.linspace(1, 0.3, 10, dtype=gp.float32)[:, None] * tone(tone_bins[:, None])
    burst = gp.where(abs(time - samples // 3) < length, 50 * tone(length // 50), 0)
    return gp.random_normal(samples, seed=1, dtype=gp.float32) + gp.sum(tones, axis=0) + burst


segments = gp.sliding_window(noise_tones_and_a_burst(), length, step=length // 2)
taper = gp.window("hann", length, dtype=gp.float32)


def power() -> gp.Array:
    return gp.square(abs(gp.fft.rfft(segments * taper)))


@gp.fuse
def outliers() -> gp.Array:
    """Five deviations above the median, where the deviation is itself a median."""
    energy = gp.sum(power(), axis=1, keepdims=True)
    excess = energy - gp.median(energy)
    return excess > 5 * 1.4826 * gp.median(abs(excess))


@gp.fuse
def highest_peaks(flags: gp.Array) -> gp.Array:
    spectrum = gp.sum(gp.where(flags, 0, power()), axis=0) / gp.astype(gp.sum(~flags), gp.float32)
    is_peak = spectrum == gp.max(gp.sliding_window(gp.pad(spectrum, 1), 3), axis=1)
    return gp.top_k(gp.where(is_peak, spectrum, 0), 10)[1]


run_timed(iterations, lambda: highest_peaks(outliers()))
flags = outliers()
peaks = highest_peaks(flags)
print(f"flagged segments {gp.nonzero(flags)[0]}\npeaks at the bins {peaks}")
sys.exit(0 if gp.all(peaks == tone_bins) else 1)
