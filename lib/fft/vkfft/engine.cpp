// VkFFT's parameters: which exist, and what they should be.
#include "fft/vkfft/engine.hpp"

#include <bit>

#include "fft/vkfft/compiled_step.hpp"
#include "runtime/local_memory.hpp"

namespace gpucompute::detail {
namespace {

/// 0 always means VkFFT's own choice.
struct Tunable {
  std::string_view name;
  std::int64_t least, most;
  bool is_power_of_two = false;
};

constexpr std::array<Tunable, 26> tunables{{
    {"aimThreads", 1, 1024},
    {"coalescedMemory", 16, 512, true},
    {"disableReorderFourStep", 0, 0},
    {"fixMaxRaderPrimeFFT", 17, 16384},
    {"fixMaxRaderPrimeMult", 17, 127},
    {"fixMaxRadixBluestein", 2, 13},
    {"fixMinRaderPrimeFFT", 17, 16384},
    {"fixMinRaderPrimeMult", 17, 17},
    {"forceCallbackVersionRealTransforms", 1, 1},
    {"groupedBatch", 1, 1024},
    {"groupedBatch0", 1, 1024},
    {"groupedBatch1", 1, 1024},
    {"groupedBatch2", 1, 1024},
    {"maxThreadsNum", 256, 8192},
    {"numSharedBanks", 4, 128},
    {"performBandwidthBoost", -1, 8},
    {"registerBoost", 1, 4, true},
    {"registerBoost4Step", 1, 4, true},
    {"registerBoostNonPow2", 1, 1},
    {"residentGroups", 1, 32},  // Ours, not VkFFT's: see resident_groups_flag.
    {"sharedMemorySize", 1024, 1 << 30},
    {"swapTo2Stage4Step", 64, std::int64_t{1} << 40},
    {"swapTo3Stage4Step", 65536, std::int64_t{1} << 40},
    {"useLUT", -1, 1},
    {"useLUT_4step", -1, 1},
    {"warpSize", 1, 256, true},
}};

class VkfftEngine : public FftEngine {
 public:
  FftBackend backend() const override { return FftBackend::vkfft; }
  bool supports(const Step&) const override { return true; }
  bool is_preferred(const Device&, const Step&) const override { return true; }
  std::shared_ptr<CompiledStep> compile(Stream& stream, const Step& step,
                                        const Settings& settings) const override {
    return vkfft::compile_step(stream, step, settings);
  }

