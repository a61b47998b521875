#include "support/support.hpp"

using namespace test;

namespace {

/// Of bytes that are all 5, but for a 9 and then a 1 near the end.
void check_array_operations(gc::Queue& queue, std::int64_t count) {
  using Numbers = std::vector<std::int64_t>;
  const auto numbers = [&](const Expr& values) {
    return queue.download<std::int64_t>(cast(values, DType::i64));
  };
  const auto x = queue.eval(gc::full({count}, 5, DType::u8));
  const auto places = queue.upload(Numbers{count - 7, count - 3});
  queue.scatter(x, places, 4, {.combine = gc::Combine::add});
  queue.assign(x.at(0, -3), 1);

  CHECK_VALUES(numbers(take(x, places, 0)), {9, 1});
  CHECK_VALUES(numbers(argmin(pad(x, {.before = {2}, .mode = gc::PadMode::reflect}))), {count - 1});
  CHECK_VALUES(numbers(queue.nonzero(x != 5)[0]), {count - 7, count - 3});
  CHECK_VALUES(numbers(queue.top_k(x, 2).indices), {count - 7, 0});
  CHECK_VALUES(numbers(queue.bincount(x)), {0, 1, 0, 0, 0, count - 2, 0, 0, 0, 1});
  CHECK_VALUES(numbers(median(x)), {5});
  CHECK_VALUES(numbers(searchsorted(sort(x), gc::arange(1, 11, 4, DType::u8), true)),
               {1, count - 1, count});
  CHECK_VALUES(numbers(take(cumsum(cast(x == 9, DType::f16)), places - 1, 0)), {0, 1});
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(long_row, Fixture, *needs_speed())

// LOG2_LONG_ROW=31 takes a device with buffers of 9 GB.
BOOST_AUTO_TEST_CASE(array_operations_reach_its_end, *label("slow")) {
  check_array_operations(queue,
                         1000 + (std::int64_t{1} << number_from_environment("LOG2_LONG_ROW", 16)));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(
    large, Fixture, *label("alone") * needs("a GPU with 60 GB", [](const gc::DeviceInfo& device) {
      return device.type == gc::DeviceType::gpu && device.memory_bytes > 60'000'000'000;
    }))

BOOST_AUTO_TEST_CASE(more_than_2_to_the_32_elements) {
  constexpr std::int64_t count = (5L << 30) + 3;
  const auto x = queue.eval(cast(gc::arange(count) == count - 2, DType::u8) + 1);
  BOOST_CHECK_EQUAL(queue.item<std::uint64_t>(queue.sum(x)), count + 1);
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.argmax(x)), count - 2);
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.argmax(queue.eval(x.slice(0, {}, {}, -1)))), 1);
}

BOOST_AUTO_TEST_CASE(array_operations_on_more_than_2_to_the_32_elements) {
  check_array_operations(queue, (1L << 32) + 1000);
}

BOOST_AUTO_TEST_CASE(a_transform_of_more_than_2_to_the_31_elements) {
  const auto x = queue.zeros({2050, 1024, 1024}, DType::c64);
  queue.assign(x.at(0, -1), 1);
  queue.fft(x, {.axes = {1, 2}, .out = x});
  BOOST_CHECK_EQUAL(queue.item<cfloat>(x.at(0, -1).at(0, 0).at(0, 0)), cfloat(1 << 20));
  BOOST_CHECK_CLOSE_FRACTION(queue.item<float>(queue.sum(abs(x))), 0x1p20F, 1e-4);
}

BOOST_AUTO_TEST_CASE(a_product_with_more_than_2_to_the_31_results) {
  const auto column = queue.eval(gc::arange(50000, DType::f32)).reshape({-1, 1});
  for (const auto backend : {gc::GemmBackend::clblast, gc::GemmBackend::tensor_cores}) {
    const auto c = queue.gemm(column, column, {.op_b = gc::Op::transpose, .backend = backend});
    BOOST_CHECK_LT(queue.item<float>(queue.max(abs(c - column * column.transpose()) / (c + 1))),
                   1e-6);
  }
}

BOOST_AUTO_TEST_SUITE_END()
