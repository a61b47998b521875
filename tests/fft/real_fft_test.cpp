#include "fft/plan/request.hpp"
#include "support/fft_oracle.hpp"

using namespace test;
using gc::Norm;
using gc::Transform;

namespace {

struct Real : Fixture {
  void check(const Dims& shape, DType dtype, gc::FftOptions options) {
    for (const auto backend : fft_backends) {
      options.backend = backend;
      if (options.tuning.empty() || backend == gc::FftBackend::vkfft)
        check_one(shape, dtype, options);
    }
  }

  /// The way back starts from noise, whose imaginary parts at 0 and n / 2 must be ignored.
  void check_one(const Dims& shape, DType dtype, gc::FftOptions options) {
    BOOST_TEST_CONTEXT(dtype << ' ' << shape << " over " << options.axes << " by "
                             << gc::detail::to_string(options.backend)) {
      const auto x = random_tensor(shape, dtype);
      const auto y = queue.rfft(x, options);
      const auto tolerance = fft_tolerance(dtype);
      BOOST_CHECK_LT(distance(to_host(y), reference(Transform::rfft, to_host(x), options.axes,
                                                    options.sizes, options.norm)),
                     tolerance);
      const auto noise = random_tensor(y.shape(), y.dtype());
      const Host before = to_host(noise);
      for (auto at = std::ssize(options.sizes); at < std::ssize(options.axes); ++at)
        options.sizes.push_back(shape[static_cast<int>(options.axes[static_cast<int>(at)])]);
      BOOST_CHECK_LT(
          distance(to_host(queue.irfft(noise, options)),
                   reference(Transform::irfft, before, options.axes, options.sizes, options.norm)),
          tolerance);
      BOOST_CHECK_EQUAL(distance(to_host(noise), before), 0);
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(real_fft, Real)

BOOST_AUTO_TEST_CASE(even_odd_and_tiny_lengths, *label("slow")) {
  for (const int length : {1, 2, 15, 16, 47}) check({3, length}, DType::f32, {.axes = {1}});
  check({3, 16}, DType::f64, {.axes = {1}, .norm = Norm::ortho});
}

BOOST_AUTO_TEST_CASE(any_axis_may_be_the_real_one, *label("slow")) {
  check({2, 4, 6}, DType::f32, {.axes = {1, 2}});
  check({2, 6, 4}, DType::f32, {.axes = {2, 1}, .norm = Norm::forward});
  check({5, 3}, DType::f32, {.axes = {0, 1}, .sizes = {3, 7}});
  check({4, 1}, DType::f32, {.axes = {0, 1}});
}

BOOST_AUTO_TEST_CASE(several_passes_keep_the_spectrum, *label("slow")) {
  for (const int length : {1024, 625})
    check({2, length}, DType::f32, {.axes = {1}, .tuning = {{"sharedMemorySize", 2048}}});
}

BOOST_AUTO_TEST_CASE(the_spectrum_survives_the_way_back) {
  const auto spectrum = queue.rfftn(queue.upload(std::array{0.F, 1.F, 2.F, 3.F}, {2, 2}));
  for (const auto backend : fft_backends) {
    CHECK_VALUES(queue.download<float>(queue.irfftn(spectrum, {.backend = backend})), {0, 1, 2, 3});
    CHECK_VALUES(queue.download<cfloat>(spectrum), {6, -2, -4, 0});
  }
}

BOOST_AUTO_TEST_CASE(forward_and_back_in_place, *label("slow") * needs_speed()) {
  const auto padded = random_tensor({512, 512}, DType::f32);
  const auto x = padded.slice(1, 0, 510);
  const auto spectrum = padded.view(DType::c64);
  const Host before = to_host(x);
  for (const auto backend : fft_backends) {
    const gc::FftOptions forward{.axes = {0, 1}, .out = spectrum, .backend = backend};
    BOOST_CHECK_EQUAL(queue.explain_fft(Transform::rfft, x, forward).scratch_bytes, 0U);
    queue.rfftn(x, forward);
    queue.irfftn(spectrum, {.out = x, .backend = backend});
    BOOST_CHECK_LT(distance(to_host(x), before), 2e-6);
  }
}

BOOST_AUTO_TEST_CASE(rows_of_a_batch_do_not_disturb_each_other) {
  const auto x = random_tensor({3, 16}, DType::f32);
  queue.write(x.at(0, 0), std::vector<float>(16, NAN));
  for (const auto backend : fft_backends) {
    BOOST_CHECK_LT(distance(to_host(queue.rfft(x, {.backend = backend}).at(0, 1)),
                            reference(Transform::rfft, to_host(x.at(0, 1)), {0})),
                   2e-6);
  }
  BOOST_CHECK_LT(
      distance(to_host(queue.dct(x).at(0, 1)), reference(Transform::dct, to_host(x.at(0, 1)), {0})),
      2e-6);
}

BOOST_AUTO_TEST_CASE(a_last_axis_of_one_comes_back_and_errors_name_the_call) {
  const auto x = random_tensor({3, 1}, DType::f32);
  const auto spectrum = queue.rfftn(x);
  BOOST_CHECK_LT(distance(to_host(queue.irfftn(spectrum)), to_host(x)), 1e-6);
  CHECK_FAILS(InvalidArgument, "irfft: the length", queue.irfft(spectrum));  // As in SciPy.
  CHECK_FAILS(InvalidArgument, "irfftn: axis 2", queue.irfftn(spectrum, {.axes = {2}}));
  CHECK_FAILS(InvalidArgument, "rfftn: the input is c64", queue.rfftn(spectrum));
}

BOOST_AUTO_TEST_SUITE_END()
