#include "runtime/device.hpp"

#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

DeviceLimits limits_of(const cl::Device& device) {
  const auto shape = query<CL_DEVICE_MAX_WORK_ITEM_SIZES>(device);
  return {query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device),
          {shape.at(0), shape.at(1), shape.at(2)},
          query<CL_DEVICE_MEM_BASE_ADDR_ALIGN>(device) / 8,
          query<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(device),
          query<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(device) * std::int64_t{sizeof(float)},
          (query<CL_DEVICE_SINGLE_FP_CONFIG>(device) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
          query<CL_DEVICE_HOST_UNIFIED_MEMORY>(device) != 0,
          contains(query<CL_DEVICE_EXTENSIONS>(device), "cl_khr_int64_base_atomics"),
          // ROCm counts them in 32 bits whatever the width of its addresses.
          std::int64_t{1} << std::min<cl_uint>(query<CL_DEVICE_ADDRESS_BITS>(device) - 1, 31)};
}

}  // namespace

Device::Device(cl::Context context, const FoundDevice& device, const CacheOptions& cache)
    : context_(std::move(context)),
      handle_(device.handle),
      info_(device.info),
      limits_(limits_of(handle_)),
      service_queue_(
          create<cl::CommandQueue>("Context", context_, handle_, cl_command_queue_properties{})),
      driver_(make_driver(device)),
      programs_(Compiler(context_, handle_, info_.has_f64, driver_->capabilities()), *driver_,
                cache),
      pool_(
          context_, info_, scheduler_, [this](cl_mem memory) { return commit(memory); },
          [this] {
            if (const auto reclaimable = reclaimable_.lock()) reclaimable->reclaim();
          }) {}

std::shared_ptr<Device> Device::open(const FoundDevice& device, const CacheOptions& cache) {
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(device.handle)()),
      0};
  auto context = create<cl::Context>("Context", device.handle, properties.data(), nullptr, nullptr);
  return std::make_shared<Device>(std::move(context), device, cache);
}

Range Device::striding_range(std::int64_t items, std::size_t preferred_group) const {
  const auto group = group_size_up_to(preferred_group);
  // A driver that compiles at launch then does so once for all sizes.
  const auto large_grid = static_cast<std::int64_t>(capabilities().large_grid);
  const auto most =
      std::min(large_grid != 0 ? large_grid : std::int64_t{1} << 22, limits().launch_size) - 1;
  return linear_range(std::min(divide_up(items, group), most / group), group);
}

void Device::require(DType dtype, std::string_view operation) const {
  if (is_double(dtype) && !info_.has_f64) {
    fail<Unsupported>("{}: this needs {}, and {} has no double precision; cast to f32 or c64 first",
                      operation, dtype, info_.name);
  }
}

cl_int Device::commit(cl_mem memory) {
  // A GPU's driver would otherwise report a lack of memory only at the buffer's first use.
  if (is_cpu()) return CL_SUCCESS;
  const cl_int status =
      clEnqueueMigrateMemObjects(service_queue_.get(), 1, &memory,
                                 CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
  return status != CL_SUCCESS ? status : clFinish(service_queue_.get());
}

}  // namespace gpucompute::detail
