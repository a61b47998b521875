#pragma once

#include "gemm/product.hpp"
#include "runtime/plan.hpp"
#include "tuning/tuning_store.hpp"

namespace gpucompute::detail {

/// The size at which CLBlast changes from its direct kernel to padding, multiplying and unpadding.
/// Settings hold it beside the parameters of the Xgemm kernel.
constexpr const char* indirect_threshold = "XGEMM_MIN_INDIRECT_SIZE";
/// Of our own settings for GPUs. Estimates take it for any, and leave the rest to the measured
/// rates.
constexpr std::int64_t usual_indirect_threshold = 768;

inline bool is_for_direct_kernel(const ProductSize& size, std::int64_t threshold) {
  return static_cast<double>(size.m * size.n) * static_cast<double>(size.k) <
         std::pow(threshold, 3);
}

/// CLBlast's own choice for this device.
Settings clblast_defaults(const Device& device, DType dtype);

/// Of a small square work-group that the device can run.
std::int64_t modest_group_side(const Device& device);

/// Whether BLAS can address these matrices as they are: by rows or by columns, with no negative
/// step.
bool is_blas_layout(const Tensor& matrices);
bool is_row_major(const Tensor& matrices);

struct ClblastPlan {
  Plan commands;  // Its slots are for a, b and c.
  std::string code_digest;
};

/// What one call of CLBlast's would do. The tensors have a BLAS layout, their indices fit an int,
/// and an operand is conjugated only if it is stored in the other order than c.
ClblastPlan plan_with_clblast(Device& device, const Product& product, const Settings& settings);

std::string clblast_version();

}  // namespace gpucompute::detail
