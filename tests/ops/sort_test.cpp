// Sorting, selection and searching.
#include "support/numpy_oracle.hpp"

using namespace test;
using gc::detail::is_complex;

namespace {

struct Sorting : NumPy {
  void check_order(const Dims& shape, int axis, DType dtype) {
    const auto x = sample("x", shape, dtype);
    check(fmt::format("np.sort(x, {}, kind='stable')", axis), sort(x, axis));
    check(fmt::format("np.argsort(x, {}, kind='stable')", axis), argsort(x, axis));
  }

  void check_selection(const Dims& shape, DType dtype) {
    const auto x = sample("x", shape, dtype, Values::tame);
    check("np.median(x, -1)", median(x, {.axes = {-1}}), {1});
    const double q = static_cast<double>(below(1001)) / 1000;
    if (!is_complex(dtype)) {
      check(fmt::format("np.quantile(x.astype('f8'), {}, -1).astype(np.mean(x).dtype)", q),
            quantile(x, q, {.axes = {-1}}), {4, 1});
    }
    const auto [values, places] = queue.top_k(sample("x", shape, dtype), 7);
    run("largest = x.shape[-1] - 1 - np.argsort(x[..., ::-1], kind='stable')[..., :-8:-1]");
    check("largest", places);
    check("np.take_along_axis(x, largest, -1)", values);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sorting, Sorting)

BOOST_AUTO_TEST_CASE(short_rows, *label("slow")) {
  for_dtypes(3, [&](DType dtype) {
    check_order({1 + below(70), 1 + below(70)}, static_cast<int>(below(2)), dtype);
  });
}

BOOST_AUTO_TEST_CASE(long_rows) {
  for_dtypes(2, [&](DType dtype) { check_order({1 + below(2), 2049 + below(3000)}, 1, dtype); });
}

BOOST_AUTO_TEST_CASE(lengths_around_every_threshold, *label("slow") * needs_speed()) {
  for (const int length : {1, 2, 255, 256, 257, 2047, 2048, 2049, 3840, 4097, 300001}) {
    const auto x =
        named("x", queue.eval(round(gc::random_normal({2, length}, DType::f32, 3) * 1000)));
    check("np.sort(x, kind='stable')", sort(x));
    check("np.argsort(x, kind='stable')", argsort(x));
    check("np.median(x, 1)", median(x, {.axes = {1}}), {1});
  }
}

BOOST_AUTO_TEST_CASE(selection_from_short_rows, *label("slow")) {
  for_dtypes(2, [&](DType dtype) { check_selection({1 + below(60), 7 + below(60)}, dtype); });
}

BOOST_AUTO_TEST_CASE(selection_from_long_rows, *label("slow")) {
  for_dtypes(2, [&](DType dtype) { check_selection({1 + below(2), 2049 + below(3000)}, dtype); });
}

BOOST_AUTO_TEST_CASE(medians_over_windows_and_with_nan) {
  const auto image = named("image", random_tensor({12, 9}, DType::f32));
  const Expr windows = pad(image, {.before = {1}, .after = {1}, .mode = gc::PadMode::symmetric})
                           .sliding_window(0, 3)
                           .sliding_window(1, 3);
  run("from scipy.ndimage import median_filter");
  check("median_filter(image, 3)", median(windows, {.axes = {2, 3}}));
  for (const int length : {4, 2500}) {
    const auto x = random_tensor({2, length}, DType::f32);
    queue.assign(x.at(0, 1).at(0, 2), -NAN);
    check("np.median(x, 1, keepdims=True)", median(named("x", x), {.axes = {1}, .keepdims = true}),
          {1});
  }
  CHECK_FAILS(InvalidArgument, "from 0 to 1", quantile(image, 50));
  CHECK_FAILS(InvalidArgument, "k is 10", queue.top_k(image, 10));
  check("-np.sort(-image, 0)", queue.top_k(image, 12, 0).values);
  check("image[:0]", queue.top_k(image, 0, 0).values);
}

BOOST_AUTO_TEST_CASE(searching_sorted_values) {
  for_dtypes(3, [&](DType dtype) {
    const auto row = sample("row", {below(50)}, dtype);
    const auto wanted = sample("wanted", {4, 30}, dtype);
    check("np.searchsorted(np.sort(row), wanted)", searchsorted(sort(row), wanted));
    check("np.searchsorted(np.sort(row), wanted, 'right')", searchsorted(sort(row), wanted, true));
  });
  check("np.searchsorted(np.arange(5, dtype='u1'), 300)",
        searchsorted(gc::arange(5, DType::u8), 300));
}

BOOST_AUTO_TEST_CASE(finding_what_is_not_zero, *label("slow")) {
  for_dtypes(2, [&](DType dtype) {
    const auto x = sample("x", {3, 1 + below(5000)}, dtype);
    const auto places = queue.nonzero(x);
    BOOST_REQUIRE_EQUAL(places.size(), 2);
    check("np.nonzero(x)[0]", places[0]);
    check("np.nonzero(x)[1]", places[1]);
    check("np.extract(x != 1, x)", queue.extract(x != 1, x));
  });
  const auto zeros = queue.zeros({2, 3}, DType::f32);
  check("np.zeros(0, int)", queue.nonzero(zeros)[1]);
  check("np.zeros(0, 'f4')", queue.extract(zeros.slice(1, 0, 0), zeros.slice(1, 0, 0)));
  CHECK_FAILS(InvalidArgument, "as many elements", queue.extract(zeros.at(0, 0), zeros));
  CHECK_FAILS(InvalidArgument, "no axes", queue.nonzero(1));
}

BOOST_AUTO_TEST_CASE(a_scalar_is_placed_before_it_is_rounded) {
  const auto x = named("x", queue.upload(std::vector{0.1F, 0.5F, 0.7F, 16777216.F}));
  for (const double value : {0.1, 0.5, 0.7, 16777217., 1e300}) {
    check(fmt::format("np.searchsorted(x.astype('f8'), {})", value), searchsorted(x, value));
    check(fmt::format("np.searchsorted(x.astype('f8'), {}, 'right')", value),
          searchsorted(x, value, true));
  }
}

BOOST_AUTO_TEST_CASE(unique_values_with_their_places_and_counts, *label("slow")) {
  for_dtypes(1, [&](DType dtype) {
    for (const int rows : {0, 9}) {
      const auto [values, indices, inverse, counts] = queue.unique(sample("x", {rows, 4}, dtype));
      run("values, indices, inverse, counts = np.unique_all(x)");
      check("values", values);
      check("indices", indices);
      check("inverse", inverse);
      check("counts", counts);
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
