#pragma once

#include "core/repeat_cache.hpp"
#include "expr/node.hpp"
#include "runtime/plan.hpp"
#include "runtime/stream.hpp"

namespace gpucompute::detail {

/// Runs expressions that have no sources. They need no plan, but a plan is the quicker way to their
/// launch, so one that comes back gets one.
class FormulaPlans {
 public:
  /// As assign() of ops/map.hpp, or as eval() if `out` is unset. Only then is there a result.
  Tensor run(Stream& stream, const Expr& formula, const Tensor& out, std::string_view operation);
  void clear() { plans_.clear(); }

 private:
  /// An empty one stands for a plan that would serve only the call that made it.
  RepeatCache<std::shared_ptr<const std::optional<Plan>>> plans_;
};

}  // namespace gpucompute::detail
