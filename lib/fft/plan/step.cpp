#include "fft/plan/step.hpp"

#include "core/errors.hpp"

namespace gpucompute::detail {
namespace {

Step::Lines lines_of(const Step& step, StepKind real_on_this_side) {
  const DType real = step.is_double ? DType::f64 : DType::f32;
  const auto bins = step.length / 2 + 1;
  if (step.is_trigonometric()) return {real, step.length, step.length};
  if (step.kind == StepKind::c2c) return {complex_of(real), step.length, step.length};
  if (step.kind == real_on_this_side)
    return {real, step.length, step.is_in_place ? 2 * bins : step.length};
  return {complex_of(real), bins, bins};
}

}  // namespace

Step::Lines Step::input() const { return lines_of(*this, StepKind::r2c); }
Step::Lines Step::output() const { return lines_of(*this, StepKind::c2r); }

std::int64_t Step::round_trip_gain() const {
  if (kind == StepKind::dct1) return 2 * (length - 1);
  if (kind == StepKind::dst1) return 2 * (length + 1);
  return is_trigonometric() ? 2 * length : length;
}

bool Step::has_prime_factor_over(std::int64_t bound) const {
  auto rest = round_trip_gain();
  for (std::int64_t factor = 2; factor <= std::min(bound, rest); ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  return rest > 1;
}

StepKind trigonometric_kind(bool is_sine, int type) {
  return static_cast<StepKind>(static_cast<int>(is_sine ? StepKind::dst1 : StepKind::dct1) + type -
                               1);
}

std::string_view to_string(StepKind kind) {
  constexpr std::array<std::string_view, 11> names{"c2c",  "r2c",  "c2r",  "dct1", "dct2", "dct3",
                                                   "dct4", "dst1", "dst2", "dst3", "dst4"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Step& step) {
  return fmt::format("{} {} {}x{}x{}", to_string(step.kind), step.is_double ? "f64" : "f32",
                     step.outer, step.length, step.inner);
}

}  // namespace gpucompute::detail
