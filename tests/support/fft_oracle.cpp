#include "support/fft_oracle.hpp"

#include <fftw3.h>

#include "core/shape.hpp"

namespace test {
namespace {

using gc::Transform;
using Line = std::vector<cdouble>;

Line complex_line(Line line, bool inverse) {
  auto* data = reinterpret_cast<fftw_complex*>(line.data());
  auto* plan = fftw_plan_dft_1d(static_cast<int>(line.size()), data, data,
                                inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  return line;
}

Line trigonometric_line(Line line, bool is_sine, int type, bool is_ortho) {
  constexpr std::array kinds{FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                             FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  const auto weigh_ends = [&](int weighted_type, double weight) {
    if (is_ortho && type == 1 && !is_sine) line.front() *= weight, line.back() *= weight;
    if (is_ortho && type == weighted_type) (is_sine ? line.back() : line.front()) *= weight;
  };
  weigh_ends(3, std::sqrt(2));
  const int n = static_cast<int>(line.size());
  auto* data = reinterpret_cast<double*>(line.data());
  const auto kind = kinds.at(static_cast<std::size_t>((is_sine ? 4 : 0) + type - 1));
  auto* plan =
      fftw_plan_many_r2r(1, &n, 2, data, nullptr, 2, 1, data, nullptr, 2, 1, &kind, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  weigh_ends(2, std::sqrt(0.5));
  return line;
}

Line transform_line(Transform transform, Line line, std::size_t n, gc::Norm norm, int type) {
  const bool inverse = static_cast<int>(transform) % 2 == 1;
  line.resize(n);
  auto gain = static_cast<double>(n);
  if (transform >= Transform::dct) {
    const bool is_sine = transform >= Transform::dst;
    gain = 2 * (type != 1 ? gain : gain + (is_sine ? 1 : -1));
    line = trigonometric_line(line, is_sine, inverse && (type == 2 || type == 3) ? 5 - type : type,
                              norm == gc::Norm::ortho);
  } else {
    for (std::size_t k = n / 2 + 1; transform == Transform::irfft && k < n; ++k)
      line[k] = std::conj(line[n - k]);
    line = complex_line(line, inverse);
    if (transform == Transform::rfft) line.resize(n / 2 + 1);
  }
  const bool divides = norm == (inverse ? gc::Norm::backward : gc::Norm::forward);
  for (auto& value : line) {
    if (transform == Transform::irfft) value = value.real();
    value /= norm == gc::Norm::ortho ? std::sqrt(gain) : (divides ? gain : 1);
  }
  return line;
}

}  // namespace

Host reference(Transform transform, Host x, const Dims& axes, const Dims& sizes, gc::Norm norm,
               int type) {
  const int count = static_cast<int>(axes.size());
  for (int done = 0; done < count; ++done) {
    const int at = transform == Transform::rfft ? count - 1 - done : done;
    const auto axis = static_cast<int>(axes[at]);
    auto along = transform;
    if (at != count - 1 && (along == Transform::rfft || along == Transform::irfft))
      along = static_cast<Transform>(static_cast<int>(along) - 2);
    auto n = along == Transform::irfft ? 2 * (x.shape[axis] - 1) : x.shape[axis];
    if (!sizes.empty()) n = sizes[at];
    Host y(gc::detail::with(x.shape, axis, along == Transform::rfft ? n / 2 + 1 : n));
    const auto inner = gc::detail::contiguous_strides(x.shape)[axis];
    for (const auto& index : indices(gc::detail::with(x.shape, axis, 1))) {
      Line line(static_cast<std::size_t>(x.shape[axis]));
      const cdouble* from = line.empty() ? nullptr : &x[index];
      for (std::int64_t j = 0; j < std::ssize(line); ++j) line.begin()[j] = from[j * inner];
      line = transform_line(along, std::move(line), static_cast<std::size_t>(n), norm, type);
      cdouble* to = &y[index];
      for (std::int64_t k = 0; k < std::ssize(line); ++k) to[k * inner] = line.begin()[k];
    }
    x = std::move(y);
  }
  return x;
}

}  // namespace test
