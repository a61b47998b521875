#include "fft/step_cache.hpp"

#include "core/key_builder.hpp"
#include "fft/check.hpp"
#include "fft/choice.hpp"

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

/// An engine would take minutes to fill the tables of a step that can never run.
void check_size(const DeviceInfo& device, const Step& step) {
  const auto data = step.elements(step.input()) * item_bytes(step.input().dtype);
  // Any engine takes Bluestein's algorithm for such a prime, with a table of twice the length.
  const auto table =
      step.has_prime_factor_over(16384) ? step.length * (step.is_double ? 32 : 16) : 0;
  check_buffer_size(device, step, std::max(data, table));
}

struct Candidate {
  const FftEngine* engine;
  Settings settings;
};

/// What was asked for, and then what else might work.
std::vector<Candidate> list_candidates(Stream& stream, const FftEngines& engines, const Step& step,
                                       const Settings& overrides) {
  std::vector<Candidate> candidates;
  for (const auto& engine : engines) {
    const auto defaults = choose_fft_settings(stream, *engine, step);
    if (!overrides.empty()) {
      candidates.push_back({engine.get(), overrides});
      candidates.back().settings.insert(defaults.begin(), defaults.end());
    }
    candidates.push_back({engine.get(), defaults});
    for (auto& settings : engine->fallbacks(step))
      candidates.push_back({engine.get(), std::move(settings)});
  }
  return candidates;
}

std::shared_ptr<CompiledStep> first_right(Stream& stream, const Step& step,
                                          const std::vector<Candidate>& candidates) {
  std::string first_failure;
  bool has_seen_wrong_answer = false;
  for (const auto& [engine, settings] : candidates) {
    try {
      auto compiled = compile_and_check(stream, *engine, step, settings);
      if (engine != candidates[0].engine && !first_failure.empty()) {
        warn_once("fft engine",
                  fmt::format("fft: {} runs on {}, because {} failed: {}", to_string(step),
                              to_string(engine->backend()),
                              to_string(candidates[0].engine->backend()), first_failure));
      }
      return compiled;
    } catch (const BufferTooLarge&) {
      if (engine == candidates.back().engine) throw;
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

std::shared_ptr<CompiledStep> StepCache::get(Stream& stream, const Step& step, const FftCall& call,
                                             const Settings& overrides) {
  KeyBuilder key;
  key.add(bytes_of(step), call.backend);
  if (!overrides.empty()) key.add(to_string(overrides), call.on_wrong);
  if (auto known = steps_.find(key.bytes())) return known;

  check_size(stream.device().info(), step);
  auto candidates = list_candidates(
      stream, choose_fft_engines(stream.device(), engines_, step, call.backend), step, overrides);
  if (call.on_wrong != OnWrongAnswer::fall_back) candidates.resize(1);
  const auto make = [&] {
    return call.on_wrong == OnWrongAnswer::ignore
               ? candidates[0].engine->compile(stream, step, candidates[0].settings)
               : first_right(stream, step, candidates);
  };
  std::shared_ptr<CompiledStep> compiled;
  try {
    compiled = make();
  } catch (const BufferTooLarge&) {
    throw;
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
