#include "program/program.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "program/widening.hpp"

namespace gpucompute::detail {

CompiledKernel::CompiledKernel(CompiledProgram& program, std::string name)
    : program_(program),
      name_(std::move(name)),
      handle_(create<cl::Kernel>(name_, program.handle, name_.c_str())),
      limits_{query<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(handle_, program.device),
              query<CL_KERNEL_WORK_GROUP_SIZE>(handle_, program.device),
              query<CL_KERNEL_LOCAL_MEM_SIZE>(handle_, program.device),
              query<CL_KERNEL_PRIVATE_MEM_SIZE>(handle_, program.device)} {}

cl_int CompiledKernel::enqueue(cl_command_queue queue, const Range& range,
                               std::span<const RawArgument> arguments, const Ordering& ordering) {
  const std::scoped_lock lock(mutex_);
  structs_.resize(arguments.size());
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const auto& [data, size] = arguments[index];
    // A buffer's handle is always set, because a new buffer may have that of an old one.
    const bool is_struct = data != nullptr && size > sizeof(cl_mem);
    const std::string_view bytes(static_cast<const char*>(data), is_struct ? size : 0);
    if (is_struct && bytes == structs_[index]) continue;
    const cl_int status = clSetKernelArg(handle_.get(), index, size, data);
    if (status != CL_SUCCESS) return status;
    if (is_struct) structs_[index] = bytes;
  }
  return clEnqueueNDRangeKernel(queue, handle_.get(), range.rank, nullptr, range.global.data(),
                                range.local.data(), ordering.wait_count, ordering.waits,
                                ordering.done);
}

bool CompiledKernel::is_new_specialisation(const Range& range, const Driver& driver) {
  const bool is_small_grid = std::ranges::max(range.global) < driver.capabilities().large_grid;
  const std::scoped_lock lock(mutex_);
  if (specialisations_.contains({range.local, is_small_grid})) return false;
  driver.check_workspace();
  return specialisations_.emplace(range.local, is_small_grid).second;
}

bool CompiledKernel::may_widen_pointers() const {
  std::call_once(source_was_read_, [&] {
    if (program_.source)
      may_widen_pointers_ =
          detail::may_widen_pointers(*program_.source, program_.metadata.signatures.at(name_));
  });
  return may_widen_pointers_;
}

std::shared_ptr<CompiledKernel> CompiledProgram::kernel(std::string_view kernel_name) {
  const std::scoped_lock lock(mutex_);
  auto found = kernels_.find(kernel_name);
  if (found == kernels_.end()) {
    const std::string key(kernel_name);
    found = kernels_.try_emplace(key, *this, key).first;
  }
  return {shared_from_this(), &found->second};
}

}  // namespace gpucompute::detail
