#include "bench/fft_bench.hpp"
#include "bench/shape_sampler.hpp"

namespace cltool {
namespace {

const std::vector<std::int64_t> all_radices{2, 3, 5, 7, 11, 13};

constexpr std::array<ShapeSampler::Range, 3> sides_by_rank{
    {{100, 4'000'000}, {32, 8192}, {16, 1024}}};

}  // namespace

std::vector<FftCase> sampled_cases(const FftCase& like, bool is_cpu, int count,
                                   std::uint64_t seed) {
  FftCase one = like;
  one.shape = {1};
  ShapeSampler sampler(seed, one.input_dtype(), is_cpu);
  std::vector<FftCase> cases;
  for (int at = 0; at < count; ++at) {
    one.ndim = at % 3 + 1;
    one.shape = sampler.next(one.ndim, sides_by_rank.at(static_cast<std::size_t>(one.ndim - 1)));
    cases.push_back(one);
  }
  return cases;
}

std::vector<FftCase> standard_cases(const FftCase& like, bool is_cpu) {
  struct Standard {
    Dims shape;
    int ndim;
    bool is_quick = false;
  };
  const std::vector<Standard> standard{
      {{100, 256}, 1, true},     {{100, 1024}, 1, true}, {{100, 10000}, 1, true},
      {{10, 30030}, 1},          {{100, 323}, 1, true},  {{100, 65537}, 1},
      {{20, 256, 256}, 2, true}, {{10, 1024, 1024}, 2},  {{10, 2560, 2160}, 2},
      {{4, 4200, 4200}, 2},      {{10, 1001, 1001}, 2},  {{100, 323, 323}, 2},
      {{256, 256, 256}, 3},      {{512, 512, 512}, 3}};
  std::vector<FftCase> cases;
  for (const auto& [shape, ndim, is_quick] : standard) {
    if (is_quick || !is_cpu)
      cases.push_back({like.kind, shape, ndim, like.is_double, like.is_in_place, like.backend});
  }
  return cases;
}

std::vector<FftCase> Systematic::cases(const FftCase& like, int ndim) const {
  if (range[0] > range[1] || range_mb[0] > range_mb[1])
    fail("--range and --range-mb take the smaller number first");
  const auto side_of = [&](std::int64_t megabytes) {
    return std::llround(
        std::pow(std::ldexp(static_cast<double>(megabytes), like.is_double ? 16 : 17), 1.0 / ndim));
  };
  const auto& primes = radix && !radix->empty() ? *radix : all_radices;
  std::vector<FftCase> found;
  const auto least = std::max<std::int64_t>({range[0], side_of(range_mb[0]), 2});
  for (auto length = least; length <= std::min<std::int64_t>(range[1], side_of(range_mb[1]));
       ++length) {
    FftCase one{like.kind, detail::filled(ndim, length), ndim, like.is_double, like.is_in_place};
    const Step step = one.last_axis();
    const bool is_smooth = is_made_of(
        step.is_trigonometric() && step.type() == 1 ? step.round_trip_gain() : length, primes);
    if (is_bluestein ? is_smooth : radix && !is_smooth) continue;
    // 8 bytes an element whatever the type, so that the shapes are those of pyvkfft's files.
    one.shape = detail::concatenate(
        {std::max<std::int64_t>(nbatch == -1 ? (minsize_mb << 17) / product(one.shape) : nbatch,
                                1)},
        one.shape);
    found.push_back(one);
  }
  return found;
}

std::string Systematic::radix_name() const {
  if (is_bluestein) return "BluesteinRader";
  return radix ? fmt::format("{}", fmt::join(radix->empty() ? all_radices : *radix, "x")) : "none";
}

}  // namespace cltool
