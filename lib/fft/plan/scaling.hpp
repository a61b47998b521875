#pragma once

#include <utility>

#include "fft/plan/request.hpp"

namespace gpucompute::detail {

/// What scipy.fft's norms need beyond what the steps compute.
class Scaling {
 public:
  explicit Scaling(const FftRequest& request);

  bool steps_normalize() const { return steps_normalize_; }
  bool weighs_input() const { return weighs(End::input); }
  /// These also take care of the overall factor, whichever comes first.
  Expr applied_to_input(const Expr& input) { return applied(End::input, input); }
  double take_factor() { return std::exchange(factor_, 1); }
  bool is_pending() const { return factor_ != 1 || weighs(End::output); }
  Expr applied_to_output(const Expr& output) { return applied(End::output, output); }

 private:
  enum class End { input, output };
  bool weighs(End end) const;
  Expr applied(End end, Expr values);

  const FftRequest& request_;
  Step kind_;
  bool steps_normalize_;
  double factor_ = 1;
};

}  // namespace gpucompute::detail
