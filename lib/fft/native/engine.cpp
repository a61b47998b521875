// The native engine's parameters: which exist, and what they should be.
#include "fft/native/engine.hpp"

#include <bit>

#include "core/text.hpp"
#include "fft/native/chain_step.hpp"
#include "fft/native/convolution_step.hpp"
#include "fft/native/fused_chain.hpp"
#include "fft/native/fused_step.hpp"
#include "fft/native/pass_step.hpp"
#include "fft/native/plane_step.hpp"
#include "runtime/local_memory.hpp"

namespace gpucompute::detail {
namespace {

using native::Machine;

struct Tunable {
  std::string_view name;
  std::int64_t Machine::*field;
  std::int64_t least, most;
};

constexpr std::array<Tunable, 6> tunables{{
    {"chains", &Machine::chains, 0, 1},
    {"columns", &Machine::columns, 2, 16},
    {"groupSize", &Machine::group_size, 16, 1024},
    {"largestPrime", &Machine::largest_prime, 7, 127},
    {"largestRadix", &Machine::largest_radix, 4, 32},
    {"longestLine", &Machine::longest_line, 4, 1 << 16},
}};

Machine default_machine(Stream& stream, bool is_double) {
  const Device& device = stream.device();
  const std::int64_t value_bytes = is_double ? 16 : 8;
  const auto local_values =
      static_cast<std::int64_t>(usable_local_memory(stream) -
                                device.capabilities().local_bytes_of_any_kernel) /
      value_bytes;
  if (!device.is_cpu()) {
    constexpr std::int64_t chain_job_bytes = 32;  // Room for `drawn` in the frames of a chain.
    const Capabilities& capabilities = device.capabilities();
    return {.vector_width = 1,
            .columns = 32 / value_bytes,
            .local_values = local_values - chain_job_bytes / value_bytes,
            .group_size = 1024,
            .longest_line = local_values,
            .largest_radix = is_double ? 25 : 32,
            .largest_prime = is_double ? 43 : 61,
            .value_bytes = value_bytes,
            .cache_bytes = capabilities.shared_cache_bytes,
            .chains = capabilities.groups_may_wait ? 1 : 0,
            .has_ptx = capabilities.has_ptx};
  }
  const auto width =
      std::clamp<std::int64_t>(device.limits().vector_bytes, 32, 64) * 2 / value_bytes;
  return {.vector_width = width,
          .columns = width,
          .local_values = local_values,
          .group_size = 1,
          .longest_line = 4096,
          .largest_radix = 16,
          .largest_prime = 61,
          .value_bytes = value_bytes};
}

Machine machine_for(Stream& stream, const Step& step, const Settings& settings) {
  auto machine = default_machine(stream, step.is_double);
  for (const auto& tunable : tunables) {
    if (const auto given = settings.find(std::string(tunable.name)); given != settings.end())
      machine.*tunable.field = given->second;
  }
  machine.columns =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(machine.columns)));
  if (machine.has_vectors()) machine.vector_width = machine.columns;
  if (!stream.device().capabilities().groups_may_wait) machine.chains = 0;
  machine.group_size =
      stream.device().group_size_up_to(static_cast<std::size_t>(machine.group_size));
  return machine;
}

/// As measured on an H100. GPUs that are not of its kind keep VkFFT until tuning has compared the
/// two there.
bool is_faster_on_gpu(const Capabilities& gpu, const Step& step) {
  if (!gpu.has_ptx || gpu.shared_cache_bytes == 0) return false;
  const std::int64_t value_bytes = step.is_double ? 16 : 8;
  const auto local_values = static_cast<std::int64_t>(gpu.unreported_local_memory) / value_bytes;
  // Two passes over little data wait for their launches, and VkFFT's take a buffer less.
  const bool is_long_row =
      step.kind == StepKind::c2c && step.inner == 1 && step.length > local_values;
  return !is_long_row || step.outer * step.length * value_bytes > gpu.shared_cache_bytes / 8;
}

