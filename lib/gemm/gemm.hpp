#pragma once

#include <gpucompute/gemm.hpp>

#include "core/lru.hpp"
#include "gemm/tensor_cores.hpp"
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
  /// The newest instructions that build and give a known answer.
  struct Trusted {
    std::optional<MatrixInstructions> generation;
    std::string why_none;
  };
  std::shared_ptr<const Trusted> trusted_tensor_cores(Stream& stream, DType dtype);

  GemmBackend multiply(Stream& stream, const Product& product, GemmBackend wanted);
  bool try_tensor_cores(Stream& stream, const Product& product);
  void use_clblast(Stream& stream, const Product& product);

  LruCache<std::shared_ptr<const Settings>> settings_{all_dtypes.size()};
  LruCache<std::shared_ptr<const Trusted>> trusted_{all_dtypes.size()};
};

/// Searches for the fastest CLBlast parameters that multiply matrices of side `size` rightly, and
/// stores them.
SearchResult tune_gemm(Stream& stream, DType dtype, std::int64_t size, Seconds limit,
                       const TrialObserver& observe);

}  // namespace gpucompute::detail
