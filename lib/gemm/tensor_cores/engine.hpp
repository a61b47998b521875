#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

bool suits_tensor_cores(DType dtype);

/// Multiplies those types with the device's matrix instructions, or with their emulation.
std::shared_ptr<GemmEngine> make_tensor_core_engine();

}  // namespace gpucompute::detail
