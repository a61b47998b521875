// Two passes of the native engine in one launch: an image in one work-group, and chains.
#include <thread>

#include "api/context_state.hpp"
#include "support/fft_oracle.hpp"

using namespace test;
using namespace gc::detail;
using gc::FftBackend;
using gc::Norm;
using gc::Transform;

namespace {

struct Joined : Fixture {
  /// Enough arrays to overflow the cache, and an odd number, so that the last chunk is not full.
  Dims large_batch_of(const Dims& shape, DType dtype) const {
    const auto cache = device_of(context).capabilities().shared_cache_bytes;
    return concatenate({divide_up(cache, product(shape) * item_bytes(dtype)) | 1}, shape);
  }

  /// The first of these that one kernel cannot hold.
  std::int64_t long_length(std::initializer_list<std::int64_t> lengths, Transform transform,
                           DType dtype) {
    return *std::ranges::find_if(lengths, [&](std::int64_t length) {
      return queue
                 .explain_fft(transform, queue.empty({length}, dtype),
                              {.backend = FftBackend::native})
                 .axes.at(0)
                 .passes == 2;
    });
  }

  /// Over all axes but the first. `out` may be unset.
  void check(Transform transform, const Tensor& x, const Tensor& out, int launches,
             Norm norm = Norm::backward) {
    const Dims axes = axis_range(1, rank_of(x.shape()));
    const Dims sizes = pick((transform == Transform::irfft ? out : x).shape(), axes);
    BOOST_TEST_CONTEXT(gc::to_string(x.shape()) << " transform " << static_cast<int>(transform)) {
      const gc::FftOptions options{
          .axes = axes, .sizes = sizes, .norm = norm, .out = out, .backend = FftBackend::native};
      const Expr input = x;
      const FftCall call(transform, input, options);
      const auto plan = fft_planner_of(queue).plan(Internals::stream(queue), call);
      BOOST_CHECK_EQUAL(
          std::ranges::count_if(
              plan->commands.commands(),
              [](const auto& command) { return std::holds_alternative<Plan::Launch>(command); }),
          launches);
      const Host before = to_host(x);
      const auto result = fft_planner_of(queue).run(Internals::stream(queue), call);
      BOOST_CHECK_LT(distance(to_host(result), reference(transform, before, axes, sizes, norm)),
                     test::is_double(x.dtype()) ? 1e-15 : 5e-7);
      if (&allocation_of(result) != &allocation_of(x))
        BOOST_CHECK_EQUAL(distance(to_host(x), before), 0);
    }
  }

  void check_complex(const Dims& shape, int launches, DType dtype = DType::c64) {
    const auto x = random_tensor(shape, dtype);
    check(Transform::fft, x, {}, launches);
    check(Transform::ifft, x, x, launches, Norm::ortho);
  }

