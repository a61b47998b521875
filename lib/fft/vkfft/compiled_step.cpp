#include "fft/vkfft/compiled_step.hpp"

#include "fft/vkfft/engine.hpp"
#include "fft/vkfft/library.hpp"

namespace gpucompute::detail::vkfft {
namespace {

/// VkFFT keeps pointers to all of these, so they never move.
struct Application {
  Application() { std::memset(&app, 0, sizeof app); }
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    const Call call(objects, nullptr);
    deleteVkFFT(&app);
  }

  Objects objects;
  VkFFTApplication app;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  cl_command_queue queue = nullptr;  // Asked for, and never used.
  cl_mem work = nullptr;             // VkFFT's `buffer`: the output, or the spectrum of c2r.
  cl_mem other = nullptr;            // Its `inputBuffer`: the input, or the output of c2r.
};

void apply_settings(const Settings& settings, const Step& step, VkFFTConfiguration& config) {
  const auto take = [&]<class Field>(const char* name, Field& field) {
    if (const auto found = settings.find(name); found != settings.end())
      field = static_cast<Field>(found->second);
  };
#define TAKE(name) take(#name, config.name)
  TAKE(aimThreads), TAKE(coalescedMemory), TAKE(disableReorderFourStep), TAKE(fixMaxRadixBluestein);
  TAKE(fixMaxRaderPrimeFFT), TAKE(fixMaxRaderPrimeMult), TAKE(fixMinRaderPrimeFFT),
      TAKE(fixMinRaderPrimeMult);
  TAKE(forceCallbackVersionRealTransforms), TAKE(numSharedBanks), TAKE(performBandwidthBoost);
  TAKE(registerBoost), TAKE(registerBoostNonPow2), TAKE(sharedMemorySize), TAKE(swapTo2Stage4Step);
  TAKE(swapTo3Stage4Step), TAKE(useLUT), TAKE(useLUT_4step);
#undef TAKE
  if (step.inner > 1)
    take("maxThreadsNum", config.maxThreadsNum);  // On a long last axis, VkFFT divides by zero.
  take("groupedBatch", config.groupedBatch[step.inner > 1 ? 1 : 0]);
}

VkFFTConfiguration configure(const Step& step) {
  const auto count = [](std::int64_t value) { return static_cast<pfUINT>(value); };
  VkFFTConfiguration config{};
  const bool is_strided = step.inner > 1;
  config.FFTdim = is_strided ? 2 : 1;
  config.size[0] = count(step.inner);
  config.size[is_strided ? 1 : 0] = count(step.length);
  config.omitDimension[0] = is_strided ? 1 : 0;
  config.numberBatches = count(step.outer);
  config.doublePrecision = step.is_double ? 1 : 0;
  // Such a DCT may read the Bluestein table of the other direction, so it needs both plans.
  if (!step.is_trigonometric() || !step.has_large_prime_factor()) {
    (step.is_inverse ? config.makeInversePlanOnly : config.makeForwardPlanOnly) = 1;
  }
  config.normalize = step.normalizes ? 1 : 0;
  config.isInputFormatted = step.is_in_place ? 0 : 1;
  config.specifyOffsetsAtLaunch = step.offsets != Offsets::none ? 1 : 0;
  config.disableMergeSequencesR2C = step.pairs_rows ? 0 : 1;
  if (step.is_trigonometric()) {
    (step.is_sine() ? config.performDST : config.performDCT) = count(step.type());
  } else if (step.kind != StepKind::c2c) {
    config.performR2C = 1;
    config.inverseReturnToInputBuffer = config.isInputFormatted;
    config.bufferStride[0] = count(step.length / 2 + 1);
    config.inputBufferStride[0] =
        count((step.kind == StepKind::r2c ? step.input() : step.output()).pitch);
  }
  // Bluestein's scratch may hold eight times as many elements as the data.
  const bool is_large =
      step.elements(step.input()) >= (std::int64_t{1} << 29) || step.offsets == Offsets::large;
  config.useUint64 = is_large ? 1 : 0;
  return config;
}

void check_result(VkFFTResult result, const Call& call) {
  if (call.failure) std::rethrow_exception(call.failure);
  if (result == VKFFT_ERROR_MALLOC_FAILED)
    fail<OutOfMemory>("fft: the host has no memory for the tables of {}", call.label);
  if (result != VKFFT_SUCCESS) fail<Unsupported>("VkFFT reports {}", getVkFFTErrorString(result));
}

class VkfftStep : public CompiledStep {
 public:
  VkfftStep(Stream& stream, const Step& step, const Settings& settings);
  const StepInfo& info() const override { return info_; }
  void encode(Encoder& encoder, const Tensor& input, const Tensor& output, double factor) override;

