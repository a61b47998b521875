#include "fft/plan/request.hpp"
#include "support/fft_oracle.hpp"

using namespace test;
using gc::Transform;

namespace {

struct Long : Fixture {
  void check(Transform transform, std::int64_t length) {
    const auto x = random_tensor({length}, transform == Transform::rfft ? DType::f32 : DType::c64);
    const Host expected = reference(transform, to_host(x), {0});
    for (const auto backend : fft_backends) {
      const gc::FftOptions options{.backend = backend};
      const auto y = transform == Transform::rfft ? queue.rfft(x, options) : queue.fft(x, options);
      const double error = distance(to_host(y), expected);
      BOOST_CHECK_MESSAGE(error < 2e-6, x.dtype() << " of length " << length << " by "
                                                  << gc::detail::to_string(backend) << ": error "
                                                  << error);
    }
  }
};

bool is_prime(std::int64_t number) {
  for (std::int64_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(long_fft, Long, *needs_speed())

BOOST_AUTO_TEST_CASE(lengths_that_fill_a_threads_stack) {
  check(Transform::fft, 100000);
  check(Transform::rfft, 96000);
}

BOOST_AUTO_TEST_CASE(a_prime_with_a_long_convolution, *label("slow")) {
  check(Transform::fft, 262147);
}

// Spread evenly in the logarithm from 2^14 to 2^21. ci/full asks for 60.
BOOST_AUTO_TEST_CASE(seeded_lengths, *label("slow")) {
  const int count = number_from_environment("LONG_LENGTHS", 2);
  std::mt19937_64 lengths(static_cast<std::uint64_t>(number_from_environment("LONG_SEED", 1)));
  for (int at = 0; at < count; ++at) {
    const double place = (at + std::uniform_real_distribution<>()(lengths)) / count;
    auto length = std::llround(std::exp2(14 + 7 * place));
    if (at % 3 == 0) length -= length % 1000 - (length < 17000 ? 1000 : 0);
    while (at % 3 == 1 && !is_prime(length)) ++length;
    check(at % 2 == 0 ? Transform::fft : Transform::rfft, length);
  }
}

BOOST_AUTO_TEST_CASE(lengths_that_cannot_run_are_refused_at_once) {
  const auto row = [&](std::int64_t length) {
    return queue.zeros({}, DType::c64).broadcast_to({length});
  };
  for (const std::int64_t length : {(1L << 32) + 1, 4294967311L, 1L << 40})
    CHECK_FAILS(InvalidArgument, "at most 2^32", queue.explain_fft(Transform::fft, row(length)));
  CHECK_FAILS(InvalidArgument, "at most 2^32",
              queue.rfft(gc::arange(8, DType::f32), {.sizes = {1L << 33}}));
  CHECK_FAILS(OutOfMemory, "needs a buffer of", queue.explain_fft(Transform::fft, row(4294967291)));
}

BOOST_AUTO_TEST_SUITE_END()
