#pragma once

#include <gpucompute/gemm.hpp>

#include "core/lru.hpp"
#include "gemm/product.hpp"
#include "tuning/search.hpp"

namespace gpucompute::detail {

struct GemmResult {
  Tensor c;
  GemmBackend backend;  // `automatic` if there was nothing to multiply.
};

/// A context's matrix products.
class Multiplier {
 public:
  GemmResult gemm(Stream& stream, const Tensor& a, const Tensor& b, const GemmOptions& options);

 private:
  GemmBackend multiply(Stream& stream, const Product& product, GemmBackend wanted);
  bool try_tensor_cores(Stream& stream, const Product& product);
  void use_clblast(Stream& stream, const Product& product);

  LruCache<std::shared_ptr<const Settings>> settings_{all_dtypes.size()};
  std::atomic<bool> tensor_cores_failed_ = false;
};

/// Searches for the fastest CLBlast parameters that multiply matrices of side `size` rightly, and
/// stores them.
SearchResult tune_gemm(Stream& stream, DType dtype, std::int64_t size, Seconds limit,
                       const TrialObserver& observe);

}  // namespace gpucompute::detail
