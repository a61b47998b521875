#include "runtime/local_memory.hpp"

#include <numeric>

#include "runtime/host_copy.hpp"

namespace gpucompute::detail {
namespace {

bool holds_data(Stream& stream, std::uint64_t bytes) {
  const auto words = static_cast<std::uint32_t>(bytes / 4);
  try {
    const auto program = stream.device().programs().get(
        library_source("local_memory_probe.cl", {.constants = {{"WORDS", words}}}));
    std::array<std::uint32_t, 64> sums{};
    const auto result = stream.empty({sums.size()}, DType::u32);
    stream.launch(*program->kernel("probe"), linear_range(1, sums.size()),
                  std::array{raw(memory_of(result))}, {.writes = std::array{history_of(result)}});
    copy_to_host(stream, result, sums.data());
    return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0}) ==
           std::uint64_t{words} * (words - 1) / 2;
  } catch (const CacheMiss&) {
    throw;
  } catch (const BuildError&) {
    return false;
  } catch (const DeviceError&) {
    return false;
  }
}

}  // namespace

std::uint64_t usable_local_memory(Stream& stream) {
  auto& device = stream.device();
  const auto hoped = device.driver().unreported_local_memory();
  const auto check = [&] { return holds_data(stream, hoped) ? "holds" : "fails"; };
  const bool holds =
      hoped != 0 && device.programs().verdict("local memory", {{"bytes", std::to_string(hoped)}},
                                              check) == "holds";
  return holds ? hoped : device.info().local_memory_bytes;
}

}  // namespace gpucompute::detail
