// Reductions as parts of a formula, and running totals.
#include "support/numpy_oracle.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(statistics, NumPy)

BOOST_AUTO_TEST_CASE(products_truths_and_spreads, *label("slow")) {
  // NumPy's own results in f16 are rounded at each step.
  run("def wide(f, x, *axes, **options):\n"
      "  return f(x.astype('f4'), *axes, **options).astype('f2') if x.dtype == 'f2' else f(x, "
      "*axes, **options)");
  for_dtypes(3, [&](DType dtype) {
    const auto x = sample("x", {3, 4, 5}, dtype, Values::tame);
    const auto axis = below(3);
    check(fmt::format("wide(np.prod, x, {})", axis), prod(x, {.axes = {axis}}), {8});
    check("np.any(x, (0, 2), keepdims=True) ^ np.all(x, 2, keepdims=True)",
          any(x, {.axes = {0, 2}, .keepdims = true}) ^ all(x, {.axes = {2}, .keepdims = true}));
    check(fmt::format("wide(np.var, x, {}, ddof=1)", axis), var(x, {.axes = {axis}}, 1), {16});
    check("wide(np.std, x)", stddev(x), {16});
  });
}

BOOST_AUTO_TEST_CASE(no_elements_and_no_axes, *label("slow")) {
  for (const Dims& shape : {Dims{}, Dims{0}, Dims{2, 0}}) {
    const auto x = sample("x", shape, DType::f32, Values::tame);
    check("np.prod(x)", prod(x));
    check("np.any(x)", any(x));
    check("np.all(x)", all(x));
    check("np.var(x)", var(x));
    check("np.median(x)", median(x));
    check("np.cumsum(x, -1)", cumsum(x));
    check_call("np.max(x)", [&] { return max(x); });
    check_call("np.sort(x)", [&] { return sort(x); });
  }
}

BOOST_AUTO_TEST_CASE(a_large_mean_costs_the_variance_nothing, *label("slow")) {
  const auto x = named("x", queue.eval(gc::random_normal({5000}, DType::f32, 1) + 3e6));
  check("np.var(x, dtype='f8').astype('f4')", var(x), {8});
}

BOOST_AUTO_TEST_CASE(reductions_nest_and_may_go_straight_to_their_output, *label("slow")) {
  const auto x = named("x", random_tensor({6, 6}, DType::f32));
  const Expr centred = x - mean(x, {.axes = {1}, .keepdims = true});
  run("centred = x - x.mean(1, keepdims=True)");
  check("np.argmax(abs(centred / centred.max(0)).min(1))",
        argmax(min(abs(centred / max(centred, {.axes = {0}})), {.axes = {1}})));
  check("centred.sum(0)[::-2]", sum(centred, {.axes = {0}}).slice(0, {}, {}, -2), {8, 4});

  const auto out = queue.empty({6, 6}, DType::f32);
  queue.assign(out, sort(x));
  queue.assign(out.at(0, 2), max(x, {.axes = {0}}));
  queue.assign(x, sort(x.transpose()));
  check("np.vstack([np.sort(x)[:2], x.max(0), np.sort(x)[3:]])", out);
  check("np.sort(x.T)", x);
  CHECK_FAILS(InvalidArgument, "queue.assign(out, sum(...))", sum(x, {.out = out}));
}

BOOST_AUTO_TEST_CASE(running_totals_along_every_axis) {
  for_dtypes(3, [&](DType dtype) {
    const auto x = sample("x", {5, 37, 33}, dtype, Values::whole);
    const auto axis = static_cast<int>(below(3));
    check(fmt::format("np.cumsum(x, {})", axis), cumsum(x, axis));
    check("np.cumprod(x, 0)", cumprod(x, 0), {1});
  });
  const auto odd =
      named("odd", queue.upload(std::array<float, 6>{-0.F, -0.F, 1, INFINITY, -INFINITY, 2}));
  check("np.cumsum(odd)", cumsum(odd));
}

BOOST_AUTO_TEST_CASE(running_totals_of_lines_that_are_cut_into_parts, *label("slow")) {
  const int scale = is_simulator(context.device()) ? 1 : 40;
  for (const Dims& shape : {Dims{8193 * scale, 1}, Dims{4100 * scale, 2}, Dims{300 * scale, 32}})
    check("np.cumsum(x, 0)", cumsum(sample("x", shape, DType::f32, Values::whole), 0));
}

BOOST_AUTO_TEST_CASE(a_long_running_sum_stays_accurate, *label("slow") * needs_speed()) {
  const auto x = named("x", queue.eval(gc::random_uniform({9'000'000}, DType::f32, 2)));
  check("np.cumsum(x, dtype='f8').astype('f4')", cumsum(x), {32});
}

BOOST_AUTO_TEST_SUITE_END()
