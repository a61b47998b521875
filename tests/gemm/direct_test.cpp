#include "api/context_state.hpp"
#include "gemm/native/job.h"
#include "gemm/wide/direct_engine.hpp"
#include "gemm/wide/sizes.h"
#include "support/gemm_oracle.hpp"

using namespace test;
using gc::Op;

namespace {

constexpr auto forced = gc::GemmBackend::direct_f16;
constexpr double tolerance = 5e-4;  // The result's own rounding.

struct Halves : GemmFixture {
  Tensor halves(const Dims& shape, Op op = Op::none) {
    return random_tensor(op == Op::none ? shape : Dims{shape[1], shape[0]}, DType::f16);
  }

  /// Sums of these are exact in f32, and mostly in f16, so that no term can be lost unseen.
  Tensor small_integers(const Dims& shape) {
    return queue.eval(gc::cast(gc::round(halves(shape) * 2), DType::f16));
  }

  /// With no wgmma, and no check of the kernels.
  double error_on_older_cards(const Tensor& a, const Tensor& b, std::int64_t slices = 1) {
    const auto instructions =
        std::min(gc::detail::device_of(queue.context()).capabilities().matrix_instructions,
                 gc::detail::MatrixInstructions::mma_sync);
    return gemm_error(a, b, {}, [&] {
      auto c = queue.empty({1, a.shape()[1], b.shape()[2]}, a.dtype());
      multiply_directly(gc::detail::Internals::stream(queue), {a, b, c, false, false, 1, 0},
                        instructions, slices);
      return c;
    });
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(direct_f16, Halves, *needs_room_for_tensor_cores())

BOOST_AUTO_TEST_CASE(every_order_with_whole_and_ragged_tiles, *label("slow")) {
  for (const Op op_a : {Op::none, Op::transpose}) {
    for (const Op op_b : {Op::none, Op::transpose}) {
      for (const auto& [m, n, k] :
           {std::array{136, 264, 328}, {131, 67, 77}, {1, 1, 1}, {1, 9, 8}, {9, 1, 3}}) {
        BOOST_TEST_CONTEXT(m << " x " << n << " x " << k) {
          BOOST_CHECK_LT(gemm_error(halves({m, k}, op_a), halves({k, n}, op_b),
                                    {.op_a = op_a, .op_b = op_b, .backend = forced}),
                         tolerance);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_long_depth_loses_no_term, *label("slow")) {
  BOOST_CHECK_EQUAL(
      gemm_error(small_integers({5, 4203}), small_integers({4203, 16}), {.backend = forced}), 0);
}

BOOST_AUTO_TEST_CASE(views_batches_and_factors) {
  const auto wide = halves({2, 24, 48});
  const auto b = halves({16, 5});
  for (const Tensor& a :
       {wide.slice(2, 8, 24), wide.slice(2, 3, 19), wide.slice(2, {}, {}, -3),
        wide.slice(1, {}, {}, -2).slice(2, 0, 16), halves({16}).broadcast_to({2, 7, 16})}) {
    const auto out = halves({2, 5, a.shape()[1]}).transpose({0, 2, 1});
    BOOST_CHECK_LT(gemm_error(a, b, {.alpha = 0.5, .beta = 2, .out = out, .backend = forced}),
                   tolerance);
  }
  // A whole tile is stored in pairs, unless the rows of `out` are odd.
  for (const int first : {0, 1}) {
    const auto out = halves({128, 258}).slice(1, first, first + 256);
    BOOST_CHECK_LT(gemm_error(halves({128, 8}), halves({8, 256}),
                              {.alpha = -3, .beta = 0.5, .out = out, .backend = forced}),
                   tolerance);
  }
}

BOOST_AUTO_TEST_CASE(gram_matrices) {
  for (const Dims& shape : {Dims{2, 513, 16}, Dims{390, 13}}) {
    const auto x = halves(shape);
    BOOST_CHECK_LT(gemm_error(x, x, {.op_b = Op::transpose, .backend = forced}), tolerance);
    BOOST_CHECK_LT(gemm_error(x, x, {.op_a = Op::transpose, .backend = forced}), tolerance);
  }
}

BOOST_AUTO_TEST_CASE(a_large_gram_matrix_passes_over_its_idle_tiles, *label("slow")) {
  const auto x =
      small_integers({int{gc::detail::MOST_COUNTED_ROWS} * gc::detail::WIDE_ROWS + 9, 3});
  const auto gram = queue.gemm(x, x, {.op_b = Op::transpose, .backend = forced});
  const auto expected = gc::sum(x.reshape({-1, 1, 3}) * x, {.axes = {-1}});
  BOOST_CHECK(queue.item<bool>(gc::all(gram == expected)));
}

BOOST_AUTO_TEST_CASE(each_half_of_a_gram_matrix_gets_its_own_old_values, *label("slow")) {
  // Even rows, with a tile that lies above the diagonal; odd ones; and a shared depth.
  for (const Dims& shape : {Dims{390, 13}, Dims{261, 8}, Dims{9, 4203}}) {
    const auto x = halves(shape), out = halves({shape[0], shape[0]});
    BOOST_CHECK_LT(
        gemm_error(
            x, x, {.op_b = Op::transpose, .alpha = -3, .beta = 0.5, .out = out, .backend = forced}),
        tolerance);
  }
}

BOOST_AUTO_TEST_CASE(each_tile_keeps_its_own_slices, *label("slow")) {
  BOOST_CHECK_LT(error_on_older_cards(halves({1, 131, 70}), halves({1, 70, 261}), 2), tolerance);
}

BOOST_AUTO_TEST_CASE(nothing_is_stored_beside_the_results) {
  for (const int columns : {13, 14, 16}) {
    const auto rows = halves({10, 24});
    const auto beside = rows.slice(1, columns, {}), below = rows.slice(0, 9, {});
    const auto others = [&] { return std::pair(to_host(beside).values, to_host(below).values); };
    const auto before = others();
    const auto out = rows.slice(0, 0, 9).slice(1, 0, columns);
    BOOST_CHECK_LT(gemm_error(halves({9, 8}), halves({8, columns}),
                              {.beta = 0.5, .out = out, .backend = forced}),
                   tolerance);
    BOOST_CHECK(others() == before);
  }
}

BOOST_AUTO_TEST_CASE(what_lies_beside_a_view_is_never_multiplied) {
  const auto in_nan = [&](const Dims& shape) {
    const auto view =
        queue.eval(gc::full({16, 16}, NAN, DType::f16)).slice(0, 0, shape[0]).slice(1, 0, shape[1]);
    queue.assign(view, halves(shape));
    return view;
  };
  BOOST_CHECK_LT(gemm_error(in_nan({5, 11}), in_nan({11, 3}), {.backend = forced}), tolerance);
}

BOOST_AUTO_TEST_CASE(other_types_are_refused) {
  const auto a = queue.zeros({2, 2}, DType::f32);
  CHECK_FAILS(Unsupported, "takes f16, not f32", queue.gemm(a, a, {.backend = forced}));
}

BOOST_AUTO_TEST_CASE(kernels_that_a_driver_miscompiles_are_never_trusted, *label("slow")) {
  const ScopedVariable replace("SPY_REPLACE", "stage + B_BLOCK, step)");
  const ScopedVariable with("SPY_WITH", "stage + B_BLOCK, 0)");
  gc::Queue broken{gc::Context({.cache = {.mode = gc::CacheMode::off}})};
  const auto a = broken.zeros({2, 2}, DType::f16);
  CHECK_FAILS(Unsupported, "wrong answer", broken.gemm(a, a, {.backend = forced}));
}

BOOST_AUTO_TEST_CASE(many_tiles_with_the_instructions_of_older_cards,
                     *needs("a GPU", [](const auto& device) {
                       return device.type == gc::DeviceType::gpu;
                     })) {
  for (const auto dtype : {DType::f16, DType::f64}) {
    BOOST_CHECK_LT(error_on_older_cards(random_tensor({1, 4300, 264}, dtype),
                                        random_tensor({1, 264, 776}, dtype)),
                   dtype == DType::f16 ? tolerance : 1e-15);
  }
}

// Also what runs under Oclgrind, where the known-answer check would take minutes.
BOOST_AUTO_TEST_CASE(one_block_with_the_instructions_of_older_cards) {
  BOOST_CHECK_LT(error_on_older_cards(halves({1, 24, 40}), halves({1, 40, 19})), tolerance);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(direct_f64, Halves, *needs_room_for_tensor_cores())

BOOST_AUTO_TEST_CASE(whole_and_ragged_tiles_in_either_order, *label("slow")) {
  constexpr auto backend = gc::GemmBackend::direct_f64;
  const auto x = random_tensor({131, 37}, DType::f64);
  BOOST_CHECK_LT(gemm_error(x, x, {.op_b = Op::transpose, .backend = backend}), 1e-15);
  for (const auto& rows : {x, random_tensor({134, 6}, DType::f64)}) {
    const auto out = random_tensor({rows.shape()[0], rows.shape()[0]}, DType::f64);
    BOOST_CHECK_LT(
        gemm_error(rows, rows, {.op_b = Op::transpose, .beta = 2, .out = out, .backend = backend}),
        1e-15);
  }
  for (const int columns : {134, 7}) {
    const auto out = random_tensor({2, 131, columns}, DType::f64);
    BOOST_CHECK_LT(gemm_error(x, random_tensor({2, 37, columns}, DType::f64),
                              {.alpha = 0.5, .beta = 2, .out = out, .backend = backend}),
                   1e-15);
  }
  CHECK_FAILS(Unsupported, "direct_f64 takes f64, not f16",
              queue.gemm(halves({2, 2}), halves({2, 2}), {.backend = backend}));
}

BOOST_AUTO_TEST_CASE(one_block_with_the_instructions_of_older_cards) {
  BOOST_CHECK_LT(error_on_older_cards(random_tensor({1, 24, 11}, DType::f64),
                                      random_tensor({1, 11, 18}, DType::f64)),
                 1e-15);
}

BOOST_AUTO_TEST_SUITE_END()
