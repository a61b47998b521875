#pragma once

#include <gpucompute/fft.hpp>

#include "fft/step.hpp"
#include "runtime/stream.hpp"
#include "tuning/tuning_store.hpp"

namespace gpucompute::detail {

/// VkFFT's kernels and tables for one step. Threads and queues may share one.
class VkfftPlan {
 public:
  /// Throws Unsupported if VkFFT has no plan, and BuildError if its kernels do not compile.
  VkfftPlan(Stream& stream, const Step& step, const Settings& settings);
  ~VkfftPlan();

  /// Only the first element of each tensor matters; the step gives the layout.
  void run(Stream& stream, const Tensor& input, const Tensor& output);

  struct Facts {
    FftAlgorithm algorithm = FftAlgorithm::radix;
    int passes = 0;
    std::uint64_t scratch_bytes = 0, table_bytes = 0;
    std::string code_digest;
    Settings settings;
  };
  const Facts& facts() const { return facts_; }

 private:
  struct Application;
  Step step_;
  std::string label_;
  Facts facts_;
  std::mutex mutex_;
  std::unique_ptr<Application> application_;
};

std::string vkfft_version();

}  // namespace gpucompute::detail
