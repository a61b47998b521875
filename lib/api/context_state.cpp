// The one place that names the engines.
#include "api/context_state.hpp"

#include "fft/native/engine.hpp"
#include "fft/vkfft/engine.hpp"
#include "gemm/clblast/engine.hpp"
#include "gemm/tensor_cores/engine.hpp"
#include "gemm/wide/direct_engine.hpp"
#include "gemm/wide/ozaki_engine.hpp"

namespace gpucompute::detail {
namespace {

GemmEngines make_gemm_engines() {
  const auto native = std::make_shared<NativeGemmEngine>(Arithmetic::plain);
  const auto on_tensor_cores = std::make_shared<NativeGemmEngine>(Arithmetic::tensor_cores);
  return {make_direct_engine(DType::f16),
          make_direct_engine(DType::f64),
          make_ozaki_engine(on_tensor_cores),
          make_tensor_core_engine(native),
          on_tensor_cores,
          native,
          make_clblast_engine()};
}

}  // namespace

ContextState::ContextState(std::shared_ptr<Device> opened)
    : device(std::move(opened)),
      graphs(std::make_shared<GraphPlanner>(
          device->info(), FftEngines{make_native_fft_engine(), make_vkfft_engine()})),
      gemm(make_gemm_engines()) {
  device->set_reclaimable(graphs);
}

}  // namespace gpucompute::detail
