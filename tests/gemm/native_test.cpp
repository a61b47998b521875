#include "api/context_state.hpp"
#include "gemm/check.hpp"
#include "gemm/native/engine.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;
using gc::GemmBackend;
using gc::Op;
namespace detail = gc::detail;

namespace {

double tolerance_of(DType dtype) {
  if (dtype == DType::f16) return 5e-4;
  return detail::is_double(dtype) ? 1e-15 : 5e-7;
}

boost::unit_test::precondition needs_cpu() {
  return needs("a CPU", [](const auto& device) { return device.type == gc::DeviceType::cpu; });
}

struct Native : GemmFixture {
  /// Ragged tiles, a batch, both scalars, and a result with gaps, in the other order.
  void check_edges(DType dtype, GemmBackend backend) {
    const cdouble alpha(0.5, detail::is_complex(dtype) ? 2 : 0);
    const auto out = random_tensor({2, 37, 70}, dtype).transpose({0, 2, 1}).slice(1, {}, {}, -2);
    BOOST_TEST_CONTEXT(dtype) {
      BOOST_CHECK_LT(
          gemm_error(
              random_tensor({2, 41, 35}, dtype), random_tensor({41, 37}, dtype),
              {.op_a = Op::adjoint, .alpha = alpha, .beta = alpha, .out = out, .backend = backend}),
          tolerance_of(dtype));
    }
  }

  /// One random matrix, in a frame of NaN.
  Tensor among_nans(std::int64_t rows, std::int64_t columns, DType dtype = DType::f32) {
    const auto all = queue.eval(gc::full({1, rows + 2, columns + 2}, NAN, dtype));
    const Tensor view = all.slice(1, 1, -1).slice(2, 1, -1);
    queue.assign(view, random_tensor(view.shape(), dtype));
    return view;
  }

  /// Whether the known-answer check passes the native kernels, once `spoil` has changed their job.
  bool passes_check(DType dtype, const detail::SampleProduct& sample, const std::string& fault,
                    const std::function<void(detail::Product&)>& spoil) {
    return detail::gives_known_answer(
        detail::device_of(context), dtype, {&sample, 1}, fault,
        [&](detail::Stream& stream, detail::Product product) {
          spoil(product);
          detail::NativeGemmEngine(detail::Arithmetic::plain).prepare(stream, product).run();
        });
  }

