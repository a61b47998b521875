// The native engine against FFTW. Small limits make short lengths take the paths of long ones.
#include "api/context_state.hpp"
#include "fft/choice.hpp"
#include "fft/native/engine.hpp"
#include "support/fft_oracle.hpp"

using namespace test;
using namespace gc::detail;
using gc::FftBackend;
using gc::Norm;
using gc::Transform;

namespace {

struct Native : Fixture {
  /// A complex step along the middle axis, both ways.
  void check_complex(const Dims& shape, const Settings& settings, int passes,
                     DType dtype = DType::c64) {
    for (const bool is_in_place : {false, true}) {
      const auto x = random_tensor(shape, dtype);
      const auto y = is_in_place ? x : random_tensor(shape, dtype);
      const Step step{shape[0],    shape[1],    shape[2],   StepKind::c2c, test::is_double(dtype),
                      is_in_place, is_in_place, is_in_place};
      check(step, settings, passes, x, y,
            reference(is_in_place ? Transform::ifft : Transform::fft, to_host(x), {1}));
    }
  }

  /// The way back starts from noise, whose imaginary parts at 0 and n / 2 must be ignored.
  void check_real(std::int64_t rows, std::int64_t length, const Settings& settings, int passes,
                  DType dtype = DType::f32) {
    const Dims bins{rows, length / 2 + 1};
    for (const bool is_in_place : {false, true}) {
      const auto spectrum = random_tensor(bins, complex_of(dtype));
      const auto signal = is_in_place ? spectrum.view(dtype).slice(1, 0, length)
                                      : random_tensor({rows, length}, dtype);
      Step step{rows, length, 1, StepKind::c2r, test::is_double(dtype), true, true, is_in_place};
      const Host noise = to_host(spectrum);
      check(step, settings, passes, spectrum, signal,
            reference(Transform::irfft, noise, {1}, {length}));
      if (!is_in_place) BOOST_CHECK_EQUAL(distance(to_host(spectrum), noise), 0);
      step.kind = StepKind::r2c;
      step.is_inverse = step.normalizes = false;
      check(step, settings, passes, signal, spectrum,
            reference(Transform::rfft, to_host(signal), {1}));
      const Host result = to_host(spectrum);
      BOOST_CHECK_EQUAL(result.at({0, 0}).imag(), 0);
      if (length % 2 == 0) BOOST_CHECK_EQUAL(result.at({0, length / 2}).imag(), 0);
    }
  }

  /// `passes` may be 0, for any number.
  void check(const Step& step, const Settings& settings, int passes, const Tensor& input,
             const Tensor& output, const Host& expected) {
    BOOST_TEST_CONTEXT(to_string(step)
                       << (step.is_in_place ? " in place " : " ") << to_string(settings)) {
      auto& stream = Internals::stream(queue);
      const auto compiled = make_native_fft_engine()->compile(stream, step, settings);
      if (passes != 0) BOOST_CHECK_EQUAL(compiled->info().passes, passes);
      compiled->encode(stream, input, output, 1);
      BOOST_CHECK_LT(distance(to_host(output), expected), step.is_double ? 1e-15 : 5e-7);
    }
  }

