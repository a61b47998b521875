#include "fft/step_cache.hpp"

#include "core/key_builder.hpp"
#include "fft/check.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view wrong_answer = "it gives a wrong answer for a known signal";

/// Throws OutOfMemory if there is no room to find out.
bool is_right(Stream& stream, const Step& step, CompiledStep& compiled) {
  static const auto& signal_digest = *new std::string(digest(library_source("fft/check.cl").text));
  const Manifest subject{{"step", digest(bytes_of(step))},
                         {"code", compiled.info().code_digest},
                         {"signal", signal_digest}};
  const auto check = [&] { return gives_known_answer(stream, step, compiled) ? "right" : "wrong"; };
  return stream.device().programs().verdict("known answer of " + to_string(step), subject, check) ==
         "right";
}

std::shared_ptr<CompiledStep> first_right(Stream& stream, const FftEngine& engine, const Step& step,
                                          const std::vector<Settings>& candidates) {
  std::string first_failure;
  bool has_seen_wrong_answer = false;
  for (const auto& settings : candidates) {
    try {
      return compile_and_check(stream, engine, step, settings);
    } catch (const Error& error) {
      if (!is_fault_of_the_kernel(error)) throw;
      if (first_failure.empty()) first_failure = error.what();
      has_seen_wrong_answer |= error.what() == wrong_answer;
    }
  }
  const auto& device = stream.device();
  fail<DeviceError>("fft: no plan works for length {} ({}) on {} with {} {}: {}{}{}", step.length,
                    to_string(step), device.info().name, device.info().platform,
                    device.info().driver_version, first_failure,
                    has_seen_wrong_answer ? ". Remedy: " : "",
                    has_seen_wrong_answer ? device.driver().remedy_for_wrong_results() : "");
}

}  // namespace

std::string fft_tuning_case(const Step& step) { return "fft " + to_string(step); }

Settings choose_fft_settings(Stream& stream, const FftEngine& engine, const Step& step) {
  if (auto tuned = TuningStore(stream.device().programs()).find(fft_tuning_case(step))) {
    try {
      engine.check_settings(stream, *tuned, "fft", OnWrongAnswer::fall_back);
      return std::move(*tuned);
    } catch (const InvalidArgument& error) {
      warn_once(error.what(), fmt::format("ignoring a stored tuning result: {}", error.what()));
    }
  }
  return engine.default_settings(stream, step);
}

std::shared_ptr<CompiledStep> compile_and_check(Stream& stream, const FftEngine& engine,
                                                const Step& step, const Settings& settings) {
  auto compiled = engine.compile(stream, step, settings);
  try {
    if (!is_right(stream, step, *compiled)) throw DeviceError(std::string(wrong_answer));
  } catch (const OutOfMemory&) {
    // There is no room for a second copy of the data, so a step of fewer lines must pass instead.
    // The verdict is that step's alone: this one is checked when a later process has the room.
    Step smaller = step;
    smaller.outer = std::min<std::int64_t>(step.outer, 2);
    smaller.inner = std::min<std::int64_t>(step.inner, 64);
    if (smaller.outer == step.outer && smaller.inner == step.inner) throw;
    compile_and_check(stream, engine, smaller, settings);
  }
  return compiled;
}

std::shared_ptr<CompiledStep> StepCache::get(Stream& stream, const FftEngine& engine,
                                             const Step& step, const Settings& overrides,
                                             OnWrongAnswer on_wrong) {
  KeyBuilder key;
  key.add(bytes_of(step));
  if (!overrides.empty()) key.add(to_string(overrides), on_wrong);
  if (auto known = steps_.find(key.bytes())) return known;

  engine.check_size(stream.device().info(), step);
  const auto defaults = choose_fft_settings(stream, engine, step);
  std::vector candidates{overrides};
  candidates[0].insert(defaults.begin(), defaults.end());
  if (on_wrong == OnWrongAnswer::fall_back) {
    if (!overrides.empty()) candidates.push_back(defaults);
    std::ranges::move(engine.fallbacks(step), std::back_inserter(candidates));
  }
  const auto make = [&] {
    return on_wrong == OnWrongAnswer::ignore ? engine.compile(stream, step, candidates[0])
                                             : first_right(stream, engine, step, candidates);
  };
  std::shared_ptr<CompiledStep> compiled;
  try {
    compiled = make();
  } catch (const OutOfMemory&) {
    // Tables do not come from the pool, so nothing has made room for them yet.
    clear();
    stream.device().pool().trim();
    compiled = make();
  }
  if (steps_.insert(key.bytes(), compiled, compiled->info().table_bytes)) on_eviction_();
  return compiled;
}

void StepCache::clear() {
  steps_.clear();
  on_eviction_();
}

}  // namespace gpucompute::detail
