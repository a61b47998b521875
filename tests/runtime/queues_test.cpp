#include "support/gate.hpp"

using namespace test;

namespace {

struct TwoQueues : Fixture {
  Tensor x = queue.eval(queue.zeros({64}, DType::i32) + 1);
  Tensor y = queue.eval(x + 1);
  gc::Queue other{context};
  TwoQueues() { queue.finish(); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(queues, TwoQueues, *needs_gates())

BOOST_AUTO_TEST_CASE(a_read_waits_for_another_queues_write) {
  Gate gate(queue);
  queue.assign(x, x + 10);
  const auto seen = other.eval(x + 1);
  BOOST_CHECK(is_held_back(other));
  gate.open();
  BOOST_CHECK_EQUAL(other.item<int>(seen.at(0, 0)), 12);
}

BOOST_AUTO_TEST_CASE(a_write_waits_for_another_queues_read) {
  Gate gate(queue);
  queue.assign(y, x + 1);
  other.assign(x, x + 100);
  BOOST_CHECK(is_held_back(other));
  gate.open();
  BOOST_CHECK_EQUAL(other.item<int>(y.at(0, 0)), 2);
}

BOOST_AUTO_TEST_CASE(shared_reads_and_freed_memory_make_nobody_wait) {
  const auto spare = other.eval(x + 1);
  other.finish();
  Gate gate(queue);
  queue.eval(x + 5);
  other.assign(spare, x + 2);
  other.eval(y + 1);
  other.finish();
  BOOST_CHECK(is_held_back(queue));
  gate.open();
  BOOST_CHECK_EQUAL(other.item<int>(spare.at(0, 0)), 3);
}

BOOST_AUTO_TEST_CASE(work_from_before_a_second_queue_is_still_awaited) {
  const gc::Context fresh;
  gc::Queue first(fresh);
  const auto z = first.eval(first.zeros({64}, DType::i32) + 1);
  first.finish();
  Gate gate(first);
  first.assign(z, z + 1);
  gc::Queue second(fresh);
  second.assign(z, z + 1);
  BOOST_CHECK(is_held_back(second));
  gate.open();
  BOOST_CHECK_EQUAL(second.item<int>(z.at(0, 0)), 3);
}

BOOST_AUTO_TEST_CASE(marks_time_a_profiling_queue) {
  gc::Queue timed(context, {.profiling = true});
  const auto start = timed.mark();
  timed.eval(timed.zeros({1 << 22}, DType::i32) + 1);
  BOOST_CHECK_GT(elapsed(start, timed.mark()).count(), 0);
  BOOST_CHECK(gc::Event().is_done());
  CHECK_FAILS(InvalidArgument, "profiling", elapsed(queue.mark(), queue.mark()));
}

BOOST_AUTO_TEST_CASE(small_uploads_never_wait_for_the_work_ahead_of_them) {
  std::vector<Tensor> uploaded;
  Gate gate(queue);
  BOOST_CHECK(gate.does_not_block([&] {
    for (int number = 0; number < 300; ++number)
      uploaded.push_back(queue.upload(std::vector(number % 50 == 49 ? 400'000 : 1000, number)));
  }));
  for (int number = 0; const auto& tensor : uploaded)
    BOOST_CHECK_EQUAL(queue.download<int>(tensor).back(), number++);
}

BOOST_AUTO_TEST_CASE(a_dropped_host_buffer_lives_until_its_copy_ends) {
  constexpr std::size_t count = 4 << 20;  // So large that freeing it unmaps it.
  const auto large = queue.zeros({count}, DType::i32);
  const gc::Context another;
  Gate gate(queue);
  BOOST_CHECK(gate.does_not_block([&] {
    for (const auto& owner : {context, another}) {
      const auto source = owner.host_buffer<int>(count);
      const auto target = owner.host_buffer<int>(count);
      std::ranges::fill(source, 7);
      queue.write_async(large, source);
      queue.read_async(large.slice(0, 5, {}), std::span(target).subspan(5));
    }
  }));
  BOOST_CHECK_EQUAL(queue.download<int>(large)[count / 2], 7);
}

BOOST_AUTO_TEST_CASE(a_buffer_that_is_adopted_again_remembers_its_writer) {
  cl_mem memory = clCreateBuffer(native(context), CL_MEM_READ_WRITE, 256, nullptr, nullptr);
  Gate gate(queue);
  queue.assign(adopt(context, memory, {64}, DType::i32), x + 10);
  const auto seen = other.eval(adopt(context, memory, {64}, DType::i32) + 1);
  BOOST_CHECK(is_held_back(other));
  gate.open();
  BOOST_CHECK_EQUAL(other.item<int>(seen.at(0, 0)), 12);
  clReleaseMemObject(memory);
}

BOOST_AUTO_TEST_SUITE_END()
