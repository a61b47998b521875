#include <gpucompute/interop.hpp>
#include <thread>

#include "support/support.hpp"

using namespace test;
using namespace std::chrono_literals;

namespace {

/// Holds a queue back until `open`, so that what waits for it can be told from what does not.
class Gate {
 public:
  explicit Gate(gc::Queue& queue) : event_(clCreateUserEvent(native(queue.context()), nullptr)) {
    queue.wait_for(adopt(queue.context(), event_));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { clReleaseEvent(event_); }
  void open() { clSetUserEventStatus(event_, CL_COMPLETE); }

 private:
  cl_event event_;
};

bool is_held_back(gc::Queue& queue) {
  const auto mark = queue.mark();
  std::this_thread::sleep_for(100ms);
  return !mark.is_done();
}

struct TwoQueues : Fixture {
  Tensor x = queue.eval(queue.zeros({64}, DType::i32) + 1);
  Tensor y = queue.eval(x + 1);
  gc::Queue other{context};
  TwoQueues() { queue.finish(); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(queues, TwoQueues)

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

BOOST_AUTO_TEST_SUITE_END()
