#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

/// Multiplies anything on any device.
std::shared_ptr<GemmEngine> make_clblast_engine();

}  // namespace gpucompute::detail
