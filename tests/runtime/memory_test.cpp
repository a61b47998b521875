#include "support/support.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(memory, Fixture)

BOOST_AUTO_TEST_CASE(a_steady_loop_makes_no_driver_allocation) {
  auto x = queue.zeros({1000}, DType::f32);
  const auto iterate = [&] { x = queue.eval(x + 1); };
  iterate();
  const auto before = context.memory_stats();
  for (int step = 0; step < 50; ++step) iterate();
  BOOST_CHECK_EQUAL(context.memory_stats().driver_allocations, before.driver_allocations);
  BOOST_CHECK_EQUAL(queue.item<float>(x.at(0, 999)), 51);
  context.release_pooled_memory();
  BOOST_CHECK_EQUAL(context.memory_stats().pooled_bytes, 0U);
}

BOOST_AUTO_TEST_CASE(running_out_frees_the_pool_and_leaves_the_context_usable, *label("alone")) {
  const auto piece =
      std::min(context.device().max_allocation_bytes, context.device().memory_bytes / 8) / 1024 /
      4096 * 4096 * 1024;
  std::vector<Tensor> held;
  const auto fill = [&](std::uint64_t bytes) {
    for (;;) held.push_back(queue.empty({bytes}, DType::u8));
  };
  CHECK_FAILS(OutOfMemory, "cannot allocate", fill(piece));
  const auto count = held.size();
  held.clear();
  CHECK_FAILS(OutOfMemory, "cannot allocate", fill(piece - (4 << 20)));  // Another size class.
  BOOST_CHECK_GE(held.size(), count);
  held.clear();
  context.release_pooled_memory();
  BOOST_CHECK_EQUAL(queue.item<int>(queue.zeros({}, DType::i32)), 0);
}

BOOST_AUTO_TEST_CASE(impossible_sizes_are_refused) {
  CHECK_FAILS(InvalidArgument, "overflows", queue.empty({1L << 40, 1L << 40}, DType::f32));
  CHECK_FAILS(InvalidArgument, "negative", queue.empty({-1}, DType::f32));
  CHECK_FAILS(InvalidArgument, "overflows", context.host_buffer<double>(SIZE_MAX / 4));
}

BOOST_AUTO_TEST_CASE(a_tensor_outlives_its_context_and_stays_out_of_others) {
  Tensor orphan;
  CHECK_FAILS(InvalidArgument, "refers to nothing", orphan.shape());
  {
    const gc::Context other;
    orphan = gc::Queue(other).zeros({4}, DType::f32);
  }
  BOOST_CHECK_EQUAL(orphan.slice(0, 1, {}).size(), 3);
  CHECK_FAILS(InvalidArgument, "another Context", queue.eval(orphan + 1));
}

BOOST_AUTO_TEST_CASE(transfers_take_any_view_and_any_size, *needs_speed()) {
  const auto matrix = queue.zeros({2, 3}, DType::i32);
  queue.write(matrix.transpose(), std::array{1, 2, 3, 4, 5, 6});
  CHECK_VALUES(queue.download<int>(matrix), {1, 3, 5, 2, 4, 6});
  CHECK_VALUES(queue.download<int>(matrix.slice(1, {}, {}, -2)), {5, 1, 6, 2});
  CHECK_FAILS(InvalidArgument, "holds i32", queue.download<float>(matrix));
  CHECK_FAILS(InvalidArgument, "has 6 elements", queue.item<int>(matrix));
  CHECK_FAILS(InvalidArgument, "takes 4 elements", queue.upload(std::array{1, 2, 3}, {2, 2}));

  std::vector<std::uint64_t> large(9'000'001);
  std::ranges::generate(large, std::ref(random));
  const auto pinned = context.host_buffer<std::uint64_t>(large.size());
  queue.read_async(queue.upload(large), pinned).wait();
  BOOST_CHECK(std::ranges::equal(pinned, large));
  BOOST_CHECK(queue.download<std::uint64_t>(queue.upload(pinned)) == large);
}

BOOST_AUTO_TEST_CASE(a_view_too_large_for_any_memory_cannot_be_downloaded) {
  CHECK_FAILS(OutOfMemory, "cannot allocate",
              queue.download<float>(queue.zeros({}, DType::f32).broadcast_to({1L << 45})));
}

BOOST_AUTO_TEST_SUITE_END()
