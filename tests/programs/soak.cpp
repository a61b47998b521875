// soak [calls]: mixed calls from 4 threads, with contexts made and destroyed along the way. Fails
// unless host and device memory stay flat.
#include <malloc.h>

#include <future>
#include <gpucompute/gpucompute.hpp>
#include <iostream>

namespace {

namespace gc = gpucompute;
constexpr int threads = 4;
constexpr int rounds = 10;
constexpr int calls_per_step = 6;

void work(const gc::Context& context, std::int64_t steps) {
  gc::Queue queue(context);
  const auto twice =
      context.build("kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }")
          .kernel("twice");
  for (std::int64_t step = 0; step < steps; ++step) {
    const auto x = queue.upload(std::vector<float>(64, 1), {8, 8});
    queue.launch(twice, {.global = {64}}, x);
    const auto spectrum = queue.rfft(queue.gemm(x, x));
    if (queue.item<float>(queue.sum(abs(spectrum))) != 2048) throw gc::Error("wrong answer");
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::int64_t steps =
      (argc > 1 ? std::stoll(argv[1]) : 100'000) / rounds / threads / calls_per_step + 1;
  const gc::Context lasting;
  std::vector<std::size_t> host_bytes;
  for (int round = 0; round < rounds; ++round) {
    std::array<std::future<void>, threads> results;
    for (std::size_t at = 0; at < results.size(); ++at) {
      results[at] = std::async(std::launch::async,
                               [&, at] { work(at % 2 == 0 ? lasting : gc::Context(), steps); });
    }
    for (auto& result : results) result.get();
    const auto heap = ::mallinfo2();
    const auto device = lasting.memory_stats();
    std::cout << "round " << round << ": host "
              << host_bytes.emplace_back(heap.uordblks + heap.hblkhd) << " bytes, device "
              << device.pooled_bytes << " bytes\n";
    if (device.active_bytes != 0 || device.pooled_bytes > 64 << 10) return 1;
  }
  return host_bytes.back() < host_bytes[2] + (4 << 20) ? 0 : 1;
}
