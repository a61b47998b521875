// Runs any expression.
#pragma once

#include "fft/planner.hpp"
#include "graph/formula_plans.hpp"

namespace gpucompute::detail {

class GraphKey;

struct GraphPlan {
  Plan commands;
  std::vector<FftAxisInfo> transformed_axes;  // In the order in which they run.
};

/// A context's plans. Each can serve later expressions that differ only in buffers and scalars.
class GraphPlanner : public Reclaimable {
 public:
  GraphPlanner(const DeviceInfo& device, FftEngines engines)
      : fft_(device, std::move(engines), [this] { plans_.clear(); }) {}

  /// `out` has been checked and has the expression's shape and dtype, or is unset to get a new
  /// tensor. `operation` is for errors.
  Tensor run(Stream& stream, const Expr& expr, const Tensor& out, std::string_view operation);
  /// Compiles and checks all that `run` would, and touches none of the tensors.
  std::shared_ptr<const GraphPlan> plan(Stream& stream, const Expr& expr, const Tensor& out,
                                        std::string_view operation);

  FftPlanner& fft() { return fft_; }
  FormulaPlans& formulas() { return formulas_; }
  void reclaim() override {
    formulas_.clear();
    fft_.reclaim();
  }

 private:
  std::shared_ptr<const GraphPlan> find_or_build(Stream& stream, const Expr& expr,
                                                 const Tensor& out, std::string_view operation,
                                                 const GraphKey& key);

  RepeatCache<std::shared_ptr<const GraphPlan>> plans_;
  FormulaPlans formulas_;
  FftPlanner fft_;
};

/// A queue's way to those plans.
struct Evaluator {
  Stream& stream;
  GraphPlanner& planner;

  /// As eval() and assign() of ops/map.hpp.
  Tensor compute(const Expr& expr, std::string_view operation = "eval") const;
  void compute_into(const Tensor& out, const Expr& expr,
                    std::string_view operation = "assign") const;
  /// The expression itself, or its values.
  Expr without_sources(const Expr& expr) const;
};

}  // namespace gpucompute::detail
