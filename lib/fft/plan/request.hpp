#pragma once

#include <functional>
#include <gpucompute/expr.hpp>
#include <gpucompute/fft.hpp>

#include "fft/plan/step.hpp"

namespace gpucompute::detail {

enum class DefaultAxes { last, all };

/// What to do when the kernels for the settings that were asked for give a wrong answer.
enum class OnWrongAnswer {
  fall_back,
  fail,    // For measuring those very settings.
  ignore,  // For timing settings whose output is out of order on purpose.
};

constexpr std::int64_t max_fft_length = std::int64_t{1} << 32;

/// A transform that has been checked, with its axes and lengths spelt out. It refers to nothing.
struct TransformSpec {
  Transform transform;
  StepKind kind;
  DefaultAxes default_axes;  // For its name alone.
  Dims axes, lengths;
  Norm norm;
  FftTuning tuning;
  FftBackend backend;

  bool is_inverse() const { return static_cast<int>(transform) % 2 == 1; }
  bool has_real_axis() const { return kind == StepKind::r2c || kind == StepKind::c2r; }
  /// Whether formulas may run in its kernels.
  bool may_fuse() const { return kind < StepKind::dct1 && backend != FftBackend::vkfft; }
  std::int64_t length_of(std::int64_t axis) const;
  /// Its share of the work along the axes that `is_wanted` takes.
  TransformSpec part(const std::function<bool(std::int64_t axis)>& is_wanted) const;
};

/// A transform as its caller wrote it, of whichever family. It refers to the arguments.
struct FftCall {
  /// These throw InvalidArgument if the options are for the other family, or contradict each other.
  FftCall(Transform what, const Expr& input, const FftOptions& options,
          DefaultAxes if_no_axes = DefaultAxes::last);
  FftCall(Transform what, const Expr& input, const DctOptions& options);

  FftCall(const TransformSpec& spec, const Expr& input, const Tensor& output);

  /// Of the Queue's method.
  std::string_view name() const;
  bool is_inverse() const { return static_cast<int>(transform) % 2 == 1; }

  Transform transform;
  StepKind kind;  // Of every step, but that r2c and c2r are on the last axis only.
  DefaultAxes default_axes;
  const Expr& x;
  const Dims &axes, &sizes;
  Norm norm;
  const Tensor& out;
  const FftTuning& tuning;
  FftBackend backend;  // VkFFT wherever there is tuning.
  OnWrongAnswer on_wrong = OnWrongAnswer::fall_back;

 private:
  template <class Options>
  FftCall(Transform what, StepKind of_kind, DefaultAxes if_no_axes, const Expr& input,
          const Options& options);
};

/// A call with its axes, lengths and types checked and filled in.
struct FftRequest {
  /// Throws InvalidArgument.
  explicit FftRequest(const FftCall& of_call);

  TransformSpec spec() const;

  const FftCall& call;
  Dims axes, lengths;
  Dims input_shape, output_shape;  // The input's after cropping and padding.
  DType input_dtype = DType::c64, output_dtype = DType::c64;

 private:
  void resolve_axes();
  void resolve_types();
};

/// The call as a node of a formula, whatever its `out`.
Expr as_node(const FftCall& call);

std::string_view to_string(Transform transform);
std::string_view to_string(FftBackend backend);

}  // namespace gpucompute::detail