  void check_settings(Stream& stream, const Settings& settings, std::string_view operation,
                      OnWrongAnswer on_wrong) const override;
  Settings settings_for_axis(Settings settings, int later_axes) const override;
  Settings default_settings(Stream& stream, const Step& step) const override;
  std::vector<Settings> fallbacks(const Step& step) const override;
  std::vector<Settings> tuning_moves(Stream& stream, const Step& step) const override;
};

void VkfftEngine::check_settings(Stream& stream, const Settings& settings,
                                 std::string_view operation, OnWrongAnswer on_wrong) const {
  for (const auto& [name, value] : settings) {
    const auto* tunable = std::ranges::find(tunables, name, &Tunable::name);
    if (tunable == tunables.end()) {
      std::vector<std::string_view> names;
      for (const auto& parameter : tunables) {
        if (parameter.most != 0) names.push_back(parameter.name);
      }
      fail("{}: '{}' is not a tuning parameter; the parameters are {}", operation, name,
           fmt::join(names, ", "));
    }
    if (value == 0 || (tunable->most == 0 && on_wrong == OnWrongAnswer::ignore)) continue;
    if (tunable->most == 0)
      fail("{}: {} would change the order of the result, so it must be 0", operation, name);
    auto most = tunable->most;
    if (name == "sharedMemorySize") most = static_cast<std::int64_t>(usable_local_memory(stream));
    if (name == "maxThreadsNum")
      most = static_cast<std::int64_t>(stream.device().limits().group_size);
    if (value < tunable->least || value > most ||
        (tunable->is_power_of_two && !std::has_single_bit(static_cast<std::uint64_t>(value)))) {
      fail("{}: {} is {}, and must be {}from {} to {}, or 0 for automatic", operation, name, value,
           tunable->is_power_of_two ? "a power of two " : "", tunable->least, most);
    }
  }
}

Settings VkfftEngine::settings_for_axis(Settings settings, int later_axes) const {
  if (settings.empty()) return settings;
  // VkFFT has a groupedBatch for each axis, counted from the last.
  const auto own = settings.find(fmt::format("groupedBatch{}", later_axes));
  if (own != settings.end()) settings["groupedBatch"] = own->second;
  return settings;
}

Settings VkfftEngine::default_settings(Stream& stream, const Step& step) const {
  Settings settings;
  const auto sector = stream.device().capabilities().sector_bytes;
  const auto line = stream.device().capabilities().cache_line_bytes;
  if (sector == 0) return settings;  // Too little is known of the memory to improve on VkFFT.
  const auto local = [&] { return static_cast<std::int64_t>(usable_local_memory(stream)); };
  const auto element_bytes = step.is_double ? 16 : 8;
  // With so few rows, sharing work-groups would leave compute units idle.
  if (step.inner == 1 && step.length <= 1024 &&
      step.outer <= 2 * stream.device().info().compute_units)
    settings["groupedBatch"] = 1;
  if (step.has_large_prime_factor()) return settings;  // Arithmetic limits these, not memory.
  if (step.inner == 1) {
    // In f64, one pass is worth the real local memory while two work-groups still fit.
    const auto bytes = step.length * element_bytes;
    const auto reported = static_cast<std::int64_t>(stream.device().info().local_memory_bytes);
    if (step.is_double && bytes >= reported && 2 * bytes <= local())
      settings["sharedMemorySize"] = local();
  } else {
    // Take as much of a cache line from each row as keeps the axis to one pass. Rows that start
    // anywhere in a line gain nothing from that.
    std::int64_t width = step.inner * item_bytes(step.input().dtype) % sector == 0 ? line : sector;
    while (width > sector && step.length * width > local()) width /= 2;
    if (step.length * width > local()) return settings;
    settings = {{"coalescedMemory", width}, {"sharedMemorySize", local()}};
    if (width > sector) settings["maxThreadsNum"] = 512;  // More items would spill registers.
  }
  return settings;
}

std::vector<Settings> VkfftEngine::fallbacks(const Step& step) const {
  std::vector<Settings> fallbacks{{{"useLUT", 1}}};
  if (step.kind != StepKind::c2c)
    fallbacks.push_back({{"useLUT", 1}, {"forceCallbackVersionRealTransforms", 1}});
  // Bluestein's algorithm in place of Rader's, and then small work-groups.
  fallbacks.push_back({{"useLUT", 1}, {"fixMaxRaderPrimeFFT", 17}, {"fixMaxRaderPrimeMult", 17}});
  for (const std::int64_t bytes : {16384, 8192, 4096, 2048}) {
    fallbacks.push_back({{"useLUT", 1},
                         {"registerBoost", 1},
                         {"sharedMemorySize", bytes},
                         {"coalescedMemory", bytes > 8192 ? 0 : 16}});
  }
  return fallbacks;
}

std::vector<Settings> VkfftEngine::tuning_moves(Stream& stream, const Step& step) const {
  std::vector<Settings> moves;
  const auto vary = [&](const char* name, std::initializer_list<std::int64_t> values) {
    for (const auto value : values) moves.push_back({{name, value}});
  };
  auto local = static_cast<std::int64_t>(usable_local_memory(stream));
  if (stream.device().is_cpu()) local = std::min<std::int64_t>(local, vkfft::cpu_local_memory);
  vary("coalescedMemory", {64, 128, 32});
  for (const std::int64_t bytes : {local, local / 2, local / 4, local / 8}) {
    if (bytes >= 16384) vary("sharedMemorySize", {bytes});
  }
  if (stream.device().capabilities().limits_registers) vary("residentGroups", {2, 3, 6, 0});
  if (step.inner > 1 && stream.device().limits().group_size >= 1024)
    vary("maxThreadsNum", {512, 1024});
  vary("aimThreads", {256, 64, 128, 512});
  vary("useLUT", {1, step.is_double ? 1 : -1});
  vary("groupedBatch", {4, 8, 6, 2, 16, 0});
  if (step.has_large_prime_factor()) vary("fixMinRaderPrimeFFT", {29, 17});
  vary("registerBoost", {1, 2, 4});
  vary("performBandwidthBoost", {2, 0});
  if (step.kind != StepKind::c2c) vary("forceCallbackVersionRealTransforms", {1, 0});
  return moves;
}

}  // namespace

std::shared_ptr<const FftEngine> make_vkfft_engine() { return std::make_shared<VkfftEngine>(); }

bool is_ignored_by_vkfft(std::string_view name) {
  return name == "warpSize" || name == "registerBoost4Step";
}

}  // namespace gpucompute::detail
