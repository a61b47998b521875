#include "fft/vkfft_plan.hpp"

#include "core/inline_vector.hpp"
#include "fft/settings.hpp"
#include "fft/vkfft_library.hpp"

namespace gpucompute::detail {

/// VkFFT keeps pointers to all of these, so they never move.
struct VkfftPlan::Application {
  Application() { std::memset(&app, 0, sizeof app); }
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    const vkfft::Call call(objects, nullptr);
    deleteVkFFT(&app);
  }

  vkfft::Objects objects;
  VkFFTApplication app;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem work = nullptr;   // VkFFT's `buffer`: the output, or the spectrum of c2r.
  cl_mem other = nullptr;  // Its `inputBuffer`: the input, or the output of c2r.
};

namespace {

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

void check_result(VkFFTResult result, const vkfft::Call& call) {
  if (call.failure) std::rethrow_exception(call.failure);
  if (result == VKFFT_ERROR_MALLOC_FAILED)
    fail<OutOfMemory>("fft: the host has no memory for the tables of {}", call.label);
  if (result != VKFFT_SUCCESS) fail<Unsupported>("VkFFT reports {}", getVkFFTErrorString(result));
}

}  // namespace

VkfftPlan::VkfftPlan(Stream& stream, const Step& step, const Settings& settings)
    : step_(step), label_(to_string(step)), application_(std::make_unique<Application>()) {
  auto& state = *application_;
  state.context = stream.device().context().get();
  state.device = stream.device().handle().get();
  auto config = configure(step);
  apply_settings(settings, step, config);
  if (stream.device().is_cpu()) {
    config.sharedMemorySize = std::min<pfUINT>(config.sharedMemorySize, cpu_local_memory);
    config.maxThreadsNum = std::min<pfUINT>(config.maxThreadsNum, cpu_group_size);
  }
  config.context = &state.context;
  config.device = &state.device;
  std::string flags = "-w";
  if (const auto groups = settings.find("residentGroups");
      groups != settings.end() && groups->second != 0) {
    flags += fmt::format(" {}{}", resident_groups_flag, groups->second);
  }
  const ScopedCLocale locale;  // VkFFT prints constants with sprintf.
  vkfft::Call call(state.objects, &stream, label_);
  call.facts = &facts_;
  call.flags = flags;
  check_result(initializeVkFFT(&state.app, config), call);

  const std::size_t axis = step.inner > 1 ? 1 : 0;
  const auto& plan = step.is_inverse ? *state.app.localFFTPlan_inverse : *state.app.localFFTPlan;
  const auto uploads = static_cast<int>(plan.numAxisUploads[axis]);
  if (uploads == 0) throw Unsupported("VkFFT made an empty plan");
  const bool is_bluestein = state.app.useBluesteinFFT[axis] != 0;
  for (int upload = 0; upload < uploads; ++upload) {
    if (plan.axes[axis][upload].specializationConstants.useRader != 0)
      facts_.algorithm = FftAlgorithm::rader;
  }
  if (is_bluestein) facts_.algorithm = FftAlgorithm::bluestein;
  facts_.passes =
      (is_bluestein ? 2 * uploads - 1 : uploads) + (plan.bigSequenceEvenR2C != 0 ? 1 : 0);
  facts_.settings = settings;

  // Only planning tells the scratch's size. VkFFT's own buffer is still untouched: swap in the
  // pool's.
  if (auto& planned = state.app.configuration; planned.allocateTempBuffer != 0) {
    facts_.scratch_bytes = planned.tempBufferSize[0];
    facts_.table_bytes -= facts_.scratch_bytes;
    vkfft::release(*planned.tempBuffer);
  }
}

VkfftPlan::~VkfftPlan() = default;

void VkfftPlan::run(Stream& stream, const Tensor& input, const Tensor& output) {
  const bool is_c2r = step_.kind == StepKind::c2r;
  const Tensor& work = is_c2r ? input : output;
  const Tensor& other = is_c2r ? output : input;
  const Tensor scratch =
      facts_.scratch_bytes != 0 ? stream.scratch(facts_.scratch_bytes) : Tensor();
  InlineVector<History*, 3> writes;
  writes.push_back(history_of(output));
  if (scratch) writes.push_back(history_of(scratch));
  if (is_c2r && facts_.passes > 1) writes.push_back(history_of(input));
  const std::array reads{history_of(input)};

  const std::scoped_lock lock(mutex_);
  auto& state = *application_;
  state.queue = stream.queue();
  state.work = memory_of(work);
  state.other = memory_of(other);
  if (scratch) *state.app.configuration.tempBuffer = memory_of(scratch);
  VkFFTLaunchParams parameters{};
  parameters.commandQueue = &state.queue;
  parameters.buffer = &state.work;
  parameters.bufferOffset = byte_offset(work);
  if (!step_.is_in_place) {
    parameters.inputBuffer = &state.other;
    parameters.inputBufferOffset = byte_offset(other);
  }
  vkfft::Call call(state.objects, &stream, label_);
  call.access = {reads, writes};
  check_result(VkFFTAppend(&state.app, step_.is_inverse ? 1 : -1, &parameters), call);
}

std::string vkfft_version() {
  const int number = VkFFTGetVersion();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

}  // namespace gpucompute::detail
