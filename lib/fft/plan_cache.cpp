#include "fft/plan_cache.hpp"

#include "fft/check.hpp"
#include "fft/settings.hpp"

namespace gpucompute::detail {
namespace {

bool is_right(Stream& stream, const Step& step, VkfftPlan& plan) {
  try {
    return gives_known_answer(stream, step, plan);
  } catch (const OutOfMemory&) {
    // There is no room for a second copy of the data, so a plan for fewer lines stands in.
    Step smaller = step;
    smaller.outer = std::min<std::int64_t>(step.outer, 2);
    smaller.inner = std::min<std::int64_t>(step.inner, 64);
    if (smaller.outer == step.outer && smaller.inner == step.inner) throw;
    VkfftPlan twin(stream, smaller, plan.facts().settings);
    return gives_known_answer(stream, smaller, twin);
  }
}

std::shared_ptr<VkfftPlan> first_right_plan(Stream& stream, const Step& step,
                                            const std::vector<Settings>& candidates) {
  std::string first_failure;
  const auto note = [&](const Error& error) {
    if (first_failure.empty()) first_failure = error.what();
  };
  for (const auto& settings : candidates) {
    try {
      return checked_plan(stream, step, settings);
    } catch (const CacheMiss&) {
      throw;
    } catch (const OutOfMemory&) {
      throw;
    } catch (const Error& error) {
      note(error);
    }
  }
  const auto& device = stream.device();
  fail<DeviceError>("fft: no plan works for length {} ({}) on {} with {} {}: {}. Remedy: {}",
                    step.length, to_string(step), device.info().name, device.info().platform,
                    device.info().driver_version, first_failure,
                    device.driver().remedy_for_wrong_results());
}

}  // namespace

Settings default_fft_settings(Stream& stream, const Step& step) {
  if (auto tuned = TuningStore(stream.device().programs()).find("fft " + to_string(step))) {
    try {
      check_fft_settings(stream, *tuned);
      return std::move(*tuned);
    } catch (const InvalidArgument& error) {
      warn_once(error.what(), fmt::format("ignoring a stored tuning result: {}", error.what()));
    }
  }
  return fft_rules(stream, step);
}

std::shared_ptr<VkfftPlan> checked_plan(Stream& stream, const Step& step,
                                        const Settings& settings) {
  auto plan = std::make_shared<VkfftPlan>(stream, step, settings);
  const Manifest subject{{"step", digest(bytes_of(step))}, {"code", plan->facts().code_digest}};
  const auto verdict = stream.device().programs().verdict(
      "known answer of " + to_string(step), subject,
      [&] { return is_right(stream, step, *plan) ? "right" : "wrong"; });
  if (verdict != "right") throw DeviceError("it gives a wrong answer for a known signal");
  return plan;
}

std::shared_ptr<VkfftPlan> PlanCache::get(Stream& stream, const Step& step,
                                          const Settings& overrides, OnWrongPlan on_wrong) {
  const std::string long_key = overrides.empty()
                                   ? ""
                                   : fmt::format("{}{} {}", bytes_of(step), to_string(overrides),
                                                 static_cast<int>(on_wrong));
  const std::string_view key = overrides.empty() ? bytes_of(step) : long_key;
  if (auto plan = plans_.find(key)) return plan;

  std::vector candidates{overrides};
  candidates[0].merge(default_fft_settings(stream, step));
  if (on_wrong == OnWrongPlan::fall_back)
    std::ranges::move(fft_fallbacks(step), std::back_inserter(candidates));
  const auto make = [&] {
    return on_wrong == OnWrongPlan::ignore
               ? std::make_shared<VkfftPlan>(stream, step, candidates[0])
               : first_right_plan(stream, step, candidates);
  };
  std::shared_ptr<VkfftPlan> plan;
  try {
    plan = make();
  } catch (const OutOfMemory&) {
    // VkFFT's tables do not come from the pool, so nothing has made room for them yet.
    reclaim();
    stream.device().pool().trim();
    plan = make();
  }
  plans_.insert(key, plan, plan->facts().table_bytes);
  return plan;
}

}  // namespace gpucompute::detail
