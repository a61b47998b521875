#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

/// Multiplies f16, f32 and c64 with the device's matrix instructions, or with their emulation.
std::shared_ptr<GemmEngine> make_tensor_core_engine();

}  // namespace gpucompute::detail