  void run_with(const detail::Product& product, const detail::Tiling& tiling,
                detail::Arithmetic arithmetic) {
    auto& stream = detail::Internals::stream(queue);
    const auto program = stream.device().programs().get(
        detail::NativeVariant(product, tiling.tile, arithmetic).source(stream.device()));
    detail::NativeProduct(stream, product, tiling,
                          {program->kernel("product"), program->kernel("add_slices")})
        .run();
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(native_gemm, Native)

BOOST_AUTO_TEST_CASE(every_dtype, *needs_speed()) {
  for (const auto dtype : {DType::f16, DType::f32, DType::f64, DType::c64, DType::c128})
    check_edges(dtype, GemmBackend::native);
}

BOOST_AUTO_TEST_CASE(every_dtype_on_tensor_cores, *label("slow") * needs_speed()) {
  for (const auto dtype : {DType::f16, DType::c64, DType::f64})
    check_edges(dtype, GemmBackend::native_tensor_cores);
}

BOOST_AUTO_TEST_CASE(all_ops_over_several_tiles_and_blocks, *needs_speed()) {
  for (int ops = 0; ops < 9; ++ops) {
    const auto [op_a, op_b] = std::array{static_cast<Op>(ops / 3), static_cast<Op>(ops % 3)};
    const auto a = random_tensor(op_a == Op::none ? Dims{203, 131} : Dims{131, 203}, DType::c64);
    const auto b = random_tensor(op_b == Op::none ? Dims{131, 53} : Dims{53, 131}, DType::c64);
    BOOST_CHECK_LT(gemm_error(a, b,
                              {.op_a = op_a,
                               .op_b = op_b,
                               .alpha = {1, 2},
                               .beta = {0, 1},
                               .out = random_tensor({203, 53}, DType::c64),
                               .backend = GemmBackend::native}),
                   5e-7);
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_times_a_vector, *label("slow") * needs_speed()) {
  for (const auto dtype : {DType::f16, DType::c64, DType::f64}) {
    const auto matrix = random_tensor({2, 1043, 45}, dtype);
    // A single matrix of so few columns takes narrower tiles, even on two compute units.
    for (const auto& a : {matrix, matrix.at(0, 1), random_tensor({45, 1043}, dtype),
                          matrix.slice(1, {}, {}, -3).slice(2, 1, {}, 2)}) {
      for (const auto op_a : {Op::none, Op::adjoint}) {
        const auto x = random_tensor({1, a.shape()[op_a == Op::none ? -1 : -2]}, dtype);
        BOOST_CHECK_LT(
            gemm_error(
                a, x,
                {.op_a = op_a, .op_b = Op::adjoint, .alpha = 0.5, .backend = GemmBackend::native}),
            tolerance_of(dtype));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_cpu_takes_long_lines_in_runs, *label("slow") * needs_speed() * needs_cpu()) {
  // Past a tile and a block of depth, in fewer lines than there are runs, and in more.
  constexpr std::int64_t length = detail::LONGEST_ROW + 103;
  for (const auto dtype : {DType::f16, DType::f32, DType::c128}) {
    for (const std::int64_t lines : {3, 8, 43}) {
      const auto wide = among_nans(lines, length, dtype), tall = among_nans(length, lines, dtype);
      for (const auto& b : {wide, wide.transpose({0, 2, 1}), tall, tall.transpose({0, 2, 1})}) {
        const auto row = among_nans(1, b.shape()[1], dtype);
        const auto c = queue.zeros({1, 1, b.shape()[2]}, dtype);
        run_with({row, b, c, false, false, 1, 0}, {{1, detail::LONGEST_ROW}, length},
                 detail::Arithmetic::plain);
        BOOST_CHECK_LT(gemm_error(row, b, {}, [&] { return Tensor(c); }), tolerance_of(dtype));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_times_a_vector_in_each_kind_of_tile, *label("slow") * needs_speed()) {
  const auto check = [&](const Dims& shape, Op op_a) {
    const auto a = random_tensor(shape, DType::f32);
    const auto x = random_tensor({shape[op_a == Op::none ? 1 : 0], 1}, DType::f32);
    BOOST_TEST_CONTEXT(shape[0] << " x " << shape[1]) {
      BOOST_CHECK_LT(gemm_error(a, x, {.op_a = op_a, .backend = GemmBackend::native}), 5e-7);
    }
  };
  for (const std::int64_t depth : {37, 101, 1601, 40'009}) check({3, depth}, Op::none);
  const std::int64_t units = detail::device_of(context).info().compute_units;
  for (const int per_unit : {29, 61, 127, 131}) check({149, per_unit * units}, Op::transpose);
  check({9001, 37}, Op::transpose);
}

BOOST_AUTO_TEST_CASE(teams_add_nothing_from_outside_a_view) {
  constexpr detail::TileShape tile{
      .rows = 1, .columns = 4, .block_depth = 64, .team = 16, .team_columns = 2};
  const auto row = among_nans(1, 75);
  for (const auto& b : {among_nans(75, 7), among_nans(7, 75).transpose({0, 2, 1})}) {
    const auto c = queue.empty({1, 1, 7}, DType::f32);
    run_with({row, b, c, false, false, 1, 0}, {.tile = tile, .slice_depth = 128},
             detail::Arithmetic::plain);
    BOOST_CHECK_LT(gemm_error(row, b, {}, [&] { return Tensor(c); }), 5e-7);
  }
}

BOOST_AUTO_TEST_CASE(teams_share_columns_of_either_order) {
  const auto row = random_tensor({2, 1, 75}, DType::c64);
  constexpr detail::TileShape tile{
      .rows = 1, .columns = 8, .block_depth = 16, .team = 4, .team_columns = 2};
  for (const auto& b : {random_tensor({2, 75, 13}, DType::c64),
                        random_tensor({2, 13, 75}, DType::c64).transpose({0, 2, 1})}) {
    const auto c = queue.empty({2, 1, 13}, DType::c64);
    run_with({row, b, c, false, true, 1, 0}, {.tile = tile, .slice_depth = 48},
             detail::Arithmetic::plain);
    BOOST_CHECK_LT(
        gemm_error(row, b.transpose({0, 2, 1}), {.op_b = Op::adjoint}, [&] { return Tensor(c); }),
        5e-7);
  }
}

BOOST_AUTO_TEST_CASE(a_real_result_of_an_adjoint_keeps_its_angle, *needs_speed()) {
  const auto a = queue.eval(gc::full({8, 40}, -1, DType::c64));
  for (const int columns : {1, 2}) {
    const auto ones = queue.eval(gc::full({8, columns}, 1, DType::c64));
    const auto c = queue.gemm(a, ones, {.op_a = Op::adjoint, .backend = GemmBackend::native});
    for (const auto sum : queue.download<cfloat>(c)) BOOST_CHECK_GT(std::arg(sum), 3);
  }
}

BOOST_AUTO_TEST_CASE(a_deep_product_is_sliced_and_gives_the_same_bits_again) {
  const auto a = random_tensor({3, 1100}, DType::f32);
  const auto b = random_tensor({5, 1100}, DType::f32);
  const gc::GemmOptions options{.op_b = Op::transpose, .backend = GemmBackend::native};
  const auto tiling = detail::choose_tiling(detail::device_of(context), {DType::f32, 1, 3, 5, 1100},
                                            detail::Arithmetic::plain);
  BOOST_CHECK(tiling && tiling->slice_depth < 1100);
  BOOST_CHECK_LT(gemm_error(a, b, options), 5e-7);
  BOOST_CHECK_EQUAL(
      distance(to_host(queue.gemm(a, b, options)), to_host(queue.gemm(a, b, options))), 0);
}

BOOST_AUTO_TEST_CASE(so_many_slices_that_work_items_share_their_sum) {
  auto& stream = detail::Internals::stream(queue);
  const auto a = random_tensor({1, 3, 1100}, DType::f32);
  const auto b = random_tensor({1, 7, 1100}, DType::f32).transpose({0, 2, 1});
  const detail::Product product{a, b, queue.empty({1, 3, 7}, DType::f32), false, false, 1, 0};
  constexpr auto plain = detail::Arithmetic::plain;
  const auto tile =
      choose_tiling(stream.device(), product.size(), plain).value_or(detail::Tiling()).tile;
  run_with(product, {.tile = tile, .slice_depth = 32}, plain);
  BOOST_CHECK_LT(gemm_error(a, b, {}, [&] { return Tensor(product.c); }), 5e-7);
}

BOOST_AUTO_TEST_CASE(a_gram_matrix_is_exactly_hermitian, *needs_speed()) {
  // No one stride steps through the second's batch, so it is copied.
  for (const auto& x : {random_tensor({203, 20}, DType::c64),
                        random_tensor({2, 3, 14, 1200}, DType::c64).slice(1, 0, 2)}) {
    const auto gram = queue.gemm(x, x, {.op_b = Op::adjoint, .backend = GemmBackend::native});
    const auto mirrored = x.shape().size() == 2 ? gram.transpose() : gram.transpose({0, 1, 3, 2});
    BOOST_CHECK_EQUAL(distance(to_host(gram), to_host(queue.eval(conj(mirrored)))), 0);
    // Neither a complex alpha nor what `out` holds need be symmetric.
    for (const auto op_b : {Op::adjoint, Op::transpose}) {
      BOOST_CHECK_LT(gemm_error(x, x,
                                {.op_b = op_b,
                                 .alpha = {1, 2},
                                 .beta = 1,
                                 .out = random_tensor(gram.shape(), DType::c64),
                                 .backend = GemmBackend::native}),
                     x.shape()[-1] > 1000 ? 2e-6 : 5e-7);  // The diagonal adds terms of one sign.
    }
  }
}

BOOST_AUTO_TEST_CASE(a_gram_matrix_in_tiles_of_any_shape_and_number,
                     *label("slow") * needs_speed()) {
  for (const detail::TileShape& tile :
       {detail::TileShape{16, 48, 16, 24, 16}, {64, 16, 32, 16, 16}}) {
    // Idle tiles are launched only if there are more rows of them.
    for (const std::int64_t side : {3 * tile.rows + 5, 16L * detail::MOST_COUNTED_ROWS + 5}) {
      const auto x = random_tensor({2, side, 3}, DType::c64);
      const auto c = random_tensor({2, side, side}, DType::c64);
      const auto multiply = [&] {
        run_with({x, detail::transposed(x), c, false, true, 1, 0.5}, {tile, 16},
                 detail::Arithmetic::plain);
        return c;
      };
      BOOST_CHECK_LT(gemm_error(x, x, {.op_b = Op::adjoint, .beta = 0.5, .out = c}, multiply),
                     5e-7);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_small_gram_matrix_launches_no_idle_tile) {
  const auto x = queue.empty({1, 40, 3}, DType::f32), c = queue.empty({1, 40, 40}, DType::f32);
  const auto tiles = [&](const Tensor& b) {
    return detail::native_job({x, detail::transposed(b), c, false, false, 1, 0}, {{16, 16}, 16})
        .tiles;
  };
  BOOST_CHECK_EQUAL(tiles(x), 6);
  BOOST_CHECK_EQUAL(tiles(queue.empty(x.shape(), DType::f32)), 9);
}

BOOST_AUTO_TEST_CASE(values_that_cannot_be_split_take_plain_arithmetic) {
  const auto ones = queue.upload(std::array{1.F, 0.F, 1.F, 1.F}, {2, 2});
  for (const float odd_one : {0x1.234567p-120F, 0x1.fffffep127F, INFINITY}) {
    const auto a = queue.upload(std::array{odd_one, 0.F, 2.F, 3.F}, {2, 2});
    const auto c =
        queue.download<float>(queue.gemm(a, ones, {.backend = GemmBackend::native_tensor_cores}));
    BOOST_CHECK_EQUAL(c[0], odd_one);
    BOOST_CHECK_EQUAL(c[2], 5);
  }
}

BOOST_AUTO_TEST_CASE(a_tiny_value_is_found_in_any_block_and_any_warp, *label("slow")) {
  const auto x = random_tensor({1, 37, 20}, DType::c64);
  queue.assign(x.at(1, 30), x.at(1, 30) * (gc::arange(20) == 18) * 1e-36);
  const auto others = random_tensor({1, 5, 20}, DType::c64);
  constexpr detail::TileShape tile{
      .rows = 16, .columns = 32, .warp_rows = 16, .warp_columns = 16, .block_depth = 8};
  // As B alone, and in a Gram matrix whose tiles are not square.
  for (const auto& a : {others, x}) {
    const auto c = queue.empty({1, a.shape()[1], 37}, DType::c64);
    const detail::Product product{a, x.transpose({0, 2, 1}), c, false, true, 1, 0};
    run_with(product, {.tile = tile, .slice_depth = 24}, detail::Arithmetic::tensor_cores);
    BOOST_CHECK_LT(
        gemm_error(a.slice(1, 0, 30), x, {.op_b = Op::adjoint}, [&] { return c.slice(1, 0, 30); }),
        5e-7);
  }
}

BOOST_AUTO_TEST_CASE(a_product_of_halves_that_overflows_is_infinite) {
  const auto a = queue.upload(std::array{0x1.0008p100F, 0.F, -0x1.fff8p100F, 0.F}, {2, 2});
  const auto c =
      queue.download<float>(queue.gemm(a, a, {.backend = GemmBackend::native_tensor_cores}));
  BOOST_CHECK_EQUAL(c[0], INFINITY);
  BOOST_CHECK_EQUAL(c[2], -INFINITY);
}

BOOST_AUTO_TEST_CASE(the_device_skips_a_product_that_is_already_done) {
  const auto a = random_tensor({1, 3, 1100}, DType::f32);
  const auto b = random_tensor({1, 5, 1100}, DType::f32).transpose({0, 2, 1});
  const auto c = queue.zeros({1, 3, 5}, DType::f32);
  const auto product =
      detail::NativeGemmEngine(detail::Arithmetic::plain)
          .prepare(detail::Internals::stream(queue), {a, b, c, false, false, 1, 0});
  product.run(queue.upload(std::array{1}, {1}));
  BOOST_CHECK_EQUAL(queue.item<float>(queue.max(abs(c))), 0);
  product.run(queue.upload(std::array{0}, {1}));
  BOOST_CHECK_LT(gemm_error(a, b, {}, [&] { return Tensor(c); }), 5e-7);
}

BOOST_AUTO_TEST_CASE(kernels_that_a_driver_miscompiles_are_never_trusted, *needs_speed()) {
  const ScopedVariable replace("SPY_REPLACE", "total += some;");
  const ScopedVariable with("SPY_WITH", "total -= some;");
  queue = gc::Queue(gc::Context({.cache = {.mode = gc::CacheMode::off}}));
  const auto a = random_tensor({4, 4}, DType::f32);
  CHECK_FAILS(Unsupported, "wrong answer", queue.gemm(a, a, {.backend = GemmBackend::native}));
  BOOST_CHECK_LT(gemm_error(a, a), 5e-7);
}

BOOST_AUTO_TEST_CASE(the_check_notices_a_few_terms_missing_from_a_long_sum_in_f16, *needs_speed()) {
  const detail::SampleProduct sample{.batch = 1, .m = 1, .n = 5, .k = 8195};
  const auto passes_with = [&](std::int64_t terms) {
    return passes_check(DType::f16, sample, "terms " + std::to_string(terms), [&](auto& product) {
      product.a = product.a.slice(2, 0, terms);
      product.b = product.b.slice(1, 0, terms);
    });
  };
  BOOST_CHECK(passes_with(sample.k));
  BOOST_CHECK(!passes_with(sample.k - 3));
}

BOOST_AUTO_TEST_CASE(the_check_notices_a_wrong_alpha_or_beta, *needs_speed()) {
  using detail::Product;
  const detail::SampleProduct sample{.batch = 2, .m = 3, .n = 5, .k = 7, .c_is_by_columns = true};
  const auto passes_with = [&](const std::string& fault, void (*spoil)(Product&)) {
    return passes_check(DType::c64, sample, fault, spoil);
  };
  BOOST_CHECK(passes_with("none", [](Product&) {}));
  BOOST_CHECK(!passes_with("no beta", [](Product& of) { of.beta = 0; }));
  BOOST_CHECK(!passes_with("real beta", [](Product& of) { of.beta.imag(0); }));
  BOOST_CHECK(!passes_with("real alpha", [](Product& of) { of.alpha.imag(0); }));
  BOOST_CHECK(!passes_with("alpha only with beta", [](Product& of) {
    if (of.beta == 0.0) of.alpha = 1;
  }));
}

BOOST_AUTO_TEST_CASE(a_verdict_of_the_first_check_has_lapsed) {
  auto& device = detail::device_of(context);
  device.programs().verdict("known answer of gemm f32", {{"code", "idle"}}, [] { return "right"; });
  const detail::SampleProduct sample{.batch = 1, .m = 2, .n = 2, .k = 2};
  BOOST_CHECK(!detail::gives_known_answer(device, DType::f32, {&sample, 1}, "idle",
                                          [](detail::Stream&, const detail::Product&) {}));
}

BOOST_AUTO_TEST_SUITE_END()
