// The one place that names the engines.
#include "api/context_state.hpp"

#include "fft/vkfft/engine.hpp"

namespace gpucompute::detail {

ContextState::ContextState(std::shared_ptr<Device> opened)
    : device(std::move(opened)),
      fft(std::make_shared<FftPlanner>(device->info(), FftEngines{make_vkfft_engine()})) {
  device->set_reclaimable(fft);
}

}  // namespace gpucompute::detail
