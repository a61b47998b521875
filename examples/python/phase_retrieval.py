"""phase_retrieval.py [side] [iterations]: the same job as phase_retrieval.cpp."""
import math
import sys

from timing import argument, run_timed

import gpucompute as gp

side, iterations = argument(1, 16), argument(2, 150)

# A tetrahedron, which no mirror image of the object fits.
axis = gp.arange(side, dtype=gp.int32)
support = axis[:, None, None] + axis[:, None] + axis < side // 2
target = gp.where(support, 1 + gp.random_uniform(support.shape, seed=1, dtype=gp.float32), 0)
modulus = abs(gp.fft.fftn(target))
x = gp.astype(support, gp.complex64)


@gp.fuse
def iterate() -> None:
    global x
    spectrum = gp.fft.fftn(x)
    fitted = gp.fft.ifftn(spectrum * (modulus / gp.maximum(abs(spectrum), 1e-20)))
    x = gp.astype(gp.where(support, gp.maximum(gp.real(fitted), 0), 0), gp.complex64)


@gp.fuse
def misfit() -> float:
    return math.sqrt(gp.mean(abs(x - target) ** 2))


before = misfit()
run_timed(iterations, iterate)
after = misfit()
print(f"misfit {before:.4g} -> {after:.4g}")
sys.exit(0 if after < before / 2 else 1)
