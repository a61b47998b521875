// Transforms within formulas: their values against NumPy, and the launches that they take.
#include "api/context_state.hpp"
#include "support/numpy_oracle.hpp"

using namespace test;
using gc::KernelInfo;

namespace {

constexpr std::size_t fill = 1;  // Of a chain's counters.

struct Fusing : NumPy {
  Tensor dense(const std::string& name, const Dims& shape, DType dtype = DType::c64) {
    return named(name, random_tensor(shape, dtype));
  }
  void check_launches(const std::string& python, const Expr& formula, std::size_t launches) {
    check_close(python, formula);
    std::string names;
    const auto kernels = queue.explain(formula);
    for (const auto& kernel : kernels) names += "\n  " + kernel.name;
    BOOST_CHECK_MESSAGE(kernels.size() == launches, python << " takes" << names);
  }
  std::int64_t cache_bytes() const {
    return gc::detail::device_of(context).capabilities().shared_cache_bytes;
  }
  /// Just enough for a chain. Their number is odd, so that the last chunk is not full.
  Dims large_batch_of(const Dims& shape, DType dtype = DType::c64) const {
    using namespace gc::detail;
    return concatenate({divide_up(3 * cache_bytes() / 4, product(shape) * item_bytes(dtype)) | 1},
                       shape);
  }
  std::uint64_t bytes_moved(const Expr& formula) {
    std::uint64_t total = 0;
    for (const auto& kernel : queue.explain(formula))
      total += kernel.bytes_read + kernel.bytes_written;
    return total;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fusion, Fusing)

BOOST_AUTO_TEST_CASE(a_filter_is_one_trip_through_memory) {
  const auto x = dense("x", {19, 96}), h = dense("h", {96});
  check_launches("np.fft.ifft(np.fft.fft(x) * h)", ifft(fft(x) * h), 1);
  const KernelInfo kernel = queue.explain(ifft(fft(x) * h))[0];
  BOOST_CHECK_EQUAL(kernel.name, "fused 19x96x1: ifft(fft(x0) * x1) -> c64, with x1: c64");
  BOOST_CHECK_EQUAL(kernel.bytes_read, 20 * 96 * sizeof(cfloat));
  BOOST_CHECK_EQUAL(kernel.bytes_written, 19 * 96 * sizeof(cfloat));
  queue.assign(x, ifft(fft(x) * h));
  check_close("np.fft.ifft(np.fft.fft(x) * h)", x);
}

BOOST_AUTO_TEST_CASE(real_round_trips, *label("slow")) {
  for (const int n : {60, 15}) {
    const auto x = dense("x", {5, n}, DType::f32), h = dense("h", {n / 2 + 1});
    check_launches("np.fft.irfft(np.fft.rfft(x) * h, x.shape[1])",
                   irfft(rfft(x) * h, {.sizes = {n}}), 1);
  }
}

// A GPU takes it with a butterfly of 35, which no plain transform has.
BOOST_AUTO_TEST_CASE(a_round_trip_of_the_primes_five_and_seven, *label("slow") * needs_speed()) {
  const auto x = dense("x", {3, 1225}), h = dense("h", {1225});
  check_launches("np.fft.ifft(np.fft.fft(x) * h)", ifft(fft(x) * h), 1);
}

BOOST_AUTO_TEST_CASE(a_round_trip_of_two_stages_is_averaged_over_a_batch, *needs_speed()) {
  const auto x = dense("x", {70, 400}), h = dense("h", {400});
  check_close("abs(np.fft.ifft(np.fft.fft(x) * h)).mean(0)",
              mean(abs(ifft(fft(x) * h)), {.axes = {0}}));
}

BOOST_AUTO_TEST_CASE(a_round_trip_of_a_prime_length, *label("slow") * needs_speed()) {
  const auto x = dense("x", {3, 67}, DType::c128), h = dense("h", {67}, DType::f64);
  check_launches("np.fft.fft(np.fft.ifft(x, norm='forward') * h, norm='ortho')",
                 fft(ifft(x, {.norm = gc::Norm::forward}) * h, {.norm = gc::Norm::ortho}),
                 context.device().type == gc::DeviceType::cpu ? 1 : 2);
}

BOOST_AUTO_TEST_CASE(padding_is_not_read_and_a_crop_is_not_written) {
  const auto x = dense("x", {6, 21}, DType::i16), gain = dense("g", {4, 1}, DType::f32);
  const Expr formula =
      abs(fft(cast(x, DType::f32), {.sizes = {48}})).slice(0, 1, 5).slice(1, 7, 17) * gain;
  check_launches("abs(np.fft.fft(x.astype('f4'), 48))[1:5, 7:17] * g", formula, 1);
  BOOST_CHECK_EQUAL(bytes_moved(formula), 4 * (21 * 2 + 4 + 10 * 4));
}

BOOST_AUTO_TEST_CASE(gathers_feed_it_and_a_view_takes_it) {
  const auto x = dense("x", {7, 20}, DType::f32);
  const auto rows = sample_integers("i", {9}, -7, 7);
  const Expr padded =
      pad(take(x, rows, 0), {.before = {0, 4}, .after = {0, 8}, .mode = gc::PadMode::reflect});
  const auto out = queue.zeros({17, 18}, DType::c64);
  queue.assign(out.slice(1, {}, {}, -2), rfft(padded).transpose());
  run("out = np.zeros((17, 18), 'c8'); out[:, ::-2] = np.fft.rfft(np.pad(x[i], ((0, 0), (4, 8)), "
      "'reflect')).T");
  check_close("out", out);
  BOOST_CHECK_EQUAL(queue.explain(rfft(padded).transpose()).size(), 1);
}

BOOST_AUTO_TEST_CASE(a_convolution_of_images_is_three_passes, *label("slow")) {
  const auto x = dense("x", {3, 12, 20}, DType::f32), h = dense("h", {12, 11});
  const gc::FftOptions images{.axes = {1, 2}};
  check_launches("np.maximum(np.fft.irfft2(np.fft.rfft2(x) * h), 0)",
                 maximum(irfft(rfft(x, images) * h, images), 0), 3);
}

BOOST_AUTO_TEST_CASE(a_spectrum_that_is_used_twice_stays_in_the_kernel,
                     *label("slow") * needs_speed()) {
  const auto x = dense("x", {6, 8, 8}, DType::f32), modulus = dense("m", {6, 8, 8}, DType::f32);
  const Expr f = fftn(x);
  const Expr step = x - 0.5 * real(ifftn(f * (modulus / maximum(abs(f), 1e-20))));
  run("f = np.fft.fftn(x)");
  check_launches("x - 0.5 * np.fft.ifftn(f * (m / abs(f))).real", step, 5);
  queue.assign(x, step);
  check_close("x - 0.5 * np.fft.ifftn(f * (m / abs(f))).real", x);
}

BOOST_AUTO_TEST_CASE(a_welch_spectrum_sums_frames_as_it_goes) {
  const auto power_of = [](const Tensor& signal) {
    const Expr frames = signal.sliding_window(0, 32, 16) * window(gc::Window::hann, 32);
    return mean(pow(abs(rfft(frames)), 2), {.axes = {0}});
  };
  const Expr power =
      power_of(dense("s", {is_simulator(context.device()) ? 1100 : 1 << 20}, DType::f32));
  run("frames = np.lib.stride_tricks.sliding_window_view(s, 32)[::16] * np.hanning(33)[:32]");
  check_close("np.mean(abs(np.fft.rfft(frames)) ** 2, 0).astype('f4')", power);
  // Frames share a total only once every compute unit has enough work.
  const auto kernels =
      queue.explain(power_of(queue.empty({context.device().compute_units << 19}, DType::f32)));
  BOOST_CHECK_EQUAL(kernels[0].bytes_written, 32 * sizeof(float));  // The window, once.
  BOOST_CHECK(kernels[1].name.find("mean(abs_squared(rfft(") != std::string::npos);
  BOOST_CHECK_LT(kernels[1].bytes_written, kernels[1].bytes_read / 2);
}

BOOST_AUTO_TEST_CASE(the_place_of_a_peak_comes_from_the_last_pass, *label("slow")) {
  const auto spectrum = dense("s", {64}), bank = dense("b", {21, 64});
  const Expr match = abs(ifft(spectrum * conj(bank)));
  run("match = abs(np.fft.ifft(s * b.conj()))");
  check("np.argmax(match)", argmax(match));
  check("np.argmax(match, 1)", queue.argmax(match, {.axes = {1}}));
  BOOST_CHECK(queue.explain(argmax(match))[0].name.find("argmax(abs(ifft(") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_first_of_equal_peaks_wins_in_short_and_long_rows, *label("slow")) {
  // Rows with equal peaks, with several NaNs, with no value but the lowest, and with one peak.
  const auto check_peaks = [&](const std::string& python, const Expr& values) {
    const Expr row = arange(4, DType::i32).reshape({4, 1});
    const Expr is_marked = mod(arange(values.shape()[1], DType::i32), 17) == 13;
    const auto marks =
        named("m", queue.eval(where(row == 2, -INFINITY,
                                    where(is_marked & (row < 2), where(row == 0, 1e9F, NAN),
                                          gc::full(values.shape(), 0, DType::f32)))));
    const Expr places = argmax(where(marks == 0, values, marks), {.axes = {1}});
    check(fmt::format("np.argmax(np.where(m == 0, {}, m), 1)", python), places);
    BOOST_CHECK(std::ranges::any_of(queue.explain(places), [](const KernelInfo& kernel) {
      return kernel.name.starts_with("fused") && kernel.name.find("argmax(") != std::string::npos;
    }));
  };
  const auto x = dense("x", {4, 96}, DType::f32);
  check_peaks("abs(np.fft.rfft(x))", abs(rfft(x)));
  if (is_simulator(context.device())) return;
  const auto z = dense("z", {4, 36'000}), bins = dense("b", {4, 301});
  check_peaks("np.fft.irfft(b)[:, 5:]", irfft(bins).slice(1, 5, {}));
  check_peaks("abs(np.fft.fft(z))[:, 700:30000]", abs(fft(z)).slice(1, 700, 30'000));
}

BOOST_AUTO_TEST_CASE(long_rows_take_formulas_in_their_first_and_last_pass,
                     *label("slow") * needs_speed()) {
  const int n = 1 << 16;
  const auto x = dense("x", {2, n - 5}, DType::f32), w = dense("w", {n - 5}, DType::f32);
  check_launches("abs(np.fft.rfft(x * w, 1 << 16))[:, 3:]",
                 abs(rfft(x * w, {.sizes = {n}})).slice(1, 3, {}), 2);
}

BOOST_AUTO_TEST_CASE(a_filter_on_long_rows_turns_in_their_second_pass,
                     *label("slow") * needs_speed()) {
  const int n = 36'000;
  const auto x = dense("x", {2, n}), h = dense("h", {2, n});
  check_launches("np.fft.ifft(np.fft.fft(x) * h)", ifft(fft(x) * h), 3);
  queue.assign(h, fft(ifft(x, {.norm = gc::Norm::ortho}) * h));
  check_close("np.fft.fft(np.fft.ifft(x, norm='ortho') * h)", h);
}

BOOST_AUTO_TEST_CASE(a_result_with_two_readers_is_computed_once) {
  const auto x = dense("x", {5, 96});
  const Expr size = abs(fft(x));
  check_launches("abs(np.fft.fft(x)) / abs(np.fft.fft(x)).max(1, keepdims=True)",
                 size / max(size, {.axes = {1}, .keepdims = true}), 3);
  // A filter's spectrum comes first, and then one kernel does all the rows.
  const auto h = dense("h", {96});
  check_launches("np.fft.ifft(np.fft.fft(x) * np.fft.fft(h))", ifft(fft(x) * fft(h)), 2);
}

BOOST_AUTO_TEST_CASE(what_cannot_fuse_is_cut, *label("slow")) {
  const auto x = dense("x", {3, 16}, DType::f32);
  run("import scipy.fft");
  check_close("np.sort(scipy.fft.dct(2 * x) + 1)", sort(dct(2 * x) + 1));
  check_launches("abs(np.fft.fft(x))", abs(fft(x, {.backend = gc::FftBackend::vkfft})), 3);
  check_close("np.cumsum(abs(np.fft.fft(x)), 1)", cumsum(abs(fft(x))));
  check_close("np.fft.fftshift(np.fft.fft(x))", fftshift(fft(x)));
}

BOOST_AUTO_TEST_CASE(the_output_may_overlap_any_input) {
  const auto x = dense("x", {20, 96}), h = dense("h", {96});
  const auto first_row = x.at(0, 0), later = x.slice(0, 1, {}), earlier = x.slice(0, 0, -1);
  queue.assign(later, ifft(fft(earlier) * h));
  run("x[1:] = np.fft.ifft(np.fft.fft(x[:-1]) * h)");
  check_close("x.copy()", x);
  queue.assign(x, ifft(fft(x) * first_row));
  run("x = np.fft.ifft(np.fft.fft(x) * x[0])");
  check_close("x", x);
}

BOOST_AUTO_TEST_CASE(a_windowed_or_padded_transform_in_place_takes_no_second_array) {
  const auto y = dense("y", {40, 64}), z = dense("z", {40, 33}), w = dense("w", {64}, DType::f32);
  const auto r = named("r", z.view(DType::f32).slice(1, 0, 64));
  const gc::FftOptions padded{.sizes = {64}, .out = y};
  BOOST_CHECK_EQUAL(queue.explain_fft(gc::Transform::fft, y.slice(1, 0, 32), padded).scratch_bytes,
                    0);
  BOOST_CHECK_EQUAL(queue.explain_fft(gc::Transform::rfft, r * w, {.out = z}).scratch_bytes, 0);
  check_close("np.fft.fft(y[:, :32], 64)", queue.fft(y.slice(1, 0, 32), padded));
  check_close("np.fft.rfft(r * w)", queue.rfft(r * w, {.out = z}));
}

BOOST_AUTO_TEST_CASE(new_scalars_buffers_and_batches_compile_nothing) {
  const auto filter = [&](int rows, double gain) {
    const auto x = dense("x", {rows, 96}), h = dense("h", {96});
    const auto out = queue.empty(x.shape(), DType::c64);
    const auto before = context.memory_stats().driver_allocations;
    queue.assign(out, ifft(fft(x) * h * gain));
    const auto allocations = context.memory_stats().driver_allocations - before;
    check_close(fmt::format("np.fft.ifft(np.fft.fft(x) * h * {})", gain), out);
    return allocations;
  };
  filter(4, 2);
  const auto programs = [&] {
    return context.cache_stats().source_builds + context.cache_stats().disk_hits;
  };
  const auto before = programs();
  for (const double gain : {3., -0.5, 7.}) BOOST_CHECK_EQUAL(filter(4, gain), 0);
  for (const int rows : {1, 37}) filter(rows, 5);
  BOOST_CHECK_EQUAL(programs(), before);
}

BOOST_AUTO_TEST_CASE(a_fused_kernel_with_a_wrong_answer_is_not_used, *needs_speed()) {
  const TestFolder cache;
  const ScopedVariable damage("SPY_REPLACE", "(T)-line->pass->sign"),
      with("SPY_WITH", "(T)line->pass->sign");
  gc::Queue damaged{gc::Context({.cache = {.dir = cache.path()}})};
  const auto x = damaged.upload(queue.download<cfloat>(dense("x", {2, 8})), {2, 8});
  std::vector<cfloat> result;
  const auto warnings = warnings_of([&] { result = damaged.download<cfloat>(ifft(fft(x) * x)); });
  BOOST_CHECK(warnings.find("wrong answer") != std::string::npos);
  check_close("np.fft.ifft(np.fft.fft(x) * x)", queue.upload(result, {2, 8}));
}

BOOST_AUTO_TEST_CASE(errors_name_their_cause) {
  const auto x = queue.zeros({2, 8}, DType::c64);
  CHECK_FAILS(InvalidArgument, "queue.assign(out, ifftn(...))", ifftn(x, {.out = x}));
  CHECK_FAILS(InvalidArgument, "must be real", rfft(x));
  CHECK_FAILS(InvalidArgument, "would lose part",
              queue.assign(queue.zeros({2, 8}, DType::f32), fft(x)));
  CHECK_FAILS(BuildError, "apply: 'nonsense'",
              queue.eval(fft(gc::apply("nonsense", DType::c64, {x}))));
  gc::Queue other{gc::Context()};
  CHECK_FAILS(InvalidArgument, "another Context", other.eval(ifft(fft(x) * 2)));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(fused_chains, Fusing, *label("waits"))

BOOST_AUTO_TEST_CASE(a_formula_after_images_or_before_them) {
  const auto x = dense("x", large_batch_of({128, 160})), w = dense("w", {128, 160}, DType::f32);
  const gc::FftOptions images{.axes = {1, 2}, .norm = gc::Norm::ortho};
  check_launches("abs(np.fft.ifft2(x, norm='ortho')) * w", abs(ifft(x, images)) * w, 1 + fill);
  check_launches("np.fft.fft2(x * w, norm='ortho')", fft(x * w, images), 1 + fill);
  check_launches("np.fft.ifft2(x, norm='ortho') * w", ifft(x, images) * w, 1 + fill);
  // The output cannot hold what lies between the passes if the formula has yet to read it.
  queue.assign(x, ifft(x, images) + x);
  run("x += np.fft.ifft2(x, norm='ortho')");
  check_close("x", x);
  // One image overwrites another's input, so the passes must stay apart.
  queue.assign(x.slice(0, 1, {}), ifft(x.slice(0, 0, -1), images) * w);
  run("x[1:] = np.fft.ifft2(x[:-1], norm='ortho') * w");
  check_close("x", x);
}

BOOST_AUTO_TEST_CASE(a_filter_on_real_images_is_two_trips) {
  const auto x = dense("x", large_batch_of({128, 160}, DType::f32), DType::f32),
             h = dense("h", {128, 81});
  const gc::FftOptions images{.axes = {1, 2}};
  check_launches("np.fft.irfft2(np.fft.rfft2(x) * h)", irfft(rfft(x, images) * h, images),
                 2 + fill);
}

BOOST_AUTO_TEST_CASE(a_formula_before_the_way_back_to_real_images) {
  const auto z = dense("z", large_batch_of({128, 81})), h = dense("h", {128, 81});
  check_launches("np.fft.irfft2(z * h)", irfft(z * h, {.axes = {1, 2}}), 1 + fill);
}

BOOST_AUTO_TEST_CASE(long_rows_with_formulas_at_both_ends) {
  const int n = cache_bytes() > 8 << 20 ? 65'536 : 16'384;
  const auto spectrum = dense("s", {n}), bank = dense("b", large_batch_of({n}));
  const Expr match = abs(ifft(spectrum * conj(bank)));
  check_launches("abs(np.fft.ifft(s * b.conj()))", match, 1 + fill);
  check_launches("np.fft.fft(b * s)", fft(bank * spectrum), 1 + fill);
  check("np.argmax(abs(np.fft.ifft(s * b.conj())), 1)", argmax(match, {.axes = {1}}));
  BOOST_CHECK(queue.explain(argmax(match)).at(fill).name.find("argmax(abs(ifft(x1") !=
              std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_chain_with_a_wrong_answer_leaves_its_passes_apart) {
  const TestFolder cache;
  const ScopedVariable damage("SPY_REPLACE", "local Job drawn;"),
      with("SPY_WITH", "local Job drawn; return;");
  gc::Queue damaged{gc::Context({.cache = {.dir = cache.path()}})};
  // Ones have all their energy at 0.
  const auto x = damaged.eval(gc::full(large_batch_of({128, 160}), 1, DType::c64));
  float mean_size = 0;
  const auto warnings = warnings_of([&] {
    mean_size = damaged.item<float>(damaged.mean(damaged.eval(abs(fft(x, {.axes = {1, 2}})))));
  });
  BOOST_CHECK(warnings.find("passes take launches of their own") != std::string::npos);
  BOOST_CHECK_CLOSE(mean_size, 1.F, 1e-1);
}

BOOST_AUTO_TEST_SUITE_END()
