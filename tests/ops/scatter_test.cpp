// Scattering and counting.
#include "support/numpy_oracle.hpp"

using namespace test;
using gc::Combine;

namespace {

struct Scattering : NumPy {
  void check_scatter(Combine combine, DType dtype) {
    constexpr std::array statements{"out[:, i] = v", "np.add.at(out, at, v)",
                                    "np.minimum.at(out, at, v)", "np.maximum.at(out, at, v)"};
    const bool is_exact = combine == Combine::assign || !gc::detail::is_inexact(dtype);
    const auto values = is_exact                  ? Values::awkward
                        : combine == Combine::add ? Values::whole
                                                  : Values::tame;
    const auto out = sample("out", {2, 9, 3}, dtype, values);
    queue.scatter(out, sample_integers("i", {4, 5}, -9, 7, DType::i32),
                  sample("v", {4, 5, 3}, dtype, values), {.axis = 1, .combine = combine});
    run("at = slice(None), i; out = out.copy(); " +
        std::string(statements.at(static_cast<std::size_t>(combine))));
    check("out", out);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(scattering, Scattering)

BOOST_AUTO_TEST_CASE(every_way_to_combine, *label("slow")) {
  for_dtypes(2, [&](DType dtype) {
    for (const auto combine : {Combine::assign, Combine::add, Combine::min, Combine::max})
      check_scatter(combine, dtype);
  });
  check_scatter(Combine::add, DType::c64);
  check_scatter(Combine::min, DType::c64);
  check_scatter(Combine::add, DType::i64);
}

BOOST_AUTO_TEST_CASE(without_64_bit_atomics, *label("modest")) {
  for (const auto combine : {Combine::add, Combine::min, Combine::max})
    check_scatter(combine, DType::i64);
}

BOOST_AUTO_TEST_CASE(a_nan_wins_and_sticks) {
  const auto i = named("i", queue.upload(std::array{0, 0, 0, 1, 2}));
  const auto v = named("v", queue.upload(std::array<float, 5>{1, NAN, -1, 5, 5}));
  const auto out = named("out", queue.upload(std::array<float, 3>{0, NAN, 9}));
  queue.scatter(out, i, v, {.combine = Combine::min});
  run("np.minimum.at(out, i, v)");
  check("out", out);
}

BOOST_AUTO_TEST_CASE(indices_and_values_may_read_the_output) {
  const auto x = sample_integers("x", {500}, 0, 500);
  queue.scatter(x, x, flip(x), {.combine = Combine::add, .mode = gc::IndexMode::wrap});
  run("np.add.at(x, x.copy(), x[::-1].copy())");
  check("x", x);
  queue.scatter(x, 1000, -1, {.mode = gc::IndexMode::clip});
  check("np.append(x[:-1], -1)", x);
  CHECK_FAILS(InvalidArgument, "would lose part", queue.scatter(x, 0, 0.5));
  CHECK_FAILS(InvalidArgument, "scatter", queue.scatter(x, x, x.slice(0, 0, 3)));
}

BOOST_AUTO_TEST_CASE(no_addition_is_lost_when_all_meet, *needs_speed()) {
  const auto out = queue.zeros({3}, DType::f32);
  queue.scatter(out, gc::arange(3'000'000) % 3, 1, {.combine = Combine::add});
  check("np.full(3, 1e6, 'f4')", out);
}

BOOST_AUTO_TEST_CASE(histograms) {
  for_dtypes(3, [&](DType dtype) {
    const auto x = sample("x", {7, 500}, dtype);
    if (gc::detail::is_complex(dtype)) {
      CHECK_FAILS(InvalidArgument, "real values", queue.histogram(x, 5, 0, 1));
    } else {
      check("np.histogram(x.astype('f4') if x.dtype == 'f2' else x, 13, (-2.3, 3))[0]",
            queue.histogram(x, 13, -2.3, 3));
    }
  });
  CHECK_FAILS(InvalidArgument, "must be finite and rise", queue.histogram(0.F, 5, 1, 0));
  CHECK_FAILS(InvalidArgument, "cannot hold the edges", queue.histogram(0.F, 1000, 1e8, 1e8 + 8));
}

BOOST_AUTO_TEST_CASE(values_on_and_beside_the_edges_of_bins) {
  for (const int bins : {1, 10, 999, 5000, 1'100'000}) {
    if (bins > 5000 && is_simulator(context.device())) continue;
    const Expr edges =
        cast(gc::linspace(-0.3, 0.7, bins + 1), DType::f32).slice(0, {}, {}, 1 + bins / 1000);
    const auto x =
        named("x", queue.eval(gc::stack({edges, nextafter(edges, -1), nextafter(edges, 1)})));
    check(fmt::format("np.histogram(x, {}, (-0.3, 0.7))[0]", bins),
          queue.histogram(x, bins, -0.3, 0.7));
  }
}

BOOST_AUTO_TEST_CASE(counts_of_integers, *label("slow")) {
  for (const int limit : {10, 6000})
    check("np.bincount(x)", queue.bincount(sample_integers("x", {3000}, 0, limit, DType::i32)));
  check("np.bincount([True, True], minlength=4)",
        queue.bincount(gc::full({2}, true, DType::boolean), 4));
  check("np.zeros(2, int)", queue.bincount(gc::arange(0), 2));
  CHECK_FAILS(InvalidArgument, "one of the values is -1", queue.bincount(gc::arange(3) - 1));
  CHECK_FAILS(InvalidArgument, "takes integers", queue.bincount(0.5));
}

BOOST_AUTO_TEST_CASE(a_wide_integer_loses_a_comparison_that_it_should_lose) {
  const auto out = queue.upload(std::vector<std::int32_t>{5, 5});
  const auto values = queue.upload(std::vector<std::int64_t>{INT64_MAX, 3});
  queue.scatter(out, gc::arange(2), values, {.combine = gc::Combine::min});
  queue.scatter(out, gc::arange(2), -values, {.combine = gc::Combine::max});
  CHECK_VALUES(queue.download<std::int32_t>(out), {5, 3});
}

BOOST_AUTO_TEST_SUITE_END()
