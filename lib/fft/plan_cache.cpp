#include "fft/plan_cache.hpp"

#include "core/text.hpp"
#include "fft/check.hpp"
#include "fft/settings.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view wrong_answer = "it gives a wrong answer for a known signal";
constexpr std::int64_t largest_rader_prime = 16384;

/// Throws OutOfMemory if there is no room to find out.
bool is_right(Stream& stream, const Step& step, VkfftPlan& plan) {
  const Manifest subject{{"step", digest(bytes_of(step))},
                         {"code", plan.facts().code_digest},
                         {"signal", digest(embedded_kernel("fft/check.cl"))}};
  const auto check = [&] { return gives_known_answer(stream, step, plan) ? "right" : "wrong"; };
  return stream.device().programs().verdict("known answer of " + to_string(step), subject, check) ==
         "right";
}

/// VkFFT would take minutes to fill the tables of a plan that can never run.
void check_size(const DeviceInfo& device, const Step& step) {
  const auto data = step.elements(step.input()) * item_bytes(step.input().dtype);
  // Bluestein's algorithm convolves with a table of twice the length.
  const auto table = step.has_prime_factor_over(largest_rader_prime)
                         ? step.length * (step.is_double ? 32 : 16)
                         : 0;
  const auto needed = static_cast<std::uint64_t>(std::max(data, table));
  if (needed > device.max_allocation_bytes) {
    fail<OutOfMemory>("fft: {} needs a buffer of {}, and one on {} may take {}", to_string(step),
                      format_bytes(needed), device.name, format_bytes(device.max_allocation_bytes));
  }
}

std::shared_ptr<VkfftPlan> first_right_plan(Stream& stream, const Step& step,
                                            const std::vector<Settings>& candidates) {
  std::string first_failure;
  bool has_seen_wrong_answer = false;
  for (const auto& settings : candidates) {
    try {
      return checked_plan(stream, step, settings);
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

Settings default_fft_settings(Stream& stream, const Step& step) {
  if (auto tuned = TuningStore(stream.device().programs()).find("fft " + to_string(step))) {
    try {
      check_fft_settings(stream, *tuned, "fft");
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
  try {
    if (!is_right(stream, step, *plan)) throw DeviceError(std::string(wrong_answer));
  } catch (const OutOfMemory&) {
    // There is no room for a second copy of the data, so a plan for fewer lines must pass instead.
    // The verdict is that plan's alone: this one is checked when a later process has the room.
    Step smaller = step;
    smaller.outer = std::min<std::int64_t>(step.outer, 2);
    smaller.inner = std::min<std::int64_t>(step.inner, 64);
    if (smaller.outer == step.outer && smaller.inner == step.inner) throw;
    checked_plan(stream, smaller, settings);
  }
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

  check_size(stream.device().info(), step);
  const auto defaults = default_fft_settings(stream, step);
  std::vector candidates{overrides};
  candidates[0].insert(defaults.begin(), defaults.end());
  if (on_wrong == OnWrongPlan::fall_back) {
    if (!overrides.empty()) candidates.push_back(defaults);
    std::ranges::move(fft_fallbacks(step), std::back_inserter(candidates));
  }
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
