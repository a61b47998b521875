#include <clocale>

#include "api/context_state.hpp"
#include "fft/check.hpp"
#include "support/fft_oracle.hpp"

using namespace test;
using gc::Norm;
using gc::Transform;

namespace {

struct Complex : Fixture {
  void check(const Tensor& x, gc::FftOptions options, Transform transform = Transform::fft) {
    for (const auto backend : fft_backends) {
      options.backend = backend;
      if (options.tuning.empty() || backend == gc::FftBackend::vkfft)
        check_one(x, options, transform);
    }
  }

  void check_one(const Tensor& x, const gc::FftOptions& options, Transform transform) {
    BOOST_TEST_CONTEXT(x.dtype() << ' ' << x.shape() << " over " << options.axes << " by "
                                 << gc::detail::to_string(options.backend)) {
      const Host before = to_host(x);
      const auto y = transform == Transform::fft ? queue.fft(x, options) : queue.ifft(x, options);
      BOOST_CHECK_LT(distance(to_host(y), reference(transform, before, options.axes, options.sizes,
                                                    options.norm)),
                     fft_tolerance(y.dtype()));
      if (!options.out) BOOST_CHECK(y.is_contiguous() && distance(to_host(x), before) == 0);
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fft, Complex)

BOOST_AUTO_TEST_CASE(lengths_of_each_algorithm, *label("slow")) {
  for (const auto& [length, algorithm] : {std::pair{1, gc::FftAlgorithm::none},
                                          {60, gc::FftAlgorithm::radix},
                                          {17, gc::FftAlgorithm::rader},
                                          {167, gc::FftAlgorithm::bluestein}}) {
    const auto x = random_tensor({3, length}, DType::c64);
    check(x, {.axes = {1}});
    BOOST_CHECK(queue.explain_fft(Transform::fft, x, {.backend = gc::FftBackend::vkfft})
                    .axes.at(0)
                    .algorithm == algorithm);
  }
  check(random_tensor({3999}, DType::c64), {.axes = {0}});
  check(random_tensor({3, 60}, DType::c128), {.axes = {1}}, Transform::ifft);
}

BOOST_AUTO_TEST_CASE(axes_of_length_one_do_not_confuse_the_layout, *label("slow")) {
  const auto counting = queue.eval(cast(gc::arange(12), DType::c64)).reshape({3, 1, 2, 2});
  CHECK_VALUES(queue.download<cfloat>(queue.fft(counting, {.axes = {-2, -1}}).at(0, 0)),
               {6, -2, -4, 0});
  check(random_tensor({1, 5, 1, 1, 64, 64}, DType::c64), {.axes = {4, 5}});
}

BOOST_AUTO_TEST_CASE(any_axes_views_sizes_and_norms, *label("slow")) {
  check(random_tensor({2, 1, 3, 2, 4, 2, 1, 2}, DType::c64), {.axes = {4, 0, 2}});
  const auto x = random_tensor({4, 6}, DType::c64);
  for (const auto norm : {Norm::backward, Norm::ortho, Norm::forward}) {
    check(x, {.axes = {0, 1}, .norm = norm});
    check(x, {.axes = {0, 1}, .norm = norm}, Transform::ifft);
  }
  check(random_tensor({6, 4}, DType::c64).transpose().slice(0, {}, {}, -1), {.axes = {0, 1}});
  check(random_tensor({7, 2}, DType::f32), {.axes = {0, 1}, .sizes = {4, 6}, .norm = Norm::ortho});
  check(random_tensor({3, 60}, DType::i16), {.axes = {1}}, Transform::ifft);
  BOOST_CHECK_LT(
      distance(to_host(queue.fftn(x * 2)), to_host(queue.eval(queue.fft(x, {.axes = {0, 1}}) * 2))),
      1e-6);
}

BOOST_AUTO_TEST_CASE(outputs_in_place_offset_strided_and_overlapping) {
  const auto storage = random_tensor({64}, DType::c64);
  const auto at = [&](int offset) { return storage.slice(0, offset, offset + 24).reshape({4, 6}); };
  check(at(0), {.axes = {0, 1}, .out = at(0)});
  check(at(3), {.axes = {0, 1}, .out = at(31)});
  check(at(3), {.axes = {0, 1}, .out = at(9)});
  check(at(0).transpose(), {.axes = {0, 1}, .out = at(0).transpose()});
  check(at(0), {.axes = {0, 1}, .out = storage.slice(0, 0, 48, 2).reshape({4, 6})});
}

BOOST_AUTO_TEST_CASE(a_repeated_call_follows_its_own_tensors_and_outlives_its_plans) {
  for (int round = 0; round < 4; ++round) {
    if (round == 2) gc::detail::fft_planner_of(queue).reclaim();
    const auto x = random_tensor({4, 6}, DType::c64);
    check(x, {.axes = {0, 1}, .out = queue.empty(x.shape(), x.dtype())});
    check(x, {.axes = {0, 1}, .out = x});
    check(x, {.axes = {0, 1}, .norm = Norm::ortho, .out = x});
  }
}

BOOST_AUTO_TEST_CASE(several_passes_with_scratch_from_the_pool, *label("slow")) {
  const gc::FftTuning small{{"sharedMemorySize", 2048}, {"registerBoost", 1}};
  for (const auto& [shape, axis] :
       {std::pair{Dims{2, 1024}, 1}, {Dims{128, 3}, 0}, {Dims{2, 263}, 1}}) {
    const auto x = random_tensor(gc::detail::concatenate({2}, shape), DType::c64).at(0, 1);
    const gc::FftOptions options{.axes = {axis}, .tuning = small};
    check(x, options);
    const auto info = queue.explain_fft(Transform::fft, x, options);
    BOOST_CHECK(info.axes.at(0).passes > 1 && info.scratch_bytes > 0);
    const auto allocations = context.memory_stats().driver_allocations;
    queue.fft(x, options);
    BOOST_CHECK_EQUAL(context.memory_stats().driver_allocations, allocations);
  }
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused_and_empty_batches_pass) {
  const auto x = queue.empty({0, 8}, DType::c64);
  BOOST_CHECK_EQUAL(queue.fft(x).shape(), x.shape());
  CHECK_FAILS(InvalidArgument, "at least 1", queue.fftn(x));
  CHECK_FAILS(InvalidArgument, "axis 2", queue.fft(x, {.axes = {2}}));
  CHECK_FAILS(InvalidArgument, "equally many", queue.fft(x, {.axes = {1}, .sizes = {2, 2}}));
  CHECK_FAILS(InvalidArgument, "out is f32",
              queue.fft(x, {.out = queue.empty({0, 8}, DType::f32)}));
  CHECK_FAILS(InvalidArgument, "must be real", queue.rfft(x));
  CHECK_FAILS(InvalidArgument, "not a tuning parameter", queue.fft(x, {.tuning = {{"turbo", 1}}}));
  CHECK_FAILS(InvalidArgument, "order", queue.fft(x, {.tuning = {{"disableReorderFourStep", 1}}}));
  CHECK_FAILS(InvalidArgument, "power of two", queue.fft(x, {.tuning = {{"coalescedMemory", 33}}}));
}

BOOST_AUTO_TEST_CASE(the_check_catches_a_plan_that_computes_something_else) {
  using namespace gc::detail;
  auto& stream = Internals::stream(queue);
  Step step{.outer = 4,
            .length = 6,
            .inner = 1,
            .kind = StepKind::c2c,
            .is_double = false,
            .is_in_place = false};
  for (const auto& engine : fft_planner_of(queue).engines()) {
    step.is_inverse = false;
    const auto compiled = engine->compile(stream, step, {});
    BOOST_CHECK(gives_known_answer(stream, step, *compiled));
    step.is_inverse = true;
    BOOST_CHECK(!gives_known_answer(stream, step, *compiled));
  }
}

BOOST_AUTO_TEST_CASE(a_decimal_comma_changes_nothing_and_is_left_as_it_was,
                     *needs("localedef's de_DE", [](const auto&) {
                       return std::filesystem::exists("/usr/share/i18n/locales/de_DE");
                     })) {
  const TestFolder folder;
  BOOST_REQUIRE_EQUAL(
      std::system(("localedef -i de_DE -f UTF-8 " + (folder / "de_DE.UTF-8").string()).c_str()), 0);
  const ScopedVariable locales("LOCPATH", folder / "");
  BOOST_REQUIRE(std::setlocale(LC_ALL, "de_DE.UTF-8") != nullptr);
  check(random_tensor({30}, DType::c64), {.axes = {0}});
  BOOST_CHECK_EQUAL(gc::Constant(1.5).text(), "(0x1.8p+0)");
  BOOST_CHECK_EQUAL(std::localeconv()->decimal_point, ",");
  std::setlocale(LC_ALL, "C");
}

BOOST_AUTO_TEST_SUITE_END()
