#include "fft/step_cache.hpp"

#include "core/key_builder.hpp"
#include "fft/check.hpp"
#include "fft/choice.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view wrong_answer = "it gives a wrong answer for a known signal";

/// Runs `check` unless its verdict is stored. Throws OutOfMemory if there is no room to find out.
bool passes(Stream& stream, const std::string& name, std::string_view steps,
            const std::string& code_digest, const std::function<bool()>& check) {
  static const auto& signal_digest = *new std::string(digest(library_source("fft/check.cl").text));
  const Manifest subject{{"step", digest(steps)}, {"code", code_digest}, {"signal", signal_digest}};
  return stream.device().programs().verdict("known answer of " + name, subject,
                                            [&] { return check() ? "right" : "wrong"; }) == "right";
}

/// Throws OutOfMemory, in which case a later call may find room.
std::shared_ptr<CompiledStep> join_and_check(Stream& stream, const FftEngine& engine,
                                             const PlannedStep& first, const PlannedStep& second) {
  const auto name = fmt::format("{} with {}", to_string(first.step), to_string(second.step));
  try {
    auto joined = engine.join(stream, first.step, second.step);
    const auto steps = fmt::format("{}{}", bytes_of(first.step), bytes_of(second.step));
    if (joined && !passes(stream, name, steps, joined->info().code_digest,
                          [&] { return gives_same_answer(stream, first, second, *joined); }))
      throw DeviceError(std::string(wrong_answer));
    return joined;
  } catch (const Error& error) {
    if (!is_fault_of_the_kernel(error)) throw;
    warn_once("fft join", fmt::format("fft: {} takes two launches, because one failed: {}", name,
                                      error.what()));
    return nullptr;
  }
}

std::shared_ptr<FusedStep> fuse_and_check(Stream& stream, const FftEngine& engine,
                                          const Fusion& fusion, const Settings& settings);

/// A chain is compared with its passes apart, on a batch that fills its scratch more than once.
bool is_right(Stream& stream, const FftEngine& engine, const Fusion& fusion,
              const Settings& settings, FusedStep& fused) {
  if (fusion.chained == Fusion::Chained::no) return gives_known_answer(stream, fusion, fused);
  Fusion batch = fusion, alone = fusion;
  batch.set_arrays(
      divide_up(stream.device().capabilities().shared_cache_bytes, fusion.complex_bytes()));
  alone.chained = Fusion::Chained::no;
  alone.neighbour = {};
  alone.chains_through_output = false;
  alone.set_arrays(1);
  const Unchained apart{
      fuse_and_check(stream, engine, alone, settings),
      fusion.has_neighbour() ? compile_and_check(stream, engine, batch.neighbour, {}) : nullptr};
  if (!apart.fused) fail<Unsupported>("its passes could not be checked apart");
  return gives_same_answer(stream, batch, fused, apart);
}

std::shared_ptr<FusedStep> fuse_and_check(Stream& stream, const FftEngine& engine,
                                          const Fusion& fusion, const Settings& settings) {
  const auto name = fmt::format("fused {}", to_string(fusion.step));
  try {
    auto fused = engine.fuse(stream, fusion, settings);
    if (fused && !passes(stream, name, bytes_of(fusion), fused->code_digest(),
                         [&] { return is_right(stream, engine, fusion, settings, *fused); }))
      throw DeviceError(std::string(wrong_answer));
    return fused;
  } catch (const OutOfMemory&) {  // A plain step's check can do with less.
    return nullptr;
  } catch (const Error& error) {
    if (!is_fault_of_the_kernel(error)) throw;
    warn_once("fft fusion",
              fmt::format("fft: {} take launches of their own, because {} failed: {}",
                          fusion.chained == Fusion::Chained::no ? "formulas" : "passes", name,
                          error.what()));
    return nullptr;
  }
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
    if (!passes(stream, to_string(step), bytes_of(step), compiled->info().code_digest,
                [&] { return gives_known_answer(stream, step, *compiled); }))
      throw DeviceError(std::string(wrong_answer));
  } catch (const OutOfMemory&) {
    // There is no room for a second copy of the data, so a step of fewer lines must pass instead.
    // The verdict is that step's alone: this one is checked when a later process has the room.
    if (compiled->info().is_for_large_batches) fail<Unsupported>("there is no room to check it");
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

std::shared_ptr<CompiledStep> StepCache::join(Stream& stream, const PlannedStep& first,
                                              const PlannedStep& second, FftBackend wanted) {
  const auto* engine = choose_joining_engine(stream.device(), engines_, first, second, wanted);
  if (engine == nullptr) return nullptr;
  KeyBuilder key;
  key.add(bytes_of(first.step), bytes_of(second.step), engine->backend());
  if (const auto known = joins_.find(key.bytes())) return *known;
  try {
    auto joined = join_and_check(stream, *engine, first, second);
    if (joins_.insert(key.bytes(), joined)) on_eviction_();
    return joined;
  } catch (const OutOfMemory&) {
    return nullptr;  // The steps need no further check to run apart.
  }
}

std::shared_ptr<FusedStep> StepCache::fuse(Stream& stream, Fusion fusion) {
  const Step tuned_as = fusion.step;
  fusion.set_arrays(1);
  if (const auto known = fusions_.find(bytes_of(fusion))) return *known;
  check_size(stream.device().info(), fusion.step);
  const FftEngine& engine = *engines_.front();
  auto fused =
      engine.supports(fusion.step)
          ? fuse_and_check(stream, engine, fusion, choose_fft_settings(stream, engine, tuned_as))
          : nullptr;
  if (fusions_.insert(bytes_of(fusion), fused, fused ? fused->table_bytes() : 0)) on_eviction_();
  return fused;
}

void StepCache::clear() {
  fusions_.clear();
  steps_.clear();
  joins_.clear();
  on_eviction_();
}

}  // namespace gpucompute::detail
