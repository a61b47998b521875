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
  check_modes({3}, {1}, DType::f32);
  const auto x = sample("x", {2, 36}, DType::i8), h = sample("h", {3, 37}, DType::i8);
  for (const auto& [mode, name] : modes)
    check(fmt::format("signal.convolve(x, h, '{}', 'direct')", name),
          convolve(x, h, {.mode = mode}));
  const auto marks = named("m", queue.upload(std::array{false, true, false, false, false, true}));
  check("np.convolve(m, m[:3])", convolve(marks, marks.slice(0, 0, 3)));
}

BOOST_AUTO_TEST_CASE(a_small_filter_on_images_takes_one_launch) {
  const auto x = named("x", random_tensor({2, 70, 67}, DType::f32)),
             h = named("h", random_tensor({5, 4}, DType::f32));
  const Expr extended =
      pad(x, {.before = {0, 2, 1}, .after = {0, 2, 2}, .mode = gc::PadMode::reflect});
  const Expr sharp = x * correlate(extended, h, {.axes = {1, 2}, .mode = ConvolveMode::valid});
  run("extended = np.pad(x, [(0, 0), (2, 2), (1, 2)], 'reflect')");
  run("sharp = x * signal.correlate(extended, h[None], 'valid', 'direct')");
  check_close("sharp", sharp);
  BOOST_CHECK_EQUAL(queue.explain(sharp).size(), 1);
  const Expr part = sharp.slice(0, 1, 2).slice(1, 3, 68).slice(2, 50, 61).transpose();
  check_close("sharp[1:, 3:68, 50:61].T", part);
  BOOST_CHECK_EQUAL(queue.explain(part).size(), 1);
}

BOOST_AUTO_TEST_CASE(a_stencil_may_overwrite_its_operands, *label("slow")) {
  const auto x = named("x", random_tensor({70, 70}, DType::f32)),
             y = named("y", random_tensor({70, 70}, DType::f32));
  const gc::ConvolveOptions same{.mode = ConvolveMode::same};
  const auto h = y.slice(0, 0, 3).slice(1, 0, 3);
  run("blurred = signal.convolve(x, y[:3, :3], 'same', 'direct')");
  check_close("blurred.max(0)", max(convolve(x, h, same), {.axes = {0}}));
  const auto z = queue.eval(y);
  queue.assign(z, z.transpose() + convolve(x, h, same));
  check_close("y.T + blurred", z);
  queue.assign(y, convolve(x, h, same));
  check_close("blurred", y);
  queue.assign(x, convolve(x, h, same));
  check_close("signal.convolve(x, blurred[:3, :3], 'same', 'direct')", x);
}

BOOST_AUTO_TEST_CASE(stencils_on_volumes_and_channels, *label("slow")) {
  const auto x = named("x", random_tensor({5, 9, 20}, DType::c64)),
             h = named("h", random_tensor({3, 2, 3}, DType::c64));
  check_close("signal.correlate(x, h, 'full', 'direct')", correlate(x, h));
  BOOST_CHECK_EQUAL(queue.explain(correlate(x, h)).size(), 1);
  // A bank of filters, each with taps of its own for three interleaved channels.
  const auto image = named("image", random_tensor({21, 70, 3}, DType::f32)),
             bank = named("bank", random_tensor({2, 4, 3, 3}, DType::f32));
  const Expr filtered = convolve(image, bank, {.axes = {1, 2}, .mode = ConvolveMode::valid});
  check_close("signal.fftconvolve(image[None], bank, 'valid', (1, 2))", filtered);
  BOOST_CHECK_EQUAL(queue.explain(filtered).size(), 1);
}

BOOST_AUTO_TEST_CASE(stencils_take_every_dtype, *label("slow")) {
  for_dtypes(2, [&](DType dtype) {
    const bool is_exact = !gc::detail::is_inexact(dtype);
    const auto values = is_exact ? Values::awkward : Values::whole;
    const Dims taps{2 + below(is_exact ? 31 : 5), 2 + below(is_exact ? 31 : 5)};
    const auto x = sample("x", {taps[0] + below(40), taps[1] + below(70)}, dtype, values),
               h = sample("h", taps, dtype, values);
    run("windows = np.lib.stride_tricks.sliding_window_view(x, h.shape)");
    check("(windows * np.conj(h)).sum((2, 3), x.dtype)",
          correlate(x, h, {.mode = ConvolveMode::valid}));
  });
}

BOOST_AUTO_TEST_CASE(a_stencil_spreads_a_nan_no_further_than_its_taps, *label("slow")) {
  const auto x = named("x", queue.eval(where(gc::arange(400).reshape({20, 20}) == 211, Expr(NAN),
                                             gc::full({20, 20}, 1, DType::f32))));
  check("signal.convolve2d(x, x[:3, :3], 'valid')",
        gc::convolve(x, x.slice(0, 0, 3).slice(1, 0, 3), {.mode = ConvolveMode::valid}));
}

BOOST_AUTO_TEST_CASE(a_stencil_takes_formulas_too_long_for_one_kernel,
                     *label("slow") * needs_speed()) {
  const auto x = sample("x", {9, 12}, DType::i32), h = sample("h", {2, 2}, DType::i32);
  Expr values = x, taps = h;
  for (int round = 0; round < 55; ++round) {
    values = -values + x;
    taps = -taps - h;
    run(round == 0 ? "v = -x + x; t = -h - h" : "v = -v + x; t = -t - h");
  }
  check("signal.convolve(v + x, t, 'valid', 'direct')",
        convolve(values + x, taps, {.mode = ConvolveMode::valid}));
}

BOOST_AUTO_TEST_CASE(no_operand_is_copied_for_each_tap, *label("slow") * needs_speed()) {
  const auto check_copies = [&](const Dims& shape, const Dims& taps) {
    const auto operand = [&](const char* name) { return sample(name, shape, DType::i32); };
    const Expr values = operand("a") * operand("b") + operand("c") * operand("d");
    const Expr sums = convolve(values, sample("h", taps, DType::i32));
    check("signal.convolve(a * b + c * d, h, 'full', 'direct')", sums);
    const auto result_bytes = static_cast<std::uint64_t>(4 * queue.eval(sums).size());
    for (const auto& kernel : queue.explain(sums))
      BOOST_CHECK_LE(kernel.bytes_written, 4 * result_bytes);
  };
  check_copies({7, 8, 6, 9}, {3, 3, 2, 2});  // A stencil.
  check_copies({6, 5, 80}, {3, 2, 33});
}

BOOST_AUTO_TEST_CASE(one_transform, *label("slow") * needs_speed()) {
  const auto x = named("x", random_tensor({14}, DType::c64)),
             h = named("h", random_tensor({21}, DType::c64));
  check_close("signal.correlate(x, h, 'same', 'fft')",
              correlate(x, h, {.mode = ConvolveMode::same}));
  check_close("signal.convolve(x, h, 'valid')", convolve(x, h, {.mode = ConvolveMode::valid}));
}

BOOST_AUTO_TEST_CASE(a_batch_of_images, *label("slow") * needs_speed()) {
  const auto x = named("x", random_tensor({3, 14, 38}, DType::f32)),
             h = named("h", random_tensor({2, 33}, DType::f32));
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
        is_image ? Dims{1 + below(round % 2 == 0 ? 6 : 24), 2 + below(round % 2 == 0 ? 6 : 24)}
                 : Dims{1 + below(round % 2 == 0 ? 3 : 200)};
    const Dims shape = is_image ? Dims{taps[0] + below(90), taps[1] + below(90)}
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
