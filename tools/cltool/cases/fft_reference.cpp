#include "cases/fft_reference.hpp"

#include <numbers>

#include "peers/peers.hpp"

namespace cltool {
namespace {

using Complex = std::complex<double>;

/// One entry of the batch, in double precision and without padding.
HostArray entry_of(const FftCase& of_case, const HostArray& input, std::int64_t entry) {
  const auto count = product(of_case.lengths());
  const auto length = of_case.shape[-1];
  const auto pitch = of_case.stored_input_shape()[-1];
  HostArray values(is_complex(input.dtype()) ? DType::c128 : DType::f64, count);
#pragma omp parallel for if (count > 1 << 20)
  for (std::int64_t row = 0; row < count / length; ++row) {
    for (std::int64_t at = 0; at < length; ++at)
      values.set(row * length + at, input[(entry * count / length + row) * pitch + at]);
  }
  return values;
}

/// What input j contributes to output k, by FFTW's definitions.
Complex weight(const Step& step, std::int64_t j, std::int64_t k) {
  const auto n = step.length;
  const auto angle = [](std::int64_t turns, std::int64_t period) {
    return 2 * std::numbers::pi * static_cast<double>(turns % period) / static_cast<double>(period);
  };
  if (!step.is_trigonometric()) return std::polar(1.0, -angle(j * k, n));
  const int type = step.type();
  const auto twice = [&](std::int64_t index, bool is_halfway) {
    return 2 * index + (is_halfway ? 1 : (step.is_sine() ? 2 : 0));
  };
  const double phase =
      angle(twice(j, type % 2 == 0) * twice(k, type >= 3), 4 * step.round_trip_gain());
  const bool is_end = step.kind == StepKind::dct1 ? j == 0 || j == n - 1
                                                  : type == 3 && j == (step.is_sine() ? n - 1 : 0);
  return (is_end ? 1 : 2) * (step.is_sine() ? std::sin(phase) : std::cos(phase));
}

Complex bin_by_definition(const FftCase& of_case, HostArray values, std::int64_t bin) {
  Step step = of_case.last_axis();
  for (int axis = -1; axis >= -of_case.ndim; --axis) {
    const auto n = step.length = of_case.shape[axis];
    const auto bins = of_case.output_shape()[axis];
    std::vector<Complex> weights;
    for (std::int64_t j = 0; j < n; ++j) weights.push_back(weight(step, j, bin % bins));
    bin /= bins;
    HostArray sums(DType::c128, values.size() / n);
    for (std::int64_t row = 0; row < sums.size(); ++row) {
      Complex sum;
      for (std::int64_t j = 0; j < n; ++j)
        sum += values[row * n + j] * weights[static_cast<std::size_t>(j)];
      sums.set(row, sum);
    }
    values = std::move(sums);
  }
  return values[0];
}

}  // namespace

double error_against_reference(const FftCase& of_case, const HostArray& input,
                               const HostArray& output) {
  const auto count = product(of_case.lengths());
  const auto bins = output.size() / of_case.batch();
  const FftCase single{of_case.kind, of_case.lengths(), of_case.ndim, true, false};
  double error = 0;
  double size = 0;
  for (const auto entry :
       sample(of_case.batch(), std::min<std::int64_t>((4 << 20) / count, has_fftw() ? 256 : 4))) {
    const auto values = entry_of(of_case, input, entry);
    const auto compare = [&](std::int64_t bin, Complex expected) {
      error += std::norm(output[entry * bins + bin] - expected);
      size += std::norm(expected);
    };
    if (has_fftw()) {
      const auto engine =
          make_fftw(single, values, count > 1 << 20 ? 0 : 1, FftwPlanning::estimate);
      engine->forward();
      const auto expected = engine->output();
      for (std::int64_t bin = 0; bin < bins; ++bin) compare(bin, expected[bin]);
    } else {
      for (const auto bin : sample(bins, std::clamp<std::int64_t>((32 << 20) / count, 6, 32)))
        compare(bin, bin_by_definition(of_case, values, bin));
    }
  }
  return std::sqrt(error / size);
}

}  // namespace cltool
