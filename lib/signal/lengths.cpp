#include <gpucompute/transforms.hpp>

#include "core/errors.hpp"
#include "core/shape.hpp"

namespace gpucompute {

std::int64_t next_fast_len(std::int64_t n) {
  using namespace detail;
  if (n < 0 || n > std::int64_t{1} << 60)
    fail("next_fast_len: n is {}, and must be from 0 to 2^60", n);
  if (n == 0) return 0;
  auto best = power_of_two_above(n);
  for (std::int64_t sevens = 1; sevens < best; sevens *= 7) {
    for (auto fives = sevens; fives < best; fives *= 5) {
      for (auto odd = fives; odd < best; odd *= 3)
        best = std::min(best, odd * power_of_two_above(divide_up(n, odd)));
    }
  }
  return best;
}

}  // namespace gpucompute
