// Which engine is the fastest for a product, on this device.
#pragma once

#include "gemm/engine.hpp"
#include "tuning/tuning_store.hpp"

namespace gpucompute::detail {

/// Products fall into five families. The first time that a dtype and a family meet, each engine is
/// timed on that family's probe, and the times are kept with the tuning results. An engine's
/// estimate for a product is then corrected by how far it was off for the probe.
class GemmRates {
 public:
  /// The engines that are expected to beat the last one, fastest first.
  std::vector<GemmEngine*> faster_than_last(Device& device, const GemmEngines& engines,
                                            const ProductSize& size);

 private:
  /// By an engine's place in the list: its time over its estimate. Nothing if it failed.
  using Paces = std::vector<std::optional<double>>;

  std::shared_ptr<const Paces> paces_for(Device& device, const GemmEngines& engines,
                                         const ProductSize& probe);

  std::mutex measuring_;
  LruCache<std::shared_ptr<const Paces>> paces_{64};
};

ProductSize probe_for(const DeviceInfo& device, const ProductSize& size);

/// The payload is the nanoseconds of each back end that ran. With none, it is to be measured again.
std::string rates_tuning_case(const ProductSize& probe);

/// Has the next products of this dtype measure again. Throws IoError.
void forget_rates(Device& device, DType dtype);

/// Uniform values, as A * B^H of contiguous operands.
Product random_product(Stream& stream, const ProductSize& size);

}  // namespace gpucompute::detail