 private:
  Step step_;
  std::string label_;
  StepInfo info_{FftBackend::vkfft};
  std::uint64_t scratch_bytes_ = 0;
  std::mutex mutex_;
  Application state_;
};

VkfftStep::VkfftStep(Stream& stream, const Step& step, const Settings& settings)
    : step_(step), label_(to_string(step)) {
  state_.context = stream.device().context().get();
  state_.device = stream.device().handle().get();
  auto config = configure(step);
  apply_settings(settings, step, config);
  if (stream.device().is_cpu()) {
    config.sharedMemorySize = std::min<pfUINT>(config.sharedMemorySize, cpu_local_memory);
    config.maxThreadsNum = std::min<pfUINT>(config.maxThreadsNum, cpu_group_size);
  }
  config.context = &state_.context;
  config.device = &state_.device;
  std::string flags = "-w";
  if (const auto groups = settings.find("residentGroups");
      groups != settings.end() && groups->second != 0) {
    flags += fmt::format(" {}{}", resident_groups_flag, groups->second);
  }
  const ScopedCLocale locale;  // VkFFT prints constants with sprintf.
  Call call(state_.objects, &stream, label_);
  call.queue = stream.queue();
  call.info = &info_;
  call.flags = flags;
  check_result(initializeVkFFT(&state_.app, config), call);

  const std::size_t axis = step.inner > 1 ? 1 : 0;
  const auto& plan = step.is_inverse ? *state_.app.localFFTPlan_inverse : *state_.app.localFFTPlan;
  const auto uploads = static_cast<int>(plan.numAxisUploads[axis]);
  if (uploads == 0) throw Unsupported("VkFFT made an empty plan");
  const bool is_bluestein = state_.app.useBluesteinFFT[axis] != 0;
  for (int upload = 0; upload < uploads; ++upload) {
    if (plan.axes[axis][upload].specializationConstants.useRader != 0)
      info_.algorithm = FftAlgorithm::rader;
  }
  if (is_bluestein) info_.algorithm = FftAlgorithm::bluestein;
  info_.passes =
      (is_bluestein ? 2 * uploads - 1 : uploads) + (plan.bigSequenceEvenR2C != 0 ? 1 : 0);
  info_.traits.spoils_spectrum =
      step.kind == StepKind::c2r && (info_.passes > 1 || step.pairs_rows);

  // Only planning tells the scratch's size. VkFFT's own buffer is still untouched: swap in the
  // pool's.
  if (auto& planned = state_.app.configuration; planned.allocateTempBuffer != 0) {
    scratch_bytes_ = planned.tempBufferSize[0];
    info_.table_bytes -= scratch_bytes_;
    release(*planned.tempBuffer);
  }
}

void VkfftStep::encode(Encoder& encoder, const Tensor& input, const Tensor& output, double) {
  const Tensor scratch = scratch_bytes_ != 0 ? encoder.scratch(scratch_bytes_) : Tensor();
  std::array buffers{info_.traits.spoils_spectrum ? as_output(input) : as_input(input),
                     as_output(output), as_output(scratch)};
  auto& [from, to, temporary] = buffers;
  const bool is_c2r = step_.kind == StepKind::c2r;
  auto& work = is_c2r && !step_.is_in_place ? from : to;
  auto& other = is_c2r ? to : from;

  const std::scoped_lock lock(mutex_);
  state_.work = handle_of(work);
  state_.other = handle_of(other);
  if (scratch) *state_.app.configuration.tempBuffer = handle_of(temporary);
  VkFFTLaunchParams parameters{};
  parameters.commandQueue = &state_.queue;
  parameters.buffer = &state_.work;
  parameters.bufferOffset = byte_offset(*work.tensor);
  if (!step_.is_in_place) {
    parameters.inputBuffer = &state_.other;
    parameters.inputBufferOffset = byte_offset(*other.tensor);
  }
  Call call(state_.objects, &encoder, label_);
  call.buffers = buffers;
  check_result(VkFFTAppend(&state_.app, step_.is_inverse ? 1 : -1, &parameters), call);
}

}  // namespace

std::shared_ptr<CompiledStep> compile_step(Stream& stream, const Step& step,
                                           const Settings& settings) {
  return std::make_shared<VkfftStep>(stream, step, settings);
}

}  // namespace gpucompute::detail::vkfft

std::string gpucompute::detail::vkfft_version() {
  const int number = VkFFTGetVersion();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}
