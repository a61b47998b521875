// VkFFT itself, with its OpenCL calls pointed at calls.hpp and its planning checked. Only
// compiled_step.cpp includes this.
//
// VkFFT trusts its own arithmetic. For some lengths and limits it schedules a pass of no points, or
// a work-group of no items, and then divides by zero or writes past its arrays while generating the
// kernel. So both decisions are checked as soon as they are made, and a bad one fails the plan.
#pragma once

#include <bit>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "fft/vkfft/calls.hpp"

#define clGetDeviceInfo gpucompute::detail::vkfft::device_info
#define clCreateCommandQueue(context, device, properties, status) \
  gpucompute::detail::vkfft::borrow_queue(status)
#define clReleaseCommandQueue(queue) CL_SUCCESS
#define clCreateProgramWithSource gpucompute::detail::vkfft::create_program
#define clBuildProgram(...) CL_SUCCESS
#define clReleaseProgram gpucompute::detail::vkfft::release
#define clCreateKernel gpucompute::detail::vkfft::create_kernel
#define clReleaseKernel gpucompute::detail::vkfft::release
#define clCreateBuffer gpucompute::detail::vkfft::create_table
#define clReleaseMemObject gpucompute::detail::vkfft::release
#define clSetKernelArg gpucompute::detail::vkfft::set_argument
#define clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, ...) \
  gpucompute::detail::vkfft::launch(kernel, global, local)
#define clEnqueueWriteBuffer(...) \
  gpucompute::detail::vkfft::checked(clEnqueueWriteBuffer(__VA_ARGS__))
#define clEnqueueReadBuffer(...) \
  gpucompute::detail::vkfft::checked(clEnqueueReadBuffer(__VA_ARGS__))
#define clFinish(queue) gpucompute::detail::vkfft::checked(clFinish(queue))

// The header that calls the planners is held back until the checks below are in place.
#define VKFFT_BACKEND 3
#define VKFFT_INITIALIZEAPP_H
#include <vkFFT.h>

#include <vkFFT/vkFFT_PlanManagement/vkFFT_HostFunctions/vkFFT_AxisBlockSplitter.h>
#include <vkFFT/vkFFT_PlanManagement/vkFFT_HostFunctions/vkFFT_Scheduler.h>

namespace gpucompute::detail::vkfft {

inline VkFFTResult schedule(VkFFTApplication* app, VkFFTPlan* plan, int axis) {
  // VkFFT plans and compiles even the axes that it is told to omit, unless they have no schedule.
  if (app->configuration.omitDimension[axis] != 0) return VKFFT_SUCCESS;
  // With room for fewer points than this in a strided pass, the scheduler may never end.
  constexpr pfUINT least_points = 64;
  auto& settings = app->configuration;
  settings.coalescedMemory =
      std::min(settings.coalescedMemory, std::bit_floor(settings.sharedMemorySize / least_points));
  if (const auto result = VkFFTScheduler(app, plan, axis); result != VKFFT_SUCCESS) return result;
  const auto passes = plan->numAxisUploads[axis];
  pfUINT points = 1;
  for (pfUINT pass = 0; pass < passes; ++pass) {
    if (passes > 1 && plan->axisSplit[axis][pass] < 2) return VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH;
    points *= plan->axisSplit[axis][pass];
  }
  return points == plan->actualFFTSizePerAxis[axis][axis] ? VKFFT_SUCCESS
                                                          : VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH;
}

/// Whether the work-group exists, and its registers hold all the points of its transforms.
inline bool has_sound_group(const VkFFTApplication& app, const VkFFTAxis& pass,
                            bool is_contiguous) {
  const auto& kernel = pass.specializationConstants;
  const auto items = pass.axisBlock[0] * pass.axisBlock[1];
  const auto items_along = pass.axisBlock[is_contiguous && kernel.axisSwapped == 0 ? 0 : 1];
  // Its code for registerBoostNonPow2 overruns the list of registers in a strided pass.
  const auto points = static_cast<pfUINT>(kernel.fftDim.data.i);
  if (kernel.registerBoost > 1 && !std::has_single_bit(points) && !is_contiguous) return false;
  return items > 0 && items <= app.configuration.maxThreadsNum &&
         items_along *
                 static_cast<pfUINT>(kernel.min_registers_per_thread * kernel.registerBoost) >=
             points;
}

}  // namespace gpucompute::detail::vkfft

#define VkFFTScheduler gpucompute::detail::vkfft::schedule
#define VkFFTSplitAxisBlock(app, plan, pass, axis, number, ...)                           \
  VkFFTSplitAxisBlock(app, plan, pass, axis, number, __VA_ARGS__);                        \
  if (!gpucompute::detail::vkfft::has_sound_group(*app, *pass, axis == 0 && number == 0)) \
  return VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH
#undef VKFFT_INITIALIZEAPP_H
#include <vkFFT/vkFFT_AppManagement/vkFFT_InitializeApp.h>
