// convolve and correlate against scipy.signal.
#include "support/numpy_oracle.hpp"

using namespace test;
using gc::ConvolveMode;

namespace {

constexpr std::array modes{std::pair{ConvolveMode::full, "full"},
                           std::pair{ConvolveMode::same, "same"},
                           std::pair{ConvolveMode::valid, "valid"}};

struct Convolving : NumPy {
  Convolving() { run("import scipy.signal as signal"); }

  void check_modes(const Dims& shape, const Dims& taps, DType dtype) {
    const auto x = named("x", random_tensor(shape, dtype)),
               h = named("h", random_tensor(taps, dtype));
    for (const auto& [mode, name] : modes) {
      check_close(fmt::format("signal.convolve(x, h, '{}')", name), convolve(x, h, {.mode = mode}));
      check_close(
          fmt::format("signal.correlate(x, h, '{}', 'fft' if x.dtype.kind in 'fc' else 'direct')",
                      name),
          correlate(x, h, {.mode = mode}));
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(convolution, Convolving)

BOOST_AUTO_TEST_CASE(direct_sums, *label("slow")) {
  check_modes({11}, {2}, DType::c64);
  check_modes({7, 9}, {3, 2}, DType::f32);
  check_modes({3}, {1}, DType::f32);
  const auto x = sample("x", {4, 6}, DType::i8), h = sample("h", {5, 7}, DType::i8);
  for (const auto& [mode, name] : modes)
    check(fmt::format("signal.convolve(x, h, '{}', 'direct')", name),
          convolve(x, h, {.mode = mode}));
  const auto marks = named("m", queue.upload(std::array{false, true, false, false, false, true}));
  check("np.convolve(m, m[:3])", convolve(marks, marks.slice(0, 0, 3)));
}

BOOST_AUTO_TEST_CASE(one_transform, *label("slow") * needs_speed()) {
  const auto x = named("x", random_tensor({14}, DType::c64)),
             h = named("h", random_tensor({21}, DType::c64));
  check_close("signal.correlate(x, h, 'same', 'fft')",
              correlate(x, h, {.mode = ConvolveMode::same}));
  check_close("signal.convolve(x, h, 'valid')", convolve(x, h, {.mode = ConvolveMode::valid}));
}

BOOST_AUTO_TEST_CASE(a_batch_of_images, *label("slow") * needs_speed()) {
  const auto x = named("x", random_tensor({3, 14, 18}, DType::f32)),
             h = named("h", random_tensor({5, 4}, DType::f32));
  const Expr blurred = convolve(x, h, {.axes = {1, 2}, .mode = ConvolveMode::same});
  check_close("signal.fftconvolve(x, h[None], 'same', (1, 2)) * x", blurred * x);
  BOOST_CHECK_EQUAL(queue.explain(blurred * x).size(), 2 + 3);  // The filter's, and the images'.
}

BOOST_AUTO_TEST_CASE(overlap_save, *label("slow") * needs_speed()) {
  const auto x = named("x", random_tensor({2, 5003}, DType::f32)),
             h = named("h", random_tensor({40}, DType::f32));
  for (const auto& [mode, name] : modes)
    check_close(fmt::format("signal.fftconvolve(x, h[None], '{}', 1)", name),
                convolve(x, h, {.axes = {1}, .mode = mode}));
  BOOST_CHECK_EQUAL(queue.explain(convolve(x, h, {.axes = {1}})).size(),
                    3);  // The filter, whole blocks, the last.
  queue.assign(x, convolve(x, h, {.axes = {1}, .mode = ConvolveMode::same}));
  check_close("signal.fftconvolve(x, h[None], 'same', 1)", x);
}

BOOST_AUTO_TEST_CASE(seeded_shapes, *needs_speed()) {
  for (int round = number_from_environment("CONVOLUTIONS", 0); round >= 0; --round) {
    const bool is_image = below(3) == 0;
    const Dims taps =
        is_image ? Dims{1 + below(6), 2 + below(6)} : Dims{1 + below(round % 2 == 0 ? 3 : 200)};
    const Dims shape = is_image ? Dims{taps[0] + below(30), taps[1] + below(30)}
                                : Dims{1 + below(round % 3 == 0 ? 300 : 9000)};
    check_modes(
        shape, taps,
        std::array{DType::f32, DType::c64, DType::f64}.at(static_cast<std::size_t>(round % 3)));
  }
}

BOOST_AUTO_TEST_CASE(errors_name_their_cause, *label("host")) {
  const auto ones = [](const Dims& shape) { return full(shape, Expr(1), DType::f32); };
  CHECK_FAILS(InvalidArgument, "convolve: for the mode valid",
              convolve(ones({3, 9}), ones({4, 2}), {.mode = ConvolveMode::valid}));
  CHECK_FAILS(InvalidArgument, "do not broadcast along axis 0",
              correlate(ones({3, 9}), ones({4, 2}), {.axes = {1}}));
  CHECK_FAILS(InvalidArgument, "empty along axis 0", convolve(ones({3}), ones({0})));
  CHECK_FAILS(InvalidArgument, "next_fast_len", gc::next_fast_len(-1));
}

BOOST_AUTO_TEST_CASE(fast_lengths_are_the_least_with_small_factors, *label("host")) {
  const auto is_smooth = [](std::int64_t n) {
    for (const int prime : {2, 3, 5, 7}) {
      while (n % prime == 0) n /= prime;
    }
    return n == 1;
  };
  for (std::int64_t n = 1, least = 1; n < 5000; ++n) {
    while (least < n || !is_smooth(least)) ++least;
    BOOST_REQUIRE_EQUAL(gc::next_fast_len(n), least);
  }
  BOOST_CHECK_EQUAL(gc::next_fast_len((1L << 60) - 1), 1L << 60);
}

BOOST_AUTO_TEST_SUITE_END()
