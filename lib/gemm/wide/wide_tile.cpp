#include "gemm/wide/wide_tile.hpp"

#include "gemm/instructions.hpp"
#include "runtime/local_memory.hpp"

namespace gpucompute::detail {

ProgramSource wide_source(Stream& stream, const std::string& file, BuildOptions options,
                          MatrixInstructions instructions) {
  constexpr auto stage_bytes = std::uint64_t{WIDE_ROWS + WIDE_COLUMNS} * BLOCK_BYTES;
  const auto stages = std::min<std::uint64_t>(usable_local_memory(stream) / stage_bytes, 4);
  const std::uint64_t least = instructions == MatrixInstructions::wgmma ? 3 : 2;
  if (stages < least || stream.device().limits().group_size < WIDE_GROUP) {
    fail<Unsupported>(
        "gemm: this back end needs {} bytes of local memory and {} items in a work-group, which {} "
        "lacks",
        least * stage_bytes, int{WIDE_GROUP}, stream.device().info().name);
  }
  options.constants.emplace("STAGES", static_cast<int>(stages));
  return pipelined_source(file, std::move(options), instructions);
}

bool suits_wide_tiles(const Device& device, const ProductSize& size) {
  return device.capabilities().matrix_instructions != MatrixInstructions::emulated &&
         std::min({size.m, size.n, size.k}) > WIDE_ROWS;
}

Microseconds time_of_wide_tiles(const Device& device, std::int64_t tiles, std::int64_t line_bytes) {
  constexpr std::int64_t start_and_end = 800;  // As bytes of a line.
  const auto rounds = divide_up(tiles, device.info().compute_units);
  return Microseconds(4 + static_cast<double>(rounds * (line_bytes + start_and_end)) / 135);
}

}  // namespace gpucompute::detail
