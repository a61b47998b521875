#pragma once

#include "core/repeat_cache.hpp"
#include "gemm/clblast/library.hpp"

namespace gpucompute::detail {

/// CLBlast on one device, with one set of settings. It checks each kind of call before the first
/// of that kind runs, and keeps the plans of calls that repeat.
class Clblast {
 public:
  explicit Clblast(Settings settings) : settings_(std::move(settings)) {}
  const Settings& settings() const { return settings_; }

  /// The product must be as `plan_with_clblast` needs it. Throws FailedCheck if the kernels give a
  /// wrong answer.
  void gemm(Encoder& encoder, const Product& product);

 private:
  void require_known_answer(Device& device, const Product& product, const std::string& code_digest);

  Settings settings_;
  RepeatCache<std::shared_ptr<const Plan>> plans_;
  LruCache<bool> checked_{256};
};

}  // namespace gpucompute::detail
