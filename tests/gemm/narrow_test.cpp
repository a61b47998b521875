// Operands of a narrower type than the result, and complex samples as pairs of them.
#include "core/dtypes.hpp"
#include "core/shape.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;
using gc::GemmBackend;
using gc::Op;

namespace {

struct Narrow : GemmFixture {
  /// Over the whole range of an integer type.
  Tensor samples(const Dims& shape, DType dtype) {
    if (gc::detail::is_inexact(dtype)) return random_tensor(shape, dtype);
    return queue.eval(
        gc::cast(gc::cast(random_tensor(shape, DType::f64) * 0x1p40, DType::i64), dtype));
  }

  /// The last axis holds the real and the imaginary part.
  static gc::Expr as_complex(const Tensor& pairs) {
    return gc::make_complex(pairs.slice(-1, 0, 1).squeeze(-1), pairs.slice(-1, 1, 2).squeeze(-1));
  }

  double error_of(const gc::Expr& a, const gc::Expr& b, const gc::GemmOptions& options) {
    return gemm_error(queue.eval(a), queue.eval(b), options,
                      [&] { return queue.gemm(a, b, options); });
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(narrow_gemm, Narrow, *needs_speed())

BOOST_AUTO_TEST_CASE(every_width_and_sign, *label("slow")) {
  for (const auto& [left, right, result] : {std::array{DType::i8, DType::u16, DType::f32},
                                            {DType::u8, DType::f16, DType::f32},
                                            {DType::i32, DType::u32, DType::f64},
                                            {DType::i16, DType::f32, DType::c128}}) {
    BOOST_TEST_CONTEXT(left << " x " << right) {
      BOOST_CHECK_LT(error_of(gc::cast(samples({21, 37}, left), result), samples({37, 19}, right),
                              {.backend = GemmBackend::native}),
                     result == DType::f32 ? 5e-7 : 1e-15);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_correlator_reads_its_samples_where_they_lie) {
  const gc::Expr x = as_complex(samples({3, 20, 3000, 2}, DType::i8));
  const gc::GemmOptions options{.op_b = Op::adjoint, .backend = GemmBackend::native};
  queue.gemm(x, x, options);  // The check of its kernel takes memory too.
  const auto before = context.memory_stats().peak_bytes;
  const gc::Expr longer = as_complex(queue.zeros({3, 20, 30'000, 2}, DType::i8));
  queue.gemm(longer, longer, options);
  BOOST_CHECK_LT(context.memory_stats().peak_bytes - before,
                 4 * gc::detail::product(longer.shape()));
  BOOST_CHECK_LT(error_of(x, x, options), 2e-6);
}

BOOST_AUTO_TEST_CASE(parts_may_lie_in_any_order_and_the_result_too) {
  const auto pairs = samples({20, 30, 2}, DType::i8);
  const auto planes = samples({2, 20, 30}, DType::i8).transpose({1, 2, 0});
  const auto out = random_tensor({20, 20}, DType::c64).transpose();
  for (const Tensor& other : {pairs.slice(-1, {}, {}, -1), planes}) {
    BOOST_CHECK_LT(
        error_of(as_complex(pairs), as_complex(other),
                 {.op_b = Op::adjoint, .beta = 2, .out = out, .backend = GemmBackend::native}),
        5e-7);
  }
}

BOOST_AUTO_TEST_CASE(the_same_real_parts_make_no_gram_matrix) {
  const auto triples = samples({20, 30, 3}, DType::i8);
  BOOST_CHECK_LT(error_of(as_complex(triples), as_complex(triples.slice(-1, {}, {}, 2)),
                          {.op_b = Op::adjoint, .backend = GemmBackend::native}),
                 5e-7);
}

BOOST_AUTO_TEST_CASE(what_cannot_be_read_in_place_is_copied, *label("slow")) {
  const auto weights = random_tensor({9, 5}, DType::c64);
  const auto re = samples({9, 9}, DType::i8);
  for (const gc::Expr& x :
       {gc::make_complex(re, samples({9, 9}, DType::i8)), gc::make_complex(re, re.transpose()),
        gc::cast(random_tensor({9, 9}, DType::f32), DType::f16) * cdouble(1),
        gc::cast(gc::cast(samples({9, 9}, DType::i16), DType::i8), DType::c64)}) {
    BOOST_CHECK_LT(error_of(x, weights, {.backend = GemmBackend::native}), 5e-7);
  }
  const gc::Expr pairs = as_complex(samples({2, 1, 9, 9, 2}, DType::i8));
  BOOST_CHECK_LT(
      error_of(pairs, random_tensor({3, 9, 5}, DType::c64), {.backend = GemmBackend::native}),
      5e-7);
  BOOST_CHECK_LT(error_of(pairs, pairs, {.op_b = Op::adjoint, .backend = GemmBackend::clblast}),
                 5e-7);
}

BOOST_AUTO_TEST_SUITE_END()
