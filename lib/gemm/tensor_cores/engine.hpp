#pragma once

#include "gemm/native/engine.hpp"

namespace gpucompute::detail {

bool suits_tensor_cores(DType dtype);

/// Multiplies those types with the device's matrix instructions, or with their emulation. Under
/// `automatic`, `plain` takes the values that are out of range.
std::shared_ptr<GemmEngine> make_tensor_core_engine(std::shared_ptr<NativeGemmEngine> plain);

}  // namespace gpucompute::detail
