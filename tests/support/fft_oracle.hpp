#pragma once

#include "support/support.hpp"

namespace test {

/// scipy.fft's result by way of FFTW, for explicit axes and sizes.
Host reference(gc::Transform transform, Host x, const Dims& axes, const Dims& sizes = {},
               gc::Norm norm = gc::Norm::backward, int type = 2);

inline constexpr std::array fft_backends{gc::FftBackend::native, gc::FftBackend::vkfft};

inline double fft_tolerance(DType dtype) { return is_double(dtype) ? 1e-14 : 2e-6; }

}  // namespace test
