#include "support/support.hpp"

using namespace test;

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

BOOST_AUTO_TEST_CASE(a_transform_of_more_than_2_to_the_31_elements) {
  const auto x = queue.zeros({2050, 1024, 1024}, DType::c64);
  queue.assign(x.at(0, -1), 1);
  queue.fft(x, {.axes = {1, 2}, .out = x});
  BOOST_CHECK_EQUAL(queue.item<cfloat>(x.at(0, -1).at(0, 0).at(0, 0)), cfloat(1 << 20));
  BOOST_CHECK_CLOSE_FRACTION(queue.item<float>(queue.sum(abs(x))), 1 << 20, 1e-4);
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
