#include <future>

#include "support/support.hpp"

using namespace test;

namespace {

/// Boost.Test's checks are for one thread, so each thread only says whether it was right.
void check_on_threads(int count, const std::function<bool(int, gc::Queue&)>& work) {
  std::vector<std::future<bool>> results;
  results.reserve(static_cast<std::size_t>(count));
  for (int number = 0; number < count; ++number) {
    results.push_back(std::async(std::launch::async, [&, number] {
      gc::Queue queue(shared_context());
      return work(number, queue);
    }));
  }
  for (auto& result : results) BOOST_CHECK(result.get());
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(threads, Fixture,
                         *needs("a driver that threads can share", std::not_fn(is_simulator)))

BOOST_AUTO_TEST_CASE(one_kernel_and_one_input_serve_many_threads) {
  const auto kernel = context
                          .build(
                              "kernel void add(global int* x, global const int* step, int n) { "
                              "x[get_global_id(0)] += *step * n; }")
                          .kernel("add");
  const auto step = queue.upload(std::array{2});
  check_on_threads(4, [&](int number, gc::Queue& own) {
    const auto x = own.zeros({64}, DType::i32);
    for (int round = 0; round < 200; ++round) own.launch(kernel, {.global = {64}}, x, step, number);
    return own.item<std::int64_t>(own.sum(x)) == 64L * 400 * number;
  });
}

BOOST_AUTO_TEST_CASE(one_plan_serves_many_threads) {
  check_on_threads(4, [](int number, gc::Queue& own) {
    const auto x = own.upload(std::vector<cfloat>(16, static_cast<float>(number)));
    bool is_right = true;
    for (int round = 0; round < 50; ++round)
      is_right &= own.download<cfloat>(own.fft(x))[0] == static_cast<float>(16 * number);
    return is_right;
  });
}

BOOST_AUTO_TEST_CASE(the_first_multiply_comes_from_eight_threads_at_once) {
  check_on_threads(8, [](int number, gc::Queue& own) {
    const auto a = own.upload(std::vector<float>(9, static_cast<float>(number)), {3, 3});
    return own.download<float>(own.gemm(a, a)) ==
           std::vector<float>(9, static_cast<float>(3 * number * number));
  });
}

BOOST_AUTO_TEST_SUITE_END()
