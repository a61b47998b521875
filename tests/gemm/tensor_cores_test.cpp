#include "gemm/tensor_cores/split_product.hpp"

#include "api/context_state.hpp"
#include "gemm/tensor_cores/engine.hpp"
#include "support/gate.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;
using gc::Op;

namespace {

constexpr auto forced = gc::GemmBackend::tensor_cores;

struct Split : GemmFixture {
  /// Random, with each row and each column scaled by a power of ten that runs over +-`decades`.
  Tensor scaled(const Dims& shape, double row_decades, double column_decades) {
    Host host = to_host(random_tensor(shape, DType::c64));
    for (const auto& index : indices(shape)) {
      const auto place = [&](int axis) {
        return 2 * static_cast<double>(index[axis]) / static_cast<double>(shape[axis] - 1) - 1;
      };
      host[index] *= std::pow(10, row_decades * place(0) + column_decades * place(1));
    }
    return to_device(host, DType::c64);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tensor_cores, Split, *needs_room_for_tensor_cores())

BOOST_AUTO_TEST_CASE(edges_ops_batches_and_views, *label("slow")) {
  for (const auto& [dtype, tolerance] :
       {std::pair{DType::c64, 4e-7}, {DType::f32, 4e-7}, {DType::f16, 5e-4}}) {
    BOOST_TEST_CONTEXT(dtype) {
      BOOST_CHECK_LT(gemm_error(random_tensor({130, 37}, dtype), random_tensor({37, 131}, dtype),
                                {.backend = forced}),
                     tolerance);
      BOOST_CHECK_LT(gemm_error(random_tensor({1, 1}, dtype), random_tensor({1, 1}, dtype),
                                {.backend = forced}),
                     tolerance);
      const auto out = random_tensor({2, 7, 10}, dtype).transpose({0, 2, 1}).slice(1, {}, {}, -2);
      const cdouble alpha(0.5, dtype == DType::c64 ? 2 : 0);
      BOOST_CHECK_LT(gemm_error(random_tensor({2, 300, 5}, dtype), random_tensor({7, 300}, dtype),
                                {.op_a = Op::adjoint,
                                 .op_b = Op::adjoint,
                                 .alpha = alpha,
                                 .beta = alpha,
                                 .out = out,
                                 .backend = forced}),
                     tolerance);
      BOOST_CHECK_LT(gemm_error(random_tensor({3, 700}, dtype), random_tensor({700, 3}, dtype),
                                {.backend = forced}),
                     tolerance);
    }
  }
}

BOOST_AUTO_TEST_CASE(rows_are_stored_in_pairs_unless_they_are_odd) {
  for (const auto dtype : {DType::c64, DType::f32}) {
    for (const auto& [columns, pitch] : {std::pair{128, 132}, {128, 131}, {58, 132}, {57, 132}}) {
      const auto a = random_tensor({19, 9}, dtype), b = random_tensor({9, columns}, dtype);
      const auto rows = random_tensor({19, pitch}, dtype);
      const auto out = rows.slice(1, 2, 2 + columns), beside = rows.slice(1, 2 + columns, {});
      const Host before = to_host(beside);
      BOOST_CHECK_LT(gemm_error(a, b, {.alpha = -3, .beta = 0.5, .out = out, .backend = forced}),
                     4e-7);
      BOOST_CHECK(to_host(beside).values == before.values);
    }
  }
}

BOOST_AUTO_TEST_CASE(wide_ranges_keep_the_accuracy_of_f32, *label("slow")) {
  BOOST_CHECK_LT(gemm_error(scaled({20, 70}, 15, 0), scaled({70, 20}, 0, 15), {.backend = forced}),
                 4e-7);
  BOOST_CHECK_LT(gemm_error(scaled({20, 70}, 0, 15), scaled({70, 20}, -15, 0), {.backend = forced}),
                 4e-7);
  const auto positive = queue.eval(gc::random_uniform({8, 500}, DType::f32, 1));
  BOOST_CHECK_LT(gemm_error(positive, positive, {.op_b = Op::transpose, .backend = forced}), 6e-7);
}

BOOST_AUTO_TEST_CASE(lines_are_scaled_across_the_whole_range_of_f32) {
  const auto a = queue.upload(std::array{0x3p-140F, 0x5p-140F, 0x3p120F, 0x1p120F}, {2, 2});
  const auto b = queue.upload(std::array{0x1p100F, 0x1p-130F, 0x1p100F, 0x1p-129F}, {2, 2});
  CHECK_VALUES(queue.download<float>(queue.gemm(a, b, {.backend = forced})),
               {0x1p-37F, 0, INFINITY, 0x5p-10F});
}

BOOST_AUTO_TEST_CASE(what_splitting_cannot_hold_is_refused_with_out_untouched) {
  const auto identity = queue.upload(std::array{1.F, 0.F, 0.F, 1.F}, {2, 2});
  const auto out = queue.eval(identity);
  for (const float odd_one : {1e-20F, INFINITY, NAN}) {
    const auto a = queue.upload(std::array{1.F, odd_one, 1.F, 1.F}, {2, 2});
    CHECK_FAILS(Unsupported, "automatic", queue.gemm(a, identity, {.out = out, .backend = forced}));
  }
  CHECK_VALUES(queue.download<float>(out), {1, 0, 0, 1});
  CHECK_FAILS(
      Unsupported, "not f64",
      queue.gemm(queue.empty({1, 1}, DType::f64), identity.slice(0, 0, 1), {.backend = forced}));
}

BOOST_AUTO_TEST_CASE(unasked_the_device_chooses_and_the_host_does_not_wait, *needs_gates()) {
  const auto engine = make_tensor_core_engine(
      std::make_shared<gc::detail::NativeGemmEngine>(gc::detail::Arithmetic::plain));
  const auto identity = queue.upload(std::array{1.F, 0.F, 0.F, 1.F}, {1, 2, 2});
  for (const float odd_one : {3.F, 1e-20F}) {
    const auto a = queue.upload(std::array{1.F, odd_one, 1.F, 1.F}, {1, 2, 2});
    const auto c = queue.eval(a);
    BOOST_CHECK(Gate(queue).does_not_block([&] {
      engine->multiply_any_values(gc::detail::Internals::stream(queue),
                                  {a, identity, c, false, false, 1, 1});
    }));
    CHECK_VALUES(queue.download<float>(c), {2, 2 * odd_one, 2, 2});
  }
}

BOOST_AUTO_TEST_CASE(the_instructions_of_older_cards_work_on_newer_ones) {
  auto& stream = gc::detail::Internals::stream(queue);
  const auto generation = std::min(stream.device().capabilities().matrix_instructions,
                                   gc::detail::MatrixInstructions::mma_sync);
  for (const auto dtype : {DType::c64, DType::f32, DType::f16}) {
    if (dtype != DType::c64 && generation == gc::detail::MatrixInstructions::emulated) continue;
    const auto a = random_tensor({1, 140, 200}, dtype);
    const auto b = random_tensor({1, 200, 170}, dtype);
    const auto multiply = [&] {
      auto c = queue.empty({1, 140, 170}, dtype);
      BOOST_CHECK(multiply_on_tensor_cores(stream, {a, b, c, false, false, 1, 0}, generation));
      return c;
    };
    BOOST_CHECK_LT(gemm_error(a, b, {}, multiply), dtype == DType::f16 ? 5e-4 : 4e-7);
  }
}

BOOST_AUTO_TEST_CASE(kernels_that_a_driver_miscompiles_are_never_trusted, *label("slow")) {
  const ScopedVariable replace("SPY_REPLACE", "corrections[i] / LOW_SCALE");
  const ScopedVariable with("SPY_WITH", "0");
  gc::Queue broken{gc::Context({.cache = {.mode = gc::CacheMode::off}})};
  const auto a = broken.zeros({2, 2}, DType::f32);
  CHECK_FAILS(Unsupported, "wrong answer", broken.gemm(a, a, {.backend = forced}));
}

BOOST_AUTO_TEST_CASE(
    a_driver_that_drops_or_refuses_wgmma_gets_mma_sync, *needs("Hopper", [](const auto&) {
      return gc::detail::device_of(shared_context()).capabilities().matrix_instructions ==
             gc::detail::MatrixInstructions::wgmma;
    })) {
  for (const char* marker : {"// ", "//@sm_90a nonsense "}) {
    const ScopedVariable replace("SPY_REPLACE", "//@sm_90a ");
    const ScopedVariable with("SPY_WITH", marker);
    queue = gc::Queue(gc::Context({.cache = {.mode = gc::CacheMode::off}}));
    const auto a = random_tensor({150, 150}, DType::c64);
    BOOST_CHECK_LT(gemm_error(a, a, {.backend = forced}), 4e-7);
  }
}

// What runs under Oclgrind, where the known-answer check would take minutes.
BOOST_AUTO_TEST_CASE(one_block_of_one_tile) {
  auto& stream = gc::detail::Internals::stream(queue);
  const auto a = random_tensor({1, 2, 2}, DType::f32);
  const auto c = queue.empty({1, 2, 2}, DType::f32);
  BOOST_CHECK(multiply_on_tensor_cores(stream, {a, a, c, false, false, 1, 0},
                                       stream.device().capabilities().matrix_instructions));
  BOOST_CHECK_LT(gemm_error(a, a, {}, [&] { return Tensor(c); }), 4e-7);
}

BOOST_AUTO_TEST_SUITE_END()