  std::uint64_t programs_used() const {
    return context.cache_stats().source_builds + context.cache_stats().disk_hits;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(native_fft, Native)

BOOST_AUTO_TEST_CASE(rows_of_each_kind_of_butterfly, *label("slow")) {
  for (const int length : {2, 16, 63, 110, 23, 67, 600}) check_complex({19, length, 1}, {}, 1);
  check_complex({3, 200, 1}, {{"largestRadix", 25}}, 1, DType::c128);
}

BOOST_AUTO_TEST_CASE(columns_that_fill_the_lanes_and_that_do_not) {
  for (const int inner : {2, 5, 35}) check_complex({3, 36, inner}, {}, 1);
  for (const int inner : {3, 7, 15}) check_complex({19, 36, inner}, {}, 1);
  check_complex({1, 67, 9}, {}, 1, DType::c128);
}

BOOST_AUTO_TEST_CASE(real_rows_even_and_odd, *label("slow")) {
  for (const int length : {2, 3, 240, 50, 135, 134, 67}) check_real(18, length, {}, 1);
  check_real(3, 20, {}, 1, DType::f64);
}

BOOST_AUTO_TEST_CASE(the_largest_numbers_do_not_overflow_on_the_way) {
  const auto impulse = queue.upload(std::array{3e38F, 0.F, 0.F, 0.F});
  CHECK_VALUES(queue.download<cfloat>(queue.rfft(impulse, {.backend = FftBackend::native})),
               {3e38F, 3e38F, 3e38F});
}

BOOST_AUTO_TEST_CASE(long_lines_in_two_passes_and_in_three, *label("slow")) {
  for (const int inner : {1, 3, 17}) check_complex({2, 340, inner}, {{"longestLine", 20}}, 2);
  check_complex({2, 67 * 6, 1}, {{"longestLine", 70}}, 2, DType::c128);
  check_complex({2, 210, 1}, {{"longestLine", 7}}, 3);
}

BOOST_AUTO_TEST_CASE(long_real_lines_in_as_many, *label("slow")) {
  for (const int length : {2880, 35 * 39, 37 * 38}) check_real(2, length, {{"longestLine", 48}}, 2);
  check_real(2, 420, {{"longestLine", 7}}, 3, DType::f64);
  check_real(1, 315, {{"longestLine", 9}}, 3);
}

BOOST_AUTO_TEST_CASE(a_prime_that_no_kernel_holds, *label("slow")) {
  const Settings small{{"longestLine", 24}};
  check_complex({2, 101, 3}, small, 3);
  check_real(2, 101, small, 3);
  check_real(2, 202, small, 3, DType::f64);
}

// ci/full asks for 300.
BOOST_AUTO_TEST_CASE(seeded_lengths_and_settings) {
  random.seed(static_cast<std::uint64_t>(number_from_environment("NATIVE_SEED", 1)));
  const auto below = [&](std::uint64_t count) {
    return static_cast<std::int64_t>(random() % count);
  };
  for (int round = number_from_environment("NATIVE_ROUNDS", 2); round > 0; --round) {
    const Settings settings{{"longestLine", 8 << below(8)},
                            {"largestRadix", 4 + below(29)},
                            {"largestPrime", 7 + below(40)},
                            {"columns", 2 << below(4)}};
    const auto length = 2 + below(8U << below(9));
    const bool is_double = below(3) == 0;
    if (round % 2 == 0) {
      check_real(1 + below(20), length, settings, 0, is_double ? DType::f64 : DType::f32);
    } else {
      check_complex({1 + below(3), length, 1 + below(2) * below(20)}, settings, 0,
                    is_double ? DType::c128 : DType::c64);
    }
  }
}

BOOST_AUTO_TEST_CASE(another_batch_offset_direction_or_norm_compiles_nothing) {
  const auto storage = random_tensor({50, 24, 20}, DType::c64);
  queue.fft(storage.slice(0, 0, 2), {.axes = {1, 2}, .backend = FftBackend::native});
  const auto before = programs_used();
  const auto x = storage.slice(0, 3, {});
  const auto y =
      queue.ifft(x, {.axes = {1, 2}, .norm = Norm::ortho, .backend = FftBackend::native});
  BOOST_CHECK_LT(
      distance(to_host(y), reference(Transform::ifft, to_host(x), {1, 2}, {}, Norm::ortho)), 5e-7);
  BOOST_CHECK_EQUAL(programs_used(), before);
}

BOOST_AUTO_TEST_CASE(no_norm_and_no_real_transform_takes_an_extra_launch) {
  const auto launches = [&](Transform transform, const Tensor& x, Norm norm) {
    const gc::FftOptions options{.axes = {0, 1}, .norm = norm, .backend = FftBackend::native};
    const auto plan = fft_planner_of(queue).plan(Internals::stream(queue), {transform, x, options});
    return plan->commands.commands().size();
  };
  for (const auto norm : {Norm::backward, Norm::ortho, Norm::forward}) {
    BOOST_CHECK_LE(launches(Transform::fft, queue.empty({6, 5}, DType::c64), norm), 2U);
    BOOST_CHECK_EQUAL(launches(Transform::rfft, queue.empty({6, 8}, DType::f32), norm), 2U);
    BOOST_CHECK_EQUAL(launches(Transform::irfft, queue.empty({6, 5}, DType::c64), norm), 2U);
  }
}

BOOST_AUTO_TEST_CASE(the_call_the_device_and_tuning_choose_the_engine) {
  const TestFolder folder;
  const auto backend_of = [&](const gc::FftOptions& options) {
    gc::Queue own{gc::Context({.cache = {.dir = folder / "cache"}})};
    return own.explain_fft(Transform::fft, own.empty({4, 6}, DType::c64), options)
        .axes.at(0)
        .backend;
  };
  const Capabilities& known = device_of(context).capabilities();
  const bool is_measured = context.device().type == gc::DeviceType::cpu ||
                           (known.has_ptx && known.shared_cache_bytes != 0);
  BOOST_CHECK(backend_of({}) == (is_measured ? FftBackend::native : FftBackend::vkfft));
  BOOST_CHECK(backend_of({.tuning = {{"useLUT", 1}}}) == FftBackend::vkfft);
  for (const auto tuned : {FftBackend::vkfft, FftBackend::native}) {
    keep_fft_engine(device_of(gc::Context({.cache = {.dir = folder / "cache"}})),
                    {4, 6, 1, StepKind::c2c, false}, tuned);
    BOOST_CHECK(backend_of({}) == tuned);
    for (const auto wanted : {FftBackend::vkfft, FftBackend::native})
      BOOST_CHECK(backend_of({.backend = wanted}) == wanted);
  }
}

// Buffers there hold 3 MB, which these arrays do and their scratch would not.
BOOST_AUTO_TEST_CASE(a_pass_takes_several_launches_in_either_direction, *label("modest")) {
  const ScopedVariable bits("SPY_ADDRESS_BITS", "15");
  queue = gc::Queue(gc::Context());
  const auto x = random_tensor({1401, 20, 12}, DType::c64);
  BOOST_CHECK_LT(distance(to_host(queue.fftn(x, {.axes = {1, 2}, .backend = FftBackend::native})),
                          reference(Transform::fft, to_host(x), {1, 2})),
                 5e-7);
}

BOOST_AUTO_TEST_CASE(a_batch_goes_in_parts_if_its_scratch_would_not_fit, *label("modest")) {
  const gc::FftOptions native{.backend = FftBackend::native};
  const auto reals = random_tensor({37, 20'250}, DType::f32);
  BOOST_CHECK_LT(
      distance(to_host(queue.rfft(reals, native)), reference(Transform::rfft, to_host(reals), {1})),
      5e-7);
  const auto primes = random_tensor({31, 10'007}, DType::c64);
  BOOST_CHECK_LT(
      distance(to_host(queue.fft(primes, native)), reference(Transform::fft, to_host(primes), {1})),
      5e-7);
  CHECK_FAILS(
      OutOfMemory, "needs a buffer of",
      queue.fft(primes.reshape({10'007, 31}), {.axes = {0}, .backend = FftBackend::native}));
}

BOOST_AUTO_TEST_CASE(what_it_cannot_do_is_refused) {
  const auto x = queue.zeros({8}, DType::f32);
  CHECK_FAILS(Unsupported, "dct2: the native back end has no",
              queue.dct(x, {.backend = FftBackend::native}));
  CHECK_FAILS(InvalidArgument, "cannot be native",
              queue.fft(x, {.tuning = {{"useLUT", 1}}, .backend = FftBackend::native}));
  CHECK_FAILS(InvalidArgument, "rfft: 7 is not an FftBackend",
              queue.rfft(x, {.backend = FftBackend{7}}));
}

BOOST_AUTO_TEST_SUITE_END()
