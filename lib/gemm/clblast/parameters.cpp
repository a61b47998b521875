#include "gemm/clblast/parameters.hpp"

#include <bit>

namespace gpucompute::detail {
namespace {

struct Tiling {
  std::int64_t m, n, k;           // The tile of a work-group.
  std::int64_t items_m, items_n;  // Its work-items.
  std::int64_t vector_m, vector_n;
  std::int64_t unrolled_k;
  bool uses_local_memory;
};

Settings settings_of(const Tiling& tiling) {
  const std::int64_t local = tiling.uses_local_memory ? 1 : 0;
  return {{"GEMMK", 0},
          {"KREG", 1},
          {"KWG", tiling.k},
          {"KWI", tiling.unrolled_k},
          {"MWG", tiling.m},
          {"NWG", tiling.n},
          {"MDIMA", tiling.items_m},
          {"MDIMC", tiling.items_m},
          {"NDIMB", tiling.items_n},
          {"NDIMC", tiling.items_n},
          {"VWM", tiling.vector_m},
          {"VWN", tiling.vector_n},
          {"SA", local},
          {"SB", local},
          {"STRM", local},
          {"STRN", local}};
}

Settings modest_settings(const Device& device) {
  const auto side = modest_group_side(device);
  return settings_of({32, 32, 16, side, side, 1, 1, 2, false});
}

/// Found on an H100. GPUs that are recent enough for matrix instructions have the registers for it.
Settings large_tiles(DType dtype) {
  auto settings = settings_of(dtype == DType::f32 ? Tiling{128, 128, 16, 16, 16, 4, 4, 8, true}
                                                  : Tiling{64, 64, 16, 16, 8, 1, 2, 8, true});
  settings[indirect_threshold] = usual_indirect_threshold;
  return settings;
}

}  // namespace

bool is_sound(const Settings& settings, const Device& device, DType dtype) {
  const auto complete = modest_settings(device);
  const auto is_plausible = [&](const auto& parameter) {
    const auto found = settings.find(parameter.first);
    return found != settings.end() &&
           found->second >= std::min<std::int64_t>(parameter.second, 1) && found->second <= 1024;
  };
  if (settings.size() != complete.size() + 1 || !settings.contains(indirect_threshold) ||
      !std::ranges::all_of(complete, is_plausible))
    return false;
  const auto of = [&](const char* name) { return settings.at(name); };
  // GEMMK 1 is wrong with unequal tiles before CLBlast 1.6.3, and pads batches wrongly.
  if (of("GEMMK") != 0 || of("KREG") != 1) return false;
  const auto items = of("MDIMC") * of("NDIMC");
  const auto fits = [&](const char* tile, const char* computing, const char* loading,
                        const char* vector) {
    return std::has_single_bit(static_cast<std::uint64_t>(of(vector))) && of(vector) <= 16 &&
           of(tile) % (of(computing) * of(vector)) == 0 &&
           of(tile) % (of(loading) * of(vector)) == 0 && items % of(loading) == 0 &&
           of("KWG") % (items / of(loading)) == 0;
  };
  const auto local_bytes =
      (of("SA") * of("MWG") + of("SB") * of("NWG")) * of("KWG") * item_bytes(dtype);
  return of("KWG") % of("KWI") == 0 && fits("MWG", "MDIMC", "MDIMA", "VWM") &&
         fits("NWG", "NDIMC", "NDIMB", "VWN") &&
         std::cmp_less_equal(items, device.limits().group_size) &&
         std::cmp_less_equal(local_bytes, device.info().local_memory_bytes);
}

Settings choose_gemm_settings(Device& device, DType dtype) {
  auto tuned = TuningStore(device.programs()).find(gemm_tuning_case(dtype));
  if (tuned && is_sound(*tuned, device, dtype)) return std::move(*tuned);
  if (device.capabilities().matrix_instructions != MatrixInstructions::emulated)
    return large_tiles(dtype);
  auto settings = clblast_defaults(device, dtype);
  if (is_sound(settings, device, dtype)) return settings;
  auto fallback = modest_settings(device);
  fallback.merge(settings);  // Brings the threshold.
  return fallback;
}

std::vector<Settings> gemm_moves() {
  std::vector<Settings> moves;
  for (const Tiling& tiling : std::initializer_list<Tiling>{{64, 64, 16, 16, 8, 2, 2, 8, true},
                                                            {64, 64, 32, 4, 8, 8, 8, 2, false},
                                                            {128, 128, 16, 16, 16, 4, 4, 8, true},
                                                            {32, 32, 32, 4, 4, 8, 4, 2, false},
                                                            {128, 64, 16, 16, 8, 4, 4, 8, true},
                                                            {64, 64, 16, 16, 16, 2, 2, 2, true},
                                                            {64, 64, 16, 8, 8, 4, 4, 2, true},
                                                            {32, 32, 16, 8, 8, 1, 1, 2, true},
                                                            {128, 64, 16, 16, 16, 2, 2, 4, true}}) {
    moves.push_back(settings_of(tiling));
  }
  const auto vary = [&](std::initializer_list<const char*> names,
                        std::initializer_list<std::int64_t> values) {
    for (const auto value : values) {
      auto& move = moves.emplace_back();
      for (const char* name : names) move[name] = value;
    }
  };
  vary({"KWG"}, {32, 16, 8});
  vary({"KWI"}, {16, 8, 2});
  vary({"VWM"}, {4, 2, 1, 8});
  vary({"VWN"}, {4, 2, 1, 8});
  vary({"MWG"}, {128, 64, 32});
  vary({"NWG"}, {128, 64, 32});
  vary({"MDIMC", "MDIMA"}, {32, 16, 8});
  vary({"NDIMC", "NDIMB"}, {16, 8});
  vary({"STRM"}, {0, 1});
  vary({"STRN"}, {0, 1});
  return moves;
}

std::string gemm_tuning_case(DType dtype) { return fmt::format("gemm {}", dtype); }

}  // namespace gpucompute::detail
