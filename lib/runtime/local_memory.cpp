#include "runtime/local_memory.hpp"

#include <numeric>

#include "runtime/host_copy.hpp"

namespace gpucompute::detail {
namespace {

/// Throws if the driver will not build or run the probe.
bool holds_data(Stream& stream, std::uint64_t bytes) {
  const auto words = static_cast<std::uint32_t>(bytes / 4);
  const auto program = stream.device().programs().get(
      library_source("runtime/local_memory_probe.cl", {.constants = {{"WORDS", words}}}));
  std::array<std::uint32_t, 64> sums{};
  const auto result = stream.empty({sums.size()}, DType::u32);
  stream.launch(program->kernel("probe"), linear_range(1, sums.size()),
                std::array{as_output(result)}, "probe");
  copy_to_host(stream, result, sums.data());
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0}) ==
         std::uint64_t{words} * (words - 1) / 2;
}

/// A refusal may be a passing error. It counts only if it comes both before and after a probe of a
/// size that every device holds, whose own failure is the caller's.
bool can_use(Stream& stream, std::uint64_t bytes) {
  for (const bool is_last_try : {false, true}) {
    try {
      return holds_data(stream, bytes);
    } catch (const Error& error) {
      if (!is_fault_of_the_kernel(error)) throw;
    }
    if (!is_last_try && !holds_data(stream, 4096))
      throw DeviceError("local memory does not hold what a kernel writes to it");
  }
  return false;
}

}  // namespace

std::uint64_t usable_local_memory(Stream& stream) {
  auto& device = stream.device();
  const auto hoped = device.capabilities().unreported_local_memory;
  const auto check = [&] { return can_use(stream, hoped) ? "holds" : "fails"; };
  const bool holds =
      hoped != 0 && device.programs().verdict("usable local memory",
                                              {{"bytes", std::to_string(hoped)}}, check) == "holds";
  return holds ? hoped : device.info().local_memory_bytes;
}

}  // namespace gpucompute::detail
