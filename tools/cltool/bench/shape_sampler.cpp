#include "bench/shape_sampler.hpp"

namespace cltool {

bool is_made_of(std::int64_t length, const std::vector<std::int64_t>& primes) {
  for (const auto prime : primes) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

ShapeSampler::ShapeSampler(std::uint64_t seed, DType dtype, bool is_cpu) : bits_(seed) {
  const auto per_megabyte = 1'000'000 / detail::item_bytes(dtype);
  elements_ = {(is_cpu ? 1 : 100) * per_megabyte, (is_cpu ? 20 : 500) * per_megabyte};
}

Dims ShapeSampler::next(int ndim, Range sides) {
  const Dims drawn = lengths(ndim, sides, drawn_++ % 8 == 3);
  const auto each = product(drawn);
  const auto batch = std::min(detail::divide_up(draw(elements_), each), elements_.most / each);
  return detail::concatenate({batch}, drawn);
}

std::int64_t ShapeSampler::draw(Range range) {
  const double share = std::ldexp(static_cast<double>(bits_() >> 11), -53);
  const auto least = static_cast<double>(range.least);
  return std::llround(least * std::pow(static_cast<double>(range.most) / least, share));
}

Dims ShapeSampler::lengths(int ndim, Range sides, bool has_large_prime) {
  const auto odd_axis =
      has_large_prime ? static_cast<int>(bits_() % static_cast<unsigned>(ndim)) : -1;
  while (true) {
    Dims drawn;
    for (int axis = 0; axis < ndim; ++axis) {
      auto length = draw(sides);
      while (is_made_of(length, {2, 3, 5, 7}) == (axis == odd_axis)) ++length;
      drawn.push_back(length);
    }
    if (product(drawn) <= elements_.most && std::ranges::max(drawn) <= sides.most) return drawn;
  }
}

}  // namespace cltool
