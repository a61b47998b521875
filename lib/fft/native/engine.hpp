#pragma once

#include "fft/engine.hpp"

namespace gpucompute::detail {

/// The library's own kernels, for complex and real transforms.
std::shared_ptr<const FftEngine> make_native_fft_engine();

}  // namespace gpucompute::detail
