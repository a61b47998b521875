#include "api/context_state.hpp"
#include "gemm/clblast/parameters.hpp"
#include "gemm/clblast/tiling.hpp"
#include "support/gate.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;
using gc::Op;
namespace detail = gc::detail;

BOOST_FIXTURE_TEST_SUITE(gemm, GemmFixture)

BOOST_AUTO_TEST_CASE(all_ops_with_alpha_and_beta) {
  for (const auto op_a : {Op::none, Op::transpose, Op::adjoint}) {
    for (const auto op_b : {Op::none, Op::transpose, Op::adjoint}) {
      const auto a = random_tensor(op_a == Op::none ? Dims{5, 9} : Dims{9, 5}, DType::c64);
      const auto b = random_tensor(op_b == Op::none ? Dims{9, 7} : Dims{7, 9}, DType::c64);
      for (const auto& out :
           {random_tensor({5, 7}, DType::c64), random_tensor({7, 5}, DType::c64).transpose()}) {
        BOOST_CHECK_LT(
            gemm_error(
                a, b,
                {.op_a = op_a, .op_b = op_b, .alpha = {0.5, 2}, .beta = {-1, 0.25}, .out = out}),
            1e-6);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(every_dtype_and_mixtures, *label("slow")) {
  for (const auto& [a, b, tolerance] : {std::tuple{DType::f16, DType::f16, 5e-4},
                                        {DType::f32, DType::f32, 1e-6},
                                        {DType::f64, DType::i32, 1e-15},
                                        {DType::c64, DType::f64, 1e-15}}) {
    BOOST_CHECK_LT(gemm_error(random_tensor({6, 30}, a), random_tensor({30, 4}, b)), tolerance);
  }
}

BOOST_AUTO_TEST_CASE(views_that_blas_can_address_are_not_copied) {
  const auto big = random_tensor({20, 20}, DType::f32);
  const auto out = random_tensor({9, 9}, DType::f32).slice(0, 1, 7).slice(1, 2, 6);
  const auto a = big.slice(0, 1, 13, 2).slice(1, 3, 8);
  const auto b = big.slice(0, 2, 6).slice(1, 0, 5).transpose();
  queue.gemm(a, b);  // The first product of its kind is preceded by a check.
  context.release_pooled_memory();
  const auto allocations = context.memory_stats().driver_allocations;
  BOOST_CHECK_LT(gemm_error(a, b, {.beta = 1, .out = out}), 1e-6);
  BOOST_CHECK_EQUAL(context.memory_stats().driver_allocations, allocations);
  BOOST_CHECK_LT(
      gemm_error(big.slice(1, {}, {}, -2), big.at(0, 0).slice(0, 0, 3).broadcast_to({10, 3})),
      1e-6);
  BOOST_CHECK_LT(gemm_error(big.slice(0, 0, 1), big.slice(1, 4, 5)), 1e-6);
  const auto spaced = random_tensor({5, 12}, DType::c64).slice(1, {}, {}, 2);
  BOOST_CHECK_LT(gemm_error(spaced, spaced, {.op_b = Op::adjoint}), 1e-6);
}

BOOST_AUTO_TEST_CASE(batches_broadcast) {
  const auto a = random_tensor({2, 3, 4, 5}, DType::f32);
  BOOST_CHECK_LT(gemm_error(a, random_tensor({5, 6}, DType::f32)), 1e-6);
  BOOST_CHECK_LT(
      gemm_error(a, random_tensor({3, 6, 5}, DType::f32),
                 {.op_b = Op::transpose,
                  .beta = 2,
                  .out = random_tensor({3, 2, 4, 6}, DType::f32).transpose({1, 0, 2, 3})}),
      1e-6);
}

BOOST_AUTO_TEST_CASE(blas_semantics) {
  const auto poison = [&] { return queue.upload(std::vector<cfloat>(49, NAN), {7, 7}); };
  const auto a = random_tensor({7, 7}, DType::c64);
  BOOST_CHECK_LT(gemm_error(a, a, {.out = poison()}), 1e-6);
  const auto c = queue.eval(a);
  queue.gemm(poison(), poison(), {.alpha = 0, .beta = 1, .out = c});
  BOOST_CHECK_EQUAL(distance(to_host(c), to_host(a)), 0);
  CHECK_VALUES(queue.download<float>(
                   queue.gemm(queue.empty({1, 0}, DType::f32), queue.empty({0, 2}, DType::f32))),
               {0, 0});
  BOOST_CHECK_EQUAL(queue.gemm(queue.empty({0, 3, 7}, DType::c64), a).shape(), (Dims{0, 3, 7}));
  BOOST_CHECK_LT(gemm_error(a, a, {.op_b = Op::adjoint, .beta = 1, .out = a}), 1e-6);
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused) {
  const auto a = queue.empty({64, 32}, DType::f32);
  CHECK_FAILS(InvalidArgument,
              "a is (64, 32) and b is (48, 64), so the inner sizes 32 and 48 differ",
              queue.gemm(a, queue.empty({48, 64}, DType::f32)));
  CHECK_FAILS(
      InvalidArgument, "overlaps itself",
      queue.gemm(a, a.transpose(), {.out = queue.empty({64}, DType::f32).broadcast_to({64, 64})}));
  CHECK_FAILS(InvalidArgument, "beta", queue.gemm(a, a.transpose(), {.beta = 1}));
  CHECK_FAILS(InvalidArgument, "must be real", queue.gemm(a, a.transpose(), {.alpha = {0, 1}}));
  const auto whole = a.view(DType::i32);
  CHECK_FAILS(InvalidArgument, "values that i32 holds",
              queue.gemm(whole, whole.transpose(), {.alpha = 0.5}));
  CHECK_FAILS(InvalidArgument, "only GemmBackend::automatic",
              queue.gemm(whole, whole.transpose(), {.backend = gc::GemmBackend::clblast}));
  CHECK_FAILS(InvalidArgument, "b has no axes", queue.gemm(a, 2));
}

BOOST_AUTO_TEST_CASE(the_indirect_path_and_tiling, *label("slow") * needs_speed()) {
  auto settings = detail::choose_gemm_settings(detail::device_of(context), DType::f32);
  settings[detail::indirect_threshold] = 0;
  detail::Clblast clblast(settings);
  for (const auto& [batch, limit] : {std::pair{1, INT32_MAX}, {2, INT32_MAX}, {2, 50000}}) {
    const auto a = random_tensor({batch, 150, 290}, DType::f32);
    const auto b = random_tensor({batch, 290, 140}, DType::f32);
    const auto c = random_tensor({batch, 150, 140}, DType::f32);
    const auto multiply = [&, index_limit = limit] {
      detail::multiply_with_clblast(detail::Internals::stream(queue), {a, b, c, false, false, 2, 3},
                                    clblast, index_limit);
      return Tensor(c);
    };
    BOOST_CHECK_LT(gemm_error(a, b, {.alpha = 2, .beta = 3, .out = c}, multiply), 1e-6);
  }
}

BOOST_AUTO_TEST_CASE(stored_parameters_that_are_known_to_be_wrong_are_not_used) {
  const TestFolder folder;
  const gc::Context fresh({.cache = {.dir = folder / "cache"}});
  auto& device = detail::device_of(fresh);
  const auto sound = detail::choose_gemm_settings(device, DType::c64);
  auto stored = sound;
  stored["KWI"] = 1;
  detail::TuningStore(device.programs()).keep(detail::gemm_tuning_case(DType::c64), stored);
  BOOST_CHECK(detail::choose_gemm_settings(device, DType::c64) == stored);
  stored["GEMMK"] = 1, stored["MWG"] = 2 * stored["NWG"], stored[detail::indirect_threshold] = 0;
  detail::TuningStore(device.programs()).keep(detail::gemm_tuning_case(DType::c64), stored);
  const auto chosen = detail::choose_gemm_settings(device, DType::c64);
  BOOST_CHECK(chosen == sound);
  BOOST_CHECK_LT(
      gemm_error(random_tensor({7, 64}, DType::c64), random_tensor({64, 64}, DType::c64)), 1e-6);
}

BOOST_AUTO_TEST_CASE(a_repeated_product_follows_its_own_tensors_and_scalars) {
  const auto a = random_tensor({5, 5}, DType::f32);
  BOOST_CHECK_LT(gemm_error(a, a), 1e-6);
  for (const double alpha : {1.0, 2.0, 2.0, 2.0}) {
    const auto b = random_tensor({5, 5}, DType::f32);
    BOOST_CHECK_LT(gemm_error(a, b, {.alpha = alpha}), 1e-6);
    BOOST_CHECK_LT(
        gemm_error(b, a, {.alpha = alpha, .beta = alpha, .out = random_tensor({5, 5}, DType::f32)}),
        1e-6);
  }
}

BOOST_AUTO_TEST_CASE(clblasts_source_has_the_line_that_we_improve_on) {
  const auto a = random_tensor({2, 2}, DType::c64);
  BOOST_CHECK_EQUAL(warnings_of([&] { queue.gemm(a, a, {.backend = gc::GemmBackend::clblast}); }),
                    "");
}

BOOST_AUTO_TEST_CASE(clblast_kernels_that_a_driver_miscompiles_are_never_trusted, *needs_speed()) {
  // CLBlast has two definitions, and takes the one with `mad` for AMD.
  const ScopedVariable replace("SPY_REPLACE", "#define MultiplyAdd(c,a,b) c ");
  const ScopedVariable with("SPY_WITH", "#define MultiplyAdd(c,a,b) c += a; c ");
  queue = gc::Queue(gc::Context({.cache = {.mode = gc::CacheMode::off}}));
  const auto a = random_tensor({2, 2}, DType::f32);
  CHECK_FAILS(DeviceError, "wrong answer", queue.gemm(a, a, {.backend = gc::GemmBackend::clblast}));
  BOOST_CHECK_LT(gemm_error(a, a), 1e-6);
}

BOOST_AUTO_TEST_CASE(the_check_compiles_nothing_that_the_product_does_not, *needs_speed()) {
  const TestFolder folder;
  queue = gc::Queue(gc::Context({.cache = {.dir = folder / "cache"}}));
  const auto a = random_tensor({6, 6}, DType::c64);
  const auto c = queue.empty({6, 6}, DType::c64);
  const gc::GemmOptions options{.op_a = gc::Op::adjoint, .out = c.transpose()};
  BOOST_CHECK_LT(gemm_error(a.transpose(), a, options), 1e-6);
  BOOST_CHECK_EQUAL(queue.context().cache_stats().source_builds, 1U);
}

BOOST_AUTO_TEST_CASE(the_check_does_not_wait_for_the_queues_earlier_work, *needs_gates()) {
  queue = gc::Queue(gc::Context({.cache = {.mode = gc::CacheMode::off}}));
  const auto a = queue.upload(std::array{1.F, 2.F, 3.F, 4.F}, {2, 2});
  Tensor square;
  BOOST_CHECK(Gate(queue).does_not_block([&] { square = queue.gemm(a, a); }));
  CHECK_VALUES(queue.download<float>(square), {7, 10, 15, 22});
}

BOOST_AUTO_TEST_CASE(contexts_come_and_go) {
  for (int round = 0; round < 3; ++round) {
    gc::Queue own{gc::Context()};
    const auto a = own.upload(std::array{1.F, 2.F, 3.F, 4.F}, {2, 2});
    CHECK_VALUES(own.download<float>(own.gemm(a, a)), {7, 10, 15, 22});
  }
}

BOOST_AUTO_TEST_CASE(no_room_for_clblasts_scratch_is_out_of_memory, *needs_speed()) {
  auto settings = detail::choose_gemm_settings(detail::device_of(context), DType::f32);
  settings[detail::indirect_threshold] = 0;
  detail::Clblast clblast(settings);
  const auto a = random_tensor({1, 101, 101}, DType::f32);
  const auto c = queue.empty(a.shape(), a.dtype());
  const auto multiply = [&] {
    detail::multiply_with_clblast(detail::Internals::stream(queue), {a, a, c, false, false, 1, 0},
                                  clblast);
    return Tensor(c);
  };
  {
    context.release_pooled_memory();
    const ScopedVariable full("SPY_MAX_ALLOCATION", "1000");
    CHECK_FAILS(OutOfMemory, "cannot allocate", multiply());
  }
  BOOST_CHECK_LT(gemm_error(a, a, {}, multiply), 1e-6);
}

BOOST_AUTO_TEST_SUITE_END()
