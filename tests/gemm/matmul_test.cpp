// What numpy.matmul takes besides floating matrices.
#include "support/numpy_oracle.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(matmul, NumPy)

BOOST_AUTO_TEST_CASE(a_vector_loses_its_axis, *label("slow")) {
  for_dtypes(2, [&](DType dtype) {
    const auto a = sample("a", {2, 3, 5}, dtype, Values::whole);
    const auto row = sample("row", {3}, dtype, Values::whole);
    const auto column = sample("column", {5}, dtype, Values::whole);
    check("a @ column", queue.gemm(a, column));
    check("row @ a", queue.gemm(row, a));
    check("np.vdot(row, row)", queue.gemm(row, row, {.op_a = gc::Op::adjoint}));
  });
}

BOOST_AUTO_TEST_CASE(a_vector_with_all_the_options, *label("slow")) {
  const auto a = named("a", random_tensor({4, 4}, DType::c64));
  const auto x = named("x", random_tensor({4}, DType::c64));
  for (const auto backend : {gc::GemmBackend::automatic, gc::GemmBackend::clblast}) {
    queue.gemm(a, x,
               {.op_a = gc::Op::adjoint, .alpha = {0, 2}, .beta = 3, .out = x, .backend = backend});
    run("x = 2j * (a.conj().T @ x) + 3 * x");
    check_close("x", x);
  }
  queue.gemm(a, x, {.out = a.at(1, 2)});
  run("a[:, 2] = a @ x");
  check_close("a", a);
}

BOOST_AUTO_TEST_CASE(integers_wrap_and_booleans_meet, *label("slow")) {
  const auto a = sample("a", {2, 1, 3, 7}, DType::i8), b = sample("b", {4, 7, 2}, DType::u8);
  const auto c = queue.gemm(a, b);
  check("a @ b", c);
  check("-2 * (a @ b) + a @ b", queue.gemm(a, b, {.alpha = -2, .beta = 1, .out = c}));
  const auto flags = sample("flags", {3, 256}, DType::boolean);
  check("flags @ flags.T", queue.gemm(flags, flags.transpose()));
  check("flags[:, :0] @ flags[:0]", queue.gemm(flags.slice(1, 0, 0), flags.slice(0, 0, 0)));
}

BOOST_AUTO_TEST_CASE(narrow_samples_times_a_vector_need_no_wide_copy) {
  const auto samples = sample("samples", {40, 300}, DType::i8, Values::whole);
  const auto weights = sample("weights", {300}, DType::f32, Values::whole);
  const auto before = context.memory_stats().peak_bytes;
  const auto beam = queue.gemm(samples - 1, weights);
  BOOST_CHECK_LT(context.memory_stats().peak_bytes - before, samples.size());
  check("(samples - 1) @ weights", beam);
}

BOOST_AUTO_TEST_CASE(matrices_that_are_broadcast_over_vectors_are_not_copied) {
  const auto a = sample("a", {2, 1, 20, 20}, DType::f32, Values::whole);
  const auto x = sample("x", {1, 30, 20, 1}, DType::f32, Values::whole);
  const auto before = context.memory_stats().peak_bytes;
  const auto products = queue.gemm(a, x);
  BOOST_CHECK_LT(context.memory_stats().peak_bytes - before, 30 * a.size());
  check("a @ x", products);
}

BOOST_AUTO_TEST_SUITE_END()
