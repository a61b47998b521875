#pragma once

#include "gemm/operands.hpp"
#include "gemm/rates.hpp"

namespace gpucompute::detail {

struct GemmResult {
  Tensor c;
  GemmBackend backend;  // `automatic` if no engine was needed.
};

/// A context's matrix products. It makes a Product of a call, and chooses an engine.
class GemmDispatcher {
 public:
  explicit GemmDispatcher(GemmEngines engines) : engines_(std::move(engines)) {}

  /// The operands have no sources.
  GemmResult run(Stream& stream, const Expr& a, const Expr& b, const GemmOptions& options);

 private:
  GemmBackend run_engine(Stream& stream, const GemmCall& call, const StoredMatrices& a,
                         const StoredMatrices& b, const Tensor& result);
  GemmEngine& engine_for(GemmBackend backend) const;
  GemmBackend multiply(Stream& stream, const Product& product, GemmBackend wanted);

  GemmEngines engines_;
  GemmRates rates_;
};

}  // namespace gpucompute::detail
