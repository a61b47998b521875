#include "core/shape.hpp"
#include "support/support.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(reductions, Fixture)

BOOST_AUTO_TEST_CASE(sums_over_any_axes_of_any_view, *label("slow")) {
  const auto base = random_tensor({5, 301, 38}, DType::c64);
  for (const auto& [view, axes] :
       std::vector<std::pair<Tensor, Dims>>{{base, {0, 1, 2}},
                                            {base, {2}},
                                            {base, {1}},
                                            {base, {0, 2}},
                                            {base.transpose().slice(1, {}, {}, -2), {1, 2}},
                                            {base.slice(2, 1, {}), {0, 1}}}) {
    Dims shape = view.shape();
    for (const auto axis : axes) shape[static_cast<int>(axis)] = 1;
    Host expected(shape);
    const Host input = to_host(view);
    for (const auto& index : indices(input.shape)) expected[index] += input.at(index);
    BOOST_CHECK_LT(distance(to_host(queue.sum(view, {.axes = axes, .keepdims = true})), expected),
                   2e-6);
  }
}

BOOST_AUTO_TEST_CASE(a_row_is_summed_whole_wherever_it_starts_and_ends, *needs_speed()) {
  const auto x = queue.eval(gc::arange(3 * 9000, DType::i32)).reshape({3, 9000});
  for (const std::int64_t first : {0, 1}) {
    for (const std::int64_t length : {63, 64, 65, 2047, 2048, 2050, 8999}) {
      const auto row = [&](std::int64_t at) {
        return length * (9000 * at + first) + length * (length - 1) / 2;
      };
      CHECK_VALUES(
          queue.download<std::int64_t>(queue.sum(x.slice(1, first, first + length), {.axes = {1}})),
          {row(0), row(1), row(2)});
    }
  }
}

BOOST_AUTO_TEST_CASE(long_sums_are_as_accurate_as_pairwise_and_repeat_exactly) {
  const auto tenths = queue.upload(std::vector<float>(3 << 16, 0.1F)).reshape({-1, 3});
  BOOST_CHECK_CLOSE_FRACTION(double{queue.item<float>(queue.sum(tenths))}, (3 << 16) * double{0.1F},
                             3e-7);
  BOOST_CHECK_CLOSE_FRACTION(queue.download<float>(queue.mean(tenths, {.axes = {0}}))[2], 0.1F,
                             3e-7);
  const auto noise = random_tensor({100000}, DType::f32);
  BOOST_CHECK_EQUAL(queue.item<float>(queue.sum(noise)), queue.item<float>(queue.sum(noise)));
}

BOOST_AUTO_TEST_CASE(result_types_and_empty_inputs_follow_numpy, *label("slow")) {
  const auto bytes = queue.upload(std::vector<std::uint8_t>(1000, 255));
  BOOST_CHECK_EQUAL(queue.item<std::uint64_t>(queue.sum(bytes)), 255000U);
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.sum(bytes > 0)), 1000);
  BOOST_CHECK_EQUAL(queue.item<double>(queue.mean(bytes)), 255);
  BOOST_CHECK_EQUAL(static_cast<float>(queue.item<gc::half>(
                        queue.sum(queue.upload(std::vector(5000, gc::half(1)))))),
                    5000);
  const auto none = queue.empty({0, 2}, DType::f32);
  CHECK_VALUES(queue.download<float>(queue.sum(none, {.axes = {0}})), {0, 0});
  BOOST_CHECK(std::isnan(queue.item<float>(queue.mean(none))));
  BOOST_CHECK_EQUAL(queue.max(none, {.axes = {1}}).shape(), Dims{0});
  CHECK_FAILS(InvalidArgument, "no elements", queue.max(none));
  CHECK_FAILS(InvalidArgument, "twice", queue.sum(none, {.axes = {0, -2}}));
}

BOOST_AUTO_TEST_CASE(extremes_take_the_first_of_equals_and_of_nans, *label("slow")) {
  std::vector<float> numbers(60000, -1);
  numbers[777] = numbers[778] = numbers[50000] = 3;
  numbers[40001] = numbers[59999] = -INFINITY;
  const auto x = queue.upload(numbers);
  BOOST_CHECK_EQUAL(queue.item<float>(queue.max(x)), 3);
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.argmax(x)), 777);
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.argmin(x)), 40001);
  CHECK_VALUES(queue.download<std::int64_t>(queue.argmax(x.reshape({-1, 2}), {.axes = {0}})),
               {389, 388});
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.argmax(x.reshape({-1, 2}).transpose())), 389);
  queue.write(x.slice(0, 30000, 30002), std::array{NAN, NAN});
  BOOST_CHECK(std::isnan(queue.item<float>(queue.min(x))));
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.argmax(x)), 30000);
}

BOOST_AUTO_TEST_CASE(out_may_be_any_view_even_of_the_input) {
  const auto x = queue.upload(std::array{1.F, 2.F, 3.F, 4.F}, {2, 2});
  queue.sum(x, {.axes = {1}, .out = x.at(0, 1)});
  CHECK_VALUES(queue.download<float>(x), {1, 2, 3, 7});
  const auto long_rows = queue.upload(std::vector<float>(40000, 1), {2, -1});
  queue.sum(long_rows, {.axes = {1}, .out = x.at(0, 1)});
  queue.sum(x.at(0, 0), {.out = x.at(0, 0).at(0, 1)});
  CHECK_VALUES(queue.download<float>(x), {1, 3, 20000, 20000});
  CHECK_FAILS(InvalidArgument, "out is", queue.sum(x, {.out = x}));
}

BOOST_AUTO_TEST_CASE(the_most_lanes_with_the_widest_totals_fit_any_device) {
  const auto bytes = random_tensor({7, 40}, DType::u8);
  const Host host = to_host(bytes);
  std::vector<std::int64_t> expected(40);
  for (const auto& index : indices(host.shape)) {
    auto& best = expected[static_cast<std::size_t>(index[1])];
    if (host.at(index).real() > host.at({best, index[1]}).real()) best = index[0];
  }
  BOOST_CHECK(queue.download<std::int64_t>(queue.argmax(bytes, {.axes = {0}})) == expected);
}

BOOST_AUTO_TEST_CASE(a_job_of_more_items_than_one_launch_takes_is_cut_up, *needs_speed()) {
  const ScopedVariable bits("SPY_ADDRESS_BITS", "10");
  gc::Queue narrow{gc::Context()};
  constexpr std::int64_t side = 1500;
  const auto x = narrow.eval(gc::arange(side * side)).reshape({side, side});
  const auto both = narrow.eval(x + x.transpose());
  BOOST_CHECK_EQUAL(narrow.item<std::int64_t>(narrow.sum(both)), side * side * (side * side - 1));
}

BOOST_AUTO_TEST_SUITE_END()
