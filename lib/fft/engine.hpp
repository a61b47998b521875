// What the planner needs of whatever computes the steps of a transform.
#pragma once

#include "fft/fusion.hpp"
#include "runtime/stream.hpp"
#include "tuning/tuning_store.hpp"

namespace gpucompute::detail {

struct StepInfo {
  FftBackend backend;
  FftAlgorithm algorithm = FftAlgorithm::radix;
  int passes = 0;
  StepTraits traits = {};
  std::uint64_t table_bytes = 0;
  std::string code_digest = {};  // Equal for equal kernels.
  /// A few lines would take a different way, so they can prove nothing of this one.
  bool is_for_large_batches = false;
};

/// An engine's kernels and tables for one step. Threads and queues may share one.
class CompiledStep {
 public:
  virtual ~CompiledStep() = default;
  virtual const StepInfo& info() const = 0;
  /// Only the first element of each tensor matters; the step gives the layout. The commands use
  /// the tables, so this must outlive a plan that holds them. `factor` is 1 unless the traits allow
  /// another.
  virtual void encode(Encoder& encoder, const Tensor& input, const Tensor& output,
                      double factor) = 0;
};

struct PlannedStep {
  int axis;
  Step step;
  std::shared_ptr<CompiledStep> compiled;
  /// What runs in its place and in that of a neighbour, or null.
  std::shared_ptr<CompiledStep> joined = {};
};

/// A step needs a buffer over the device's limit, so freeing memory cannot help. Another engine
/// might.
struct BufferTooLarge : OutOfMemory {
  using OutOfMemory::OutOfMemory;
};
void check_buffer_size(const DeviceInfo& device, const Step& step, std::int64_t bytes);

/// Whether passes over so much data could gain by sharing a launch. Separate ones find less in the
/// cache too.
bool outgrows_cache(const Device& device, std::int64_t bytes);

/// An engine only proposes. StepCache checks each compiled step before any user's data meets it.
class FftEngine {
 public:
  virtual ~FftEngine() = default;

  virtual FftBackend backend() const = 0;
  virtual bool supports(const Step& step) const = 0;
  /// Whether it is faster than the engines after it, where tuning has not compared them.
  virtual bool is_preferred(const Device& device, const Step& step) const = 0;
  /// The stream is for filling tables. Throws Unsupported or BuildError if other settings might do.
  virtual std::shared_ptr<CompiledStep> compile(Stream& stream, const Step& step,
                                                const Settings& settings) const = 0;
  /// Both steps in fewer trips through memory, from the first's input to the second's output, or
  /// null if that would gain nothing. The second reads what the first writes, and nothing else
  /// does.
  virtual std::shared_ptr<CompiledStep> join(Stream& /*stream*/, const Step& /*first*/,
                                             const Step& /*second*/) const {
    return nullptr;
  }

  /// Null if its kernels cannot be shaped so.
  virtual std::shared_ptr<FusedStep> fuse(Stream& /*stream*/, const Fusion& /*fusion*/,
                                          const Settings& /*settings*/) const {
    return nullptr;
  }

  /// Throws InvalidArgument for unknown names, and for values that cannot work.
  virtual void check_settings(Stream& stream, const Settings& settings, std::string_view operation,
                              OnWrongAnswer on_wrong) const = 0;
  /// What a call's settings mean for the axis that has `later_axes` after it.
  virtual Settings settings_for_axis(Settings settings, int later_axes) const = 0;
  /// For a step that has not been tuned.
  virtual Settings default_settings(Stream& stream, const Step& step) const = 0;
  /// What to try, in order, when a step does not compile or gives a wrong answer.
  virtual std::vector<Settings> fallbacks(const Step& step) const = 0;
  /// The changes that tuning tries, most promising first.
  virtual std::vector<Settings> tuning_moves(Stream& stream, const Step& step) const = 0;
};

/// The last is VkFFT, which supports every step.
using FftEngines = std::vector<std::shared_ptr<const FftEngine>>;

}  // namespace gpucompute::detail
