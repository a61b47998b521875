#include "fft/tune.hpp"

#include "fft/choice.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {

SearchResult tune_fft_step(Stream& stream, const FftEngine& engine, const Step& step, Seconds limit,
                           const TrialObserver& observe) {
  const auto input = stream.empty({step.elements(step.input())}, step.input().dtype);
  const auto output = step.is_in_place
                          ? input.view(step.output().dtype)
                          : stream.empty({step.elements(step.output())}, step.output().dtype);
  std::map<std::string, Seconds> times_by_code;  // Many settings lead to the same kernels.
  const auto measure = [&](const Settings& settings) -> std::optional<Seconds> {
    std::optional<Seconds> time;
    try {
      const auto compiled = compile_and_check(stream, engine, step, settings);
      const auto [known, is_new] = times_by_code.try_emplace(compiled->info().code_digest);
      if (!is_new) return known->second;
      assign(stream, input, random_uniform(input.shape(), input.dtype(), 1));
      time = known->second = median(time_repetitions(
          {[&] { compiled->encode(stream, input, output, 1); }, [&] { stream.finish(); }}, 7));
    } catch (const OutOfMemory&) {
      time = std::nullopt;  // Other settings may need less scratch.
    } catch (const Error& error) {
      if (!is_fault_of_the_kernel(error)) throw;
    }
    observe(settings, time);
    return time;
  };
  const auto best = search(choose_fft_settings(stream, engine, step),
                           engine.tuning_moves(stream, step), limit, measure);
  if (!best) fail<DeviceError>("tune: no settings gave the right answer for {}", to_string(step));
  keep_fft_settings(stream.device(), engine, step, best->settings);
  return *best;
}

}  // namespace gpucompute::detail
