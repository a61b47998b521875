#include "gemm/rates.hpp"

#include "ops/map.hpp"
#include "tuning/search.hpp"

namespace gpucompute::detail {
namespace {

using Nanoseconds = std::chrono::duration<double, std::nano>;

enum Family { small, deep, tall, medium, large };

/// Raise it when a back end is new, changes its speed or takes another family: one with no stored
/// time counts as broken.
constexpr int rates_version = 2;

/// Under this, a launch takes most of the time, and nothing would repay its compiling.
constexpr Microseconds brief{30};

/// Each keeps the whole device busy for longer than the host needs to launch it, and the first
/// three outgrow its cache.
std::array<ProductSize, 5> probes_of(const DeviceInfo& device, DType dtype) {
  const std::int64_t units = device.compute_units;
  const auto side = 128 * std::max<std::int64_t>(std::llround(1.4 * std::sqrt(units)), 2);
  const auto quarter = side / 4 + 32;
  return {{{dtype, 32 * units, 32, 32, 32},
           {dtype, 1, 64, 64, 1024 * units},
           {dtype, 1, 1024 * units, 64, 64},
           {dtype, 16, quarter, quarter, quarter},
           {dtype, 1, side, side, side}}};
}

Microseconds time_to_widen(const DeviceInfo& device, const ProductSize& size) {
  constexpr double bytes_a_unit_writes = 15e3;  // In a microsecond, on GPUs of any size.
  return Microseconds(static_cast<double>(size.narrow_elements * item_bytes(size.dtype)) /
                      bytes_a_unit_writes / device.compute_units);
}

/// It runs on a queue of its own. The engines take turns, and the best turn counts, because other
/// work can only slow one.
Settings time_engines(Device& device, const GemmEngines& engines, const ProductSize& probe) {
  Stream stream(device.shared_from_this(), false);
  const Product product = random_product(stream, probe);
  std::vector<GemmEngine*> working;
  for (const auto& engine : engines) {
    if (!engine->estimate(device, probe)) continue;
    try {
      engine->multiply_any_values(stream, product);
      working.push_back(engine.get());
    } catch (const Declined& declined) {
      warn_of_slower_engine(declined);
    } catch (const FailedCheck& failed) {
      warn_of_slower_engine(failed);
    }
  }
  Settings times;
  for (std::size_t turn = 0; turn < 3 * working.size(); ++turn) {
    auto* engine = working[turn % working.size()];
    const Workload workload{[&] { engine->multiply_any_values(stream, product); },
                            [&] { stream.finish(); }};
    const std::int64_t time =
        std::llround(Nanoseconds(time_repetitions(workload, 1).front()).count());
    auto& best = times.try_emplace(std::string(to_string(engine->backend())), time).first->second;
    best = std::min(best, time);
  }
  return times;
}

/// Empty if they are not known, and could not be kept or there is no room to measure them.
Settings find_or_measure(Device& device, const GemmEngines& engines, const ProductSize& probe) {
  const TuningStore store(device.programs());
  const auto name = rates_tuning_case(probe);
  // Processes that share a cache neither disturb each other's timing nor choose differently.
  const BuildLock lock = store.lock(name);
  Settings times = store.find(name).value_or(Settings());
  if (!times.empty() || !device.programs().store().is_writable()) return times;
  try {
    times = time_engines(device, engines, probe);
    store.keep(name, times);
  } catch (const Error& error) {
    warn_once("gemm rates", fmt::format("gemm keeps no rates for this device: {}", error.what()));
  }
  return times;
}

}  // namespace

std::vector<GemmEngine*> GemmRates::faster_than_last(Device& device, const GemmEngines& engines,
                                                     const ProductSize& size) {
  const auto last = engines.back()->estimate(device, size);
  if (last && *last < brief) return {};
  // With no estimate, the last is the slowest for certain, and there is nothing to measure.
  const auto paces = last ? paces_for(device, engines, probe_for(device.info(), size)) : nullptr;
  std::multimap<Microseconds, GemmEngine*> by_time;
  for (std::size_t at = 0; at < engines.size(); ++at) {
    const auto pace = paces ? paces->at(at) : 1.0;
    const auto estimate = engines[at]->estimate(device, size);
    const auto widening =
        engines[at]->reads_narrow_operands() ? Microseconds() : time_to_widen(device.info(), size);
    if (pace && estimate) by_time.emplace(*estimate * *pace + widening, engines[at].get());
  }
  std::vector<GemmEngine*> faster;
  for (const auto& [time, engine] : by_time) {
    if (engine == engines.back().get()) break;
    faster.push_back(engine);
  }
  return faster;
}

std::shared_ptr<const GemmRates::Paces> GemmRates::paces_for(Device& device,
                                                             const GemmEngines& engines,
                                                             const ProductSize& probe) {
  const auto name = rates_tuning_case(probe);
  if (auto known = paces_.find(name)) return known;
  const std::scoped_lock lock(measuring_);
  if (auto known = paces_.find(name)) return known;
  const Settings times = find_or_measure(device, engines, probe);
  auto paces = std::make_shared<Paces>();
  for (const auto& engine : engines) {
    auto& pace = paces->emplace_back(times.empty() ? std::optional(1.0) : std::nullopt);
    const auto time = times.find(std::string(to_string(engine->backend())));
    const auto estimate = engine->estimate(device, probe);
    if (time != times.end() && estimate) pace = Nanoseconds(time->second) / *estimate;
  }
  paces_.insert(name, paces);
  return paces;
}

ProductSize probe_for(const DeviceInfo& device, const ProductSize& size) {
  const auto probes = probes_of(device, size.dtype);
  constexpr std::int64_t narrow = 128;
  const auto longer = std::max(size.m, size.n);
  if (longer <= narrow) return probes[size.k > 8 * longer ? deep : small];
  if (std::min({size.m, size.n, size.k}) <= narrow) return probes[tall];
  const double side =
      std::cbrt(static_cast<double>(size.batch * size.m * size.n)) * std::cbrt(size.k);
  return probes[2 * side < static_cast<double>(probes[large].m) ? medium : large];
}

std::string rates_tuning_case(const ProductSize& probe) {
  return fmt::format("gemm rates {} {}x{}x{}x{} version {}", probe.dtype, probe.batch, probe.m,
                     probe.n, probe.k, rates_version);
}

void forget_rates(Device& device, DType dtype) {
  const TuningStore store(device.programs());
  for (const auto& probe : probes_of(device.info(), dtype)) {
    if (store.find(rates_tuning_case(probe))) store.keep(rates_tuning_case(probe), {});
  }
}

Product random_product(Stream& stream, const ProductSize& size) {
  const DType dtype = size.dtype;
  return {eval(stream, random_uniform({size.batch, size.m, size.k}, dtype, 1)),
          transposed(eval(stream, random_uniform({size.batch, size.n, size.k}, dtype, 2))),
          stream.empty({size.batch, size.m, size.n}, dtype),
          false,
          is_complex(dtype),
          1,
          0};
}

}  // namespace gpucompute::detail
