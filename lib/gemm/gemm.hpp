#pragma once

#include "gemm/engine.hpp"

namespace gpucompute::detail {

struct GemmResult {
  Tensor c;
  GemmBackend backend;  // `automatic` if there was nothing to multiply.
};

/// A context's matrix products. It checks a call, makes a Product of it and chooses an engine.
class GemmDispatcher {
 public:
  explicit GemmDispatcher(GemmEngines engines) : engines_(std::move(engines)) {}

  GemmResult run(Stream& stream, const Tensor& a, const Tensor& b, const GemmOptions& options);

 private:
  GemmEngine& engine_for(GemmBackend backend) const;
  GemmBackend multiply(Stream& stream, const Product& product, GemmBackend wanted);

  GemmEngines engines_;
};

}  // namespace gpucompute::detail