class NativeEngine : public FftEngine {
 public:
  FftBackend backend() const override { return FftBackend::native; }
  bool supports(const Step& step) const override { return !step.is_trigonometric(); }
  bool is_preferred(const Device& device, const Step& step) const override {
    return device.is_cpu() || is_faster_on_gpu(device.capabilities(), step);
  }

  std::shared_ptr<CompiledStep> compile(Stream& stream, const Step& step,
                                        const Settings& settings) const override {
    const auto machine = machine_for(stream, step, settings);
    const auto split = split_length(step, machine);
    if (!split) return compile_convolution(stream, step, machine);
    const auto layout = lay_out_passes(step, *split, machine);
    auto apart = compile_passes(stream.device(), step, layout, machine);
    if (layout.passes.size() != 2) return apart;
    const auto chain = plan_chain({layout.passes[0], layout.passes[1]}, step.outer, machine);
    auto chained =
        chain ? compile_chain(stream.device(), step, 1, *chain, step.outer, machine) : nullptr;
    return chained ? chained : apart;
  }

  std::shared_ptr<CompiledStep> join(Stream& stream, const Step& first,
                                     const Step& second) const override {
    if (stream.device().is_cpu()) return nullptr;
    return compile_plane(stream.device(), first, second, machine_for(stream, first, {}));
  }

  std::shared_ptr<FusedStep> fuse(Stream& stream, const Fusion& fusion,
                                  const Settings& settings) const override {
    const auto machine = machine_for(stream, fusion.step, settings);
    if (fusion.chained != Fusion::Chained::no) {
      const auto chain = plan_fused_chain(fusion, machine);
      return chain ? make_fused_chain(stream.device(), fusion, *chain, machine) : nullptr;
    }
    const auto layout = lay_out_fused_passes(fusion, machine);
    return layout ? make_fused_step(stream.device(), fusion, *layout, machine) : nullptr;
  }

  void check_settings(Stream&, const Settings& settings, std::string_view operation,
                      OnWrongAnswer) const override {
    for (const auto& [name, value] : settings) {
      const auto* tunable = std::ranges::find(tunables, name, &Tunable::name);
      if (tunable == tunables.end())
        fail("{}: '{}' is not a parameter of the native engine", operation, name);
      if (value < tunable->least || value > tunable->most)
        fail("{}: {} is {}, and must be from {} to {}", operation, name, value, tunable->least,
             tunable->most);
    }
  }

  Settings settings_for_axis(Settings settings, int) const override { return settings; }
  Settings default_settings(Stream&, const Step&) const override { return {}; }

  // The second is for a driver that has too few registers for the work-group.
  std::vector<Settings> fallbacks(const Step&) const override {
    return {{{"chains", 0}},
            {{"chains", 0}, {"groupSize", 64}, {"largestRadix", 8}, {"largestPrime", 7}}};
  }

  std::vector<Settings> tuning_moves(Stream& stream, const Step& step) const override {
    const auto machine = default_machine(stream, step.is_double);
    std::vector<Settings> moves;
    const auto vary = [&](const char* name, std::initializer_list<std::int64_t> values) {
      for (const auto value : values) moves.push_back({{name, value}});
    };
    vary("largestRadix", {8, 16, 12, 32, 25});
    if (machine.has_vectors()) {
      vary("columns", {machine.columns / 2, std::min(machine.columns * 2, 16L), machine.columns});
    } else {
      if (machine.chains != 0) vary("chains", {0, 1});
      vary("groupSize", {256, 512, 128, 1024});
      vary("columns", {8, 16, machine.columns});
    }
    vary("longestLine", {1024, 4096, 16384});
    if (step.has_large_prime_factor()) vary("largestPrime", {13, 31, 127});
    return moves;
  }
};

}  // namespace

std::shared_ptr<const FftEngine> make_native_fft_engine() {
  return std::make_shared<NativeEngine>();
}

}  // namespace gpucompute::detail
