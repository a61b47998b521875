#include "gemm/wide/wide_tile.hpp"

#include "gemm/feeders.h"
#include "gemm/instructions.hpp"
#include "runtime/local_memory.hpp"

namespace gpucompute::detail {

ProgramSource wide_source(Stream& stream, const std::string& file, const TileShape& tile,
                          BuildOptions options, MatrixInstructions instructions) {
  const auto stage_bytes = static_cast<std::uint64_t>(tile.rows + tile.columns) * BLOCK_BYTES;
  const auto stages = std::min<std::uint64_t>(usable_local_memory(stream) / stage_bytes, 4);
  if (stages < 2 || stream.device().limits().group_size < WIDE_GROUP) {
    fail<Unsupported>(
        "gemm: this back end needs {} bytes of local memory and {} items in a work-group, which {} "
        "lacks",
        2 * stage_bytes, int{WIDE_GROUP}, stream.device().info().name);
  }
  if (instructions == MatrixInstructions::wgmma &&
      !stream.device().capabilities().writes_tensor_maps) {
    constexpr std::string_view why =
        "gemm: large products in f16, f64 and c128 are faster with driver 570 or later";
    warn_once("gemm tensor maps", std::string(why));
    fail<Unsupported>("{}", why);
  }
  options.constants.emplace("STAGES", static_cast<int>(stages));
  return pipelined_source(file, std::move(options), instructions);
}

ResidentGroups wide_groups(Stream& stream, const NativeJob& job, std::int64_t slices,
                           MatrixInstructions instructions) {
  // Where half of a Gram matrix's tiles take no time, the device has to share them out.
  const bool has_idle_tiles = job.is_gram != 0 && job.a.tiles > MOST_COUNTED_ROWS;
  const std::int64_t for_each_unit = has_idle_tiles ? 8 : 1;
  const auto groups =
      std::min(slices * tiles_in_slice(job), for_each_unit * stream.device().info().compute_units);
  if (instructions != MatrixInstructions::wgmma) return {linear_range(groups, WIDE_GROUP), {}};
  return {linear_range(groups, std::int64_t{WIDE_GROUP} + FEEDERS),
          stream.empty({groups, 2, int{TENSOR_MAP_BYTES}}, DType::u8, "gemm")};
}

bool suits_wide_tiles(const Device& device, const ProductSize& size) {
  return device.capabilities().matrix_instructions != MatrixInstructions::emulated &&
         std::max({size.m, size.n, size.k}) <= longest_wide_side;
}

Microseconds time_of_wide_tiles(const Device& device, std::int64_t tiles, std::int64_t line_bytes) {
  constexpr std::int64_t start_and_end = 400;  // As bytes of a line.
  const auto rounds = divide_up(tiles, device.info().compute_units);
  return Microseconds(4 + static_cast<double>(rounds * (line_bytes + start_and_end)) / 180);
}

}  // namespace gpucompute::detail
