#include "fft/plan/scaling.hpp"

#include <cmath>
#include <numbers>

#include "expr/reindex.hpp"

namespace gpucompute::detail {
namespace {

/// No step runs on an axis of length 1, but FFTW's definitions still multiply by this.
double gain_at_length_one(const Step& step) {
  if (!step.is_trigonometric() || step.computed_type() == 3) return 1;
  return step.type() == 4 ? std::numbers::sqrt2 : 2;
}

/// Scales both parts. A complex product would turn an infinity into NaN.
Expr scaled(const Expr& values, const Expr& factor) {
  return is_complex(values.dtype()) ? make_complex(real(values) * factor, imag(values) * factor)
                                    : values * factor;
}

}  // namespace

Scaling::Scaling(const FftRequest& request)
    : request_(request),
      kind_{1, 1, 1, request.call.kind, false, request.call.is_inverse()},
      steps_normalize_(request.call.is_inverse() && request.call.norm == Norm::backward) {
  if (request.call.norm == Norm::backward && !kind_.is_trigonometric()) return;
  const bool divides =
      request.call.norm == (request.call.is_inverse() ? Norm::backward : Norm::forward);
  for (const auto length : request.lengths) {
    kind_.length = length;
    const auto gain = static_cast<double>(kind_.round_trip_gain());
    if (length == 1) factor_ *= gain_at_length_one(kind_);
    if (request.call.norm == Norm::ortho) factor_ /= std::sqrt(gain);
    if (divides && (length == 1 || !steps_normalize_)) factor_ /= gain;
  }
}

bool Scaling::weighs(End end) const {
  if (request_.call.norm != Norm::ortho || !kind_.is_trigonometric()) return false;
  return kind_.kind == StepKind::dct1 || kind_.computed_type() == (end == End::input ? 3 : 2);
}

Expr Scaling::applied(End end, Expr values) {
  if (factor_ != 1) values = scaled(values, take_factor());
  if (!weighs(end)) return values;
  // The end points that keep these transforms from being orthogonal.
  const double weight = end == End::input ? std::numbers::sqrt2 : 1 / std::numbers::sqrt2;
  const Dims shape = values.shape();
  for (int at = 0; at < rank_of(request_.axes); ++at) {
    const auto axis = static_cast<int>(request_.axes[at]);
    const Expr index = coordinate(shape, axis);
    const auto last = request_.lengths[at] - 1;
    Expr is_end = index == (kind_.is_sine() ? last : 0);
    if (kind_.kind == StepKind::dct1) is_end = is_end | (index == last);
    values = where(is_end, scaled(values, weight), values);
  }
  return values;
}

}  // namespace gpucompute::detail
