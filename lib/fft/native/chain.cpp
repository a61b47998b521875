#include "fft/native/chain.hpp"

#include <cmath>

namespace gpucompute::detail::native {
namespace {

// All as shares of the cache, of which about half holds distinct data.
constexpr double chunk_share = 0.02;
constexpr double slack_share = 0.19;  // About what the work-groups in flight hold of one pass.
constexpr double scratch_slack_share = 0.12;
constexpr double largest_array_share = 0.33;
constexpr double largest_scratch_array_share = 0.17;
constexpr double fused_array_share = 0.6;  // Of those. Such kernels are long, and gain less.

// What a pass may lose to sharing its kernel, in the terms of GroupFit.
constexpr double most_loss = 22;
constexpr double most_scratch_loss = 12;

}  // namespace

std::optional<Chain> plan_chain(std::array<Pass, 2> passes, std::int64_t arrays,
                                const Machine& machine) {
  if (machine.has_vectors() || machine.chains == 0 || machine.cache_bytes == 0) return std::nullopt;
  auto& [first, second] = passes;
  for (auto& pass : passes) pass.counts[OUTER_AXIS] /= arrays;
  const auto values = first.output.placement.strides[OUTER_AXIS] / 2 * first.counts[OUTER_AXIS];
  const double array =
      static_cast<double>(values * machine.value_bytes) / static_cast<double>(machine.cache_bytes);
  const bool has_scratch = first.output.buffer == Buffer::scratch;
  const double largest = (has_scratch ? largest_scratch_array_share : largest_array_share) *
                         (first.is_fused() || second.is_fused() ? fused_array_share : 1);
  if (array > largest) return std::nullopt;

  const auto fits = fit_shared_group(first.demand(machine), second.demand(machine), machine);
  if (!fits) return std::nullopt;
  double loss = 0;
  for (std::size_t at = 0; at < passes.size(); ++at) {
    Pass& pass = passes.at(at);
    const GroupFit& fit = fits->at(at);
    loss += (fit.cost - fit_group(pass.demand(machine), machine).value_or(fit).cost) / 2;
    pass.line = fit.line;
    pass.group = fit.group;
    // Such a pass waits for arithmetic, and not for memory.
    const bool is_real = pass.input.is_real() || pass.output.is_real();
    if (pass.line.uses_bluestein() || (is_real && pass.group.resident == 1)) return std::nullopt;
  }
  if (loss > (has_scratch ? most_scratch_loss : most_loss)) return std::nullopt;
  second.streams_output = true;

  const double chunk_arrays = std::max(std::floor(chunk_share / array), 1.);
  const double slack = has_scratch
                           ? scratch_slack_share
                           : std::clamp(largest_array_share - array, slack_share / 3, slack_share);
  const double slack_chunks = slack / (chunk_arrays * array);
  return Chain{.passes = std::move(passes),
               .values_between = values,
               .chunk_arrays = std::llround(chunk_arrays),
               .lead = 1 + slack_chunks,
               .slots = std::llround(std::ceil(2 + 2 * slack_chunks))};
}

std::optional<Chain> plan_fused_chain(const Fusion& fusion, const Machine& machine) {
  auto layout = lay_out_fused_passes(fusion, machine);
  if (!layout || fusion.totals == Fusion::Totals::of_arrays) return std::nullopt;
  auto& passes = layout->passes;
  if (fusion.has_neighbour()) {
    const auto other = lay_out_only_pass(fusion.neighbour, machine);
    if (!other) return std::nullopt;
    passes.insert(
        fusion.chained == Fusion::Chained::after_neighbour ? passes.begin() : passes.end(), *other);
  }
  if (passes.size() != 2) return std::nullopt;
  passes[0].output.buffer = passes[1].input.buffer =
      fusion.chains_through_output ? Buffer::output : Buffer::scratch;
  return plan_chain({passes[0], passes[1]}, 1, machine);
}

}  // namespace gpucompute::detail::native
