#pragma once

#include <gpucompute/fft.hpp>

#include "fft/plan_cache.hpp"

namespace gpucompute::detail {

enum class DefaultAxes { last, all };

constexpr std::int64_t max_fft_length = std::int64_t{1} << 32;

/// A transform with its arguments checked and its defaults filled in.
struct FftRequest {
  /// These throw InvalidArgument or Unsupported, and enqueue nothing.
  FftRequest(Stream& stream, Transform what, const Expr& input, const FftOptions& options,
             DefaultAxes default_axes = DefaultAxes::last,
             OnWrongPlan if_wrong = OnWrongPlan::fall_back);
  FftRequest(Stream& stream, Transform what, const Expr& input, const DctOptions& options,
             OnWrongPlan if_wrong = OnWrongPlan::fall_back);

  bool is_inverse() const { return static_cast<int>(transform) % 2 == 1; }

  Transform transform;
  std::string_view name;  // Of the call that was made.
  const Expr& x;
  Norm norm;
  const Tensor& out;
  const FftTuning& tuning;
  OnWrongPlan on_wrong;

  StepKind kind =
      StepKind::c2c;  // Of every step, but that r2c and c2r are on the last of `axes` only.
  Dims axes, lengths;
  Dims input_shape, output_shape;  // The input's after cropping and padding.
  DType input_dtype = DType::c64, output_dtype = DType::c64;

 private:
  void resolve_axes(const Dims& given_axes, const Dims& sizes, DefaultAxes default_axes);
  void resolve_types();
  void check_against(Stream& stream) const;
};

std::string_view to_string(Transform transform);
std::string_view name_of_call(Transform transform, DefaultAxes default_axes);

}  // namespace gpucompute::detail
