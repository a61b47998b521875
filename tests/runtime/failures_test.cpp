// The spy fails each allocation, build and enqueue of a short job in turn.
#include "api/context_state.hpp"
#include "opencl/vendors.hpp"
#include "spy/spy.hpp"
#include "support/support.hpp"

using namespace test;

namespace {

/// Every kind of work, on two queues. Gives a number that depends on all of it.
float mixed_job(const gc::Context& context) {
  gc::Queue queue(context);
  gc::Queue other(context);
  const auto pinned = context.host_buffer<float>(2 * 47);
  std::ranges::fill(pinned, 1);
  const auto x = queue.zeros({2, 47}, DType::f32);
  other.write_async(x, pinned);
  const auto add = context.build(
      "kernel void add(global float* x, constant float* y) { x[get_global_id(0)] += *y; }");
  queue.launch(add.kernel("add"), {.global = {47}}, x.at(0, 1), queue.upload(std::array{1.F}));
  const auto spectrum = queue.fft(x);  // By Bluestein's algorithm, which needs tables.
  return other.item<float>(
      other.sum(abs(queue.gemm(spectrum, spectrum, {.op_b = gc::Op::adjoint}))));
}
constexpr float right_answer = 9 * 47 * 47;

void fail_each_in_turn(spy::Call kind) {
  mixed_job(gc::Context());  // Fills the cache, and makes what lasts as long as the process.
  const auto before = spy::references();
  int failures = 0;
  for (bool has_failed = true; has_failed; failures += has_failed ? 1 : 0) {
    BOOST_TEST_CONTEXT("call " << failures + 1) {
      std::optional<gc::Context> context;
      std::optional<float> answer;
      spy::fail(kind, failures + 1);
      // An exception that is not one of ours ends the test.
      message_of<gc::Error>([&] { answer = mixed_job(context.emplace()); });
      has_failed = spy::has_failed();
      spy::fail(kind, 0);
      if (answer) BOOST_CHECK_CLOSE_FRACTION(*answer, right_answer, 1e-5);
      if (context) {
        BOOST_CHECK_CLOSE_FRACTION(mixed_job(*context), right_answer, 1e-5);
        BOOST_CHECK_EQUAL(context->memory_stats().active_bytes, 0U);
      }
      context.reset();
      for (const auto& [object, count] : spy::references())
        BOOST_CHECK_MESSAGE(count == before.at(object),
                            object << ": " << count - before.at(object) << " leaked");
    }
  }
  BOOST_CHECK_GE(failures, 5);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(failures, *needs_speed())

BOOST_AUTO_TEST_CASE(of_each_allocation) { fail_each_in_turn(spy::Call::allocation); }
BOOST_AUTO_TEST_CASE(of_each_enqueue) { fail_each_in_turn(spy::Call::enqueue); }
BOOST_AUTO_TEST_CASE(of_each_load_of_a_binary) { fail_each_in_turn(spy::Call::build); }

BOOST_AUTO_TEST_CASE(of_each_build_from_source, *needs("PoCL, whose own cache makes that quick",
                                                       [](const gc::DeviceInfo& device) {
                                                         return gc::detail::is_pocl(device) &&
                                                                device.type == gc::DeviceType::cpu;
                                                       })) {
  const ScopedVariable mode("GPUCOMPUTE_CACHE_MODE", "off");
  fail_each_in_turn(spy::Call::build);
}

BOOST_AUTO_TEST_SUITE_END()
