#pragma once

#include "fft/native/fused.h"
#include "fft/native/native_step.hpp"
#include "fft/native/pass_formulas.hpp"

namespace gpucompute::detail::native {

/// What fused passes need, whether they share a launch or not.
class NativeFusedStep : public FusedStep, protected StepResources {
 public:
  FftAxisInfo info() const final {
    return {0, step_.length, info_.algorithm, info_.passes, info_.backend};
  }
  std::uint64_t table_bytes() const final { return info_.table_bytes; }
  std::string code_digest() const final { return info_.code_digest; }

 protected:
  NativeFusedStep(const Fusion& fusion, const Machine& machine)
      : StepResources(fusion.step), fusion_(fusion), machine_(machine) {}

  /// The arrays that a launch takes: `count` at once, in each of its rounds.
  struct Arrays {
    std::int64_t first, count, rounds;
  };
  static std::int64_t arrays_in(const FusedJob& job);
  /// Without its totals, if the job stores its values.
  static Pass pass_for(Pass pass, const FusedJob& job);

  void add_to_digest(std::span<const Pass> kernel);
  bool formulas_fit(const Device& device, std::span<const Pass> kernel, const FusedJob& job) const;
  /// The job's `out`, or new totals for its last pass.
  FusedTotals target_of(Encoder& encoder, const Pass& last, const FusedJob& job) const;
  std::string scale_of_output(const Pass& pass, bool is_last, const FusedJob& job) const;

  /// A kernel with its FORMULA_PARAMETERS.
  struct Kernel {
    std::span<const Pass> passes;
    std::size_t number;  // Among the step's.
    const FusedJob& job;
    const FusedTotals& target;
    Arrays arrays;
  };
  using Launcher = std::function<void(const Range&)>;
  /// `others` are the kernel's first parameters. `each_launch` is to call what it gets.
  void launch(Encoder& encoder, const Kernel& kernel, std::span<const Binding> others,
              const std::function<void(const Launcher&)>& each_launch) const;

  Fusion fusion_;
  Machine machine_;

 private:
  FormulaEnd end_of(const Operand& operand, const Step::Lines& lines, std::int64_t first,
                    std::int64_t count) const;
};

}  // namespace gpucompute::detail::native
