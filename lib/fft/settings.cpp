#include "fft/settings.hpp"

#include <bit>

#include "runtime/local_memory.hpp"

namespace gpucompute::detail {
namespace {

/// 0 always means VkFFT's own choice.
struct Limits {
  std::string_view name;
  std::int64_t least, most;
  bool is_power_of_two = false;
};

constexpr std::array<Limits, 25> parameters{{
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
    {"maxThreadsNum", 16, 8192},
    {"numSharedBanks", 4, 128},
    {"performBandwidthBoost", -1, 8},
    {"registerBoost", 1, 4, true},
    {"registerBoost4Step", 1, 4, true},
    {"registerBoostNonPow2", 1, 1},
    {"sharedMemorySize", 1024, 1 << 30},
    {"swapTo2Stage4Step", 64, std::int64_t{1} << 40},
    {"swapTo3Stage4Step", 65536, std::int64_t{1} << 40},
    {"useLUT", -1, 1},
    {"useLUT_4step", -1, 1},
    {"warpSize", 1, 256, true},
}};

}  // namespace

void check_fft_settings(Stream& stream, const Settings& settings) {
  for (const auto& [name, value] : settings) {
    const auto* limits = std::ranges::find(parameters, name, &Limits::name);
    if (limits == parameters.end()) {
      std::vector<std::string_view> names;
      for (const auto& parameter : parameters) {
        if (parameter.most != 0) names.push_back(parameter.name);
      }
      fail("fft: '{}' is not a tuning parameter; the parameters are {}", name, fmt::join(names, ", "));
    }
    if (value == 0) continue;
    if (limits->most == 0) fail("fft: {} would change the order of the result, so it must be 0", name);
    auto most = limits->most;
    if (name == "sharedMemorySize") most = static_cast<std::int64_t>(usable_local_memory(stream));
    if (name == "maxThreadsNum") most = static_cast<std::int64_t>(stream.device().limits().group_size);
    if (value < limits->least || value > most || (limits->is_power_of_two && !std::has_single_bit(static_cast<std::uint64_t>(value)))) {
      fail("fft: {} is {}, and must be {}from {} to {}, or 0 for automatic", name, value,
           limits->is_power_of_two ? "a power of two " : "", limits->least, most);
    }
  }
}

bool is_ignored_by_vkfft(std::string_view name) { return name == "warpSize" || name == "registerBoost4Step"; }

Settings fft_rules(Stream& stream, const Step& step) {
  Settings settings;
  if (stream.device().driver().nvidia_architecture() == 0) return settings;
  (void)step;
  return settings;
}

std::vector<Settings> fft_fallbacks(const Step& step) {
  std::vector<Settings> fallbacks{{{"useLUT", 1}}};
  if (step.kind != StepKind::c2c) fallbacks.push_back({{"useLUT", 1}, {"forceCallbackVersionRealTransforms", 1}});
  // Bluestein's algorithm in place of Rader's, and then small work-groups.
  fallbacks.push_back({{"useLUT", 1}, {"fixMaxRaderPrimeFFT", 17}, {"fixMaxRaderPrimeMult", 17}});
  fallbacks.push_back({{"useLUT", 1}, {"registerBoost", 1}, {"sharedMemorySize", 16384}, {"maxThreadsNum", 128}});
  return fallbacks;
}

std::vector<Settings> fft_moves(Stream& stream, const Step& step) {
  std::vector<Settings> moves;
  const auto vary = [&](const char* name, std::initializer_list<std::int64_t> values) {
    for (const auto value : values) moves.push_back({{name, value}});
  };
  const auto local = static_cast<std::int64_t>(usable_local_memory(stream));
  vary("coalescedMemory", {64, 128, 32});
  for (const std::int64_t bytes : {local, local / 2, local / 4, local / 8}) {
    if (bytes >= 16384) vary("sharedMemorySize", {bytes});
  }
  vary("aimThreads", {256, 64, 128});
  vary("useLUT", {1, step.is_double ? 1 : -1});
  vary("groupedBatch", {1, 2, 4, 8, 16, 32, 0});
  vary("fixMinRaderPrimeFFT", {29, 17});
  vary("registerBoost", {1, 2, 4});
  vary("performBandwidthBoost", {2, 0});
  if (step.kind != StepKind::c2c) vary("forceCallbackVersionRealTransforms", {1, 0});
  return moves;
}

}  // namespace gpucompute::detail
