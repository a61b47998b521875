#pragma once

#include "fft/engine.hpp"

namespace gpucompute::detail::vkfft {

/// The most that VkFFT gets on a CPU, whatever the driver reports or the settings ask. A CPU keeps
/// all of a work-group on one thread's stack, and VkFFT's planning is made for a GPU's limits.
constexpr std::uint64_t cpu_local_memory = 64 << 10;
constexpr std::uint64_t cpu_group_size = 1024;

/// Throws Unsupported if VkFFT has no plan, and BuildError if its kernels do not compile.
std::shared_ptr<CompiledStep> compile_step(Stream& stream, const Step& step,
                                           const Settings& settings);

}  // namespace gpucompute::detail::vkfft