  /// The way back starts from noise, whose imaginary parts that no real signal has must be ignored.
  void check_real(const Dims& shape, int launches) {
    const auto spectrum = random_tensor(with(shape, -1, shape[-1] / 2 + 1), DType::c64);
    const auto apart = queue.empty(shape, DType::f32);
    const auto in_place = spectrum.view(DType::f32).slice(-1, 0, shape[-1]);
    check(Transform::irfft, spectrum, apart, launches);
    check(Transform::irfft, spectrum, in_place, launches, Norm::ortho);
    check(Transform::rfft, in_place, spectrum, launches, Norm::forward);
    check(Transform::rfft, apart, {}, launches);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(small_images, Joined, *needs("a GPU", [](const gc::DeviceInfo& device) {
                           return device.type == gc::DeviceType::gpu;
                         }))

BOOST_AUTO_TEST_CASE(a_complex_image_is_one_launch) {
  check_complex({3, 12, 20}, 1);
  check_complex({70, 3, 4}, 1, DType::c128);
  check_complex({2, 5, 22, 13}, 2);
  check(Transform::fft, random_tensor({4, 12, 20}, DType::c64).slice(0, 1, {}), {}, 1);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(chains, Joined, *label("waits"))

BOOST_AUTO_TEST_CASE(images_and_planes_of_volumes) {
  check_complex(large_batch_of({160, 192}, DType::c64), 1);
  check_complex(large_batch_of({3, 128, 120}, DType::c128), 2, DType::c128);
}

BOOST_AUTO_TEST_CASE(real_images_even_and_odd) {
  check_real(large_batch_of({128, 160}, DType::f32), 1);
  check_real(large_batch_of({3, 100, 105}, DType::f32), 2);
}

BOOST_AUTO_TEST_CASE(long_rows) {
  check_complex(
      large_batch_of({long_length({8192, 36'864}, Transform::fft, DType::c64)}, DType::c64), 1);
  check_real(
      large_batch_of({long_length({15'360, 73'728}, Transform::rfft, DType::f32)}, DType::f32), 1);
}

BOOST_AUTO_TEST_CASE(a_batch_that_outgrows_the_cache_compiles_nothing) {
  const gc::FftOptions options{.axes = {1, 2}, .backend = FftBackend::native};
  const auto x = random_tensor(large_batch_of({160, 192}, DType::c64), DType::c64);
  const auto programs = [&] {
    return context.cache_stats().source_builds + context.cache_stats().disk_hits;
  };
  queue.fft(x.slice(0, 0, 1), options);
  const auto before = programs();
  queue.fft(x, options);
  BOOST_CHECK_EQUAL(programs(), before);
}

BOOST_AUTO_TEST_CASE(a_chain_that_fails_leaves_its_passes_apart) {
  const auto length = long_length({8192, 36'864}, Transform::fft, DType::c64);
  const ScopedVariable damage("SPY_REPLACE", "local Job drawn;");
  for (const char* replacement : {"does not compile", "local Job drawn; return;"}) {
    const ScopedVariable with("SPY_WITH", replacement);
    const TestFolder folder;
    gc::Queue own{gc::Context({.cache = {.dir = folder / "cache"}})};
    for (const auto& shape : {Dims{length}, Dims{160, 192}}) {
      const gc::FftOptions options{.axes = axis_range(1, rank_of(shape) + 1),
                                   .backend = FftBackend::native};
      // Ones have all their energy at 0.
      const auto x = own.zeros(large_batch_of(shape, DType::c64), DType::c64);
      const auto spectrum = own.fft(x + 1, options);
      const auto points = static_cast<float>(product(shape));
      BOOST_CHECK_CLOSE(own.item<float>(own.max(abs(spectrum))), static_cast<float>(points), 1e-3);
      BOOST_CHECK_CLOSE(own.item<float>(own.mean(abs(spectrum))), 1.F, 1e-1);
    }
  }
}

// Two contexts stand for two processes, and each has two queues.
BOOST_AUTO_TEST_CASE(several_users_share_the_device) {
  const gc::FftOptions options{.axes = {1, 2}, .backend = FftBackend::native};
  const Dims shape = large_batch_of({160, 192}, DType::c64);
  const std::array contexts{context, gc::Context()};
  std::array<float, 4> errors{1, 1, 1, 1};
  {
    std::vector<std::jthread> users;
    for (std::size_t user = 0; user < errors.size(); ++user) {
      users.emplace_back([&, user] {
        gc::Queue own(contexts.at(user % 2));
        const auto start = own.eval(gc::random_normal(shape, DType::c64, user));
        auto x = start;
        for (int round = 0; round < 20; ++round) x = own.ifft(own.fft(x, options), options);
        errors.at(user) = own.item<float>(own.max(gc::abs(x - start)));
      });
    }
  }
  for (const float error : errors) BOOST_CHECK_LT(error, 1e-4);
}

BOOST_AUTO_TEST_SUITE_END()
