// Devices, the cache and users' programs.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <gpucompute/interop.hpp>

#include "adapters.hpp"
#include "without_gil.hpp"

namespace gpucompute::python {
namespace {

using Paths = std::vector<std::filesystem::path>;
using Counters = std::map<std::string, std::uint64_t>;
const auto without_gil = nb::call_guard<WithoutGil>();

void bind_devices(nb::module_& module) {
  nb::enum_<DeviceType>(module, "DeviceType")
      .value("gpu", DeviceType::gpu)
      .value("cpu", DeviceType::cpu)
      .value("accelerator", DeviceType::accelerator);
  nb::class_<DeviceInfo>(module, "DeviceInfo", "What the driver says of a device.")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("platform", &DeviceInfo::platform)
      .def_ro("vendor", &DeviceInfo::vendor)
      .def_ro("driver_version", &DeviceInfo::driver_version)
      .def_prop_ro("type", [](const DeviceInfo& info) { return to_string(info.type); })
      .def_ro("compute_units", &DeviceInfo::compute_units)
      .def_ro("memory_bytes", &DeviceInfo::memory_bytes)
      .def_ro("max_allocation_bytes", &DeviceInfo::max_allocation_bytes)
      .def_ro("local_memory_bytes", &DeviceInfo::local_memory_bytes)
      .def_ro("has_f16", &DeviceInfo::has_f16)
      .def_ro("has_f64", &DeviceInfo::has_f64)
      .def_ro("ordinal", &DeviceInfo::ordinal)
      .def_ro("unusable_because", &DeviceInfo::unusable_because);
  module.def("list_devices", list_devices, without_gil);
}

void bind_cache(nb::module_& module) {
  nb::enum_<CacheMode>(module, "CacheMode")
      .value("read_write", CacheMode::read_write)
      .value("read_only", CacheMode::read_only)
      .value("require", CacheMode::require)
      .value("off", CacheMode::off);
  nb::class_<CacheOptions>(module, "CacheOptions")
      .def(nb::init<>())
      .def_rw("dir", &CacheOptions::dir)
      .def_rw("mode", &CacheOptions::mode)
      .def_rw("max_bytes", &CacheOptions::max_bytes)
      .def_rw("bundles", &CacheOptions::bundles);
}

Constant inexact_constant(std::complex<double> value, DType dtype) {
  switch (dtype) {
    case DType::f16: return half(static_cast<float>(value.real()));
    case DType::f32: return static_cast<float>(value.real());
    case DType::f64: return value.real();
    case DType::c64: return std::complex<float>(value);
    default: return value;
  }
}

void bind_programs(nb::module_& module) {
  nb::class_<Constant>(module, "Constant")
      .def(nb::init<std::int64_t>())
      .def(nb::init<std::uint64_t>())
      .def(nb::init<DType>())
      .def_static("inexact", inexact_constant)
      .def_static("token", [](std::string text) { return Constant(Token{std::move(text)}); });
  nb::class_<LocalMemory>(module, "LocalMemory",
                          "A kernel's `local` pointer argument, of so many bytes.")
      .def(nb::init<std::size_t>());
  const nb::class_<Kernel> kernel(module, "Kernel");
  nb::class_<Program>(module, "Program").def("kernel", &Program::kernel, without_gil);
}

BuildOptions build_options(const nb::typed<nb::dict, nb::str, Constant>& constants,
                           Paths include_dirs, std::string flags) {
  BuildOptions options{.include_dirs = std::move(include_dirs), .flags = std::move(flags)};
  for (const auto& [name, value] : constants)
    options.constants.emplace(nb::cast<std::string>(name), nb::cast<Constant>(value));
  return options;
}

Context open_best(std::string platform, std::string device, std::optional<DeviceType> type,
                  int index, const CacheOptions& cache) {
  return Context({.platform = std::move(platform),
                  .device = std::move(device),
                  .type = type,
                  .index = index,
                  .cache = cache});
}

Context adopt_context(std::uintptr_t context, std::uintptr_t device, const CacheOptions& cache) {
  return adopt(std::bit_cast<cl_context>(context), std::bit_cast<cl_device_id>(device), cache);
}

Counters cache_stats(const Context& context) {
  const CacheStats stats = context.cache_stats();
  return {{"memory_hits", stats.memory_hits},
          {"disk_hits", stats.disk_hits},
          {"source_builds", stats.source_builds},
          {"rejected_entries", stats.rejected_entries},
          {"failed_writes", stats.failed_writes}};
}

Counters memory_stats(const Context& context) {
  const MemoryStats stats = context.memory_stats();
  return {{"active_bytes", stats.active_bytes},
          {"pooled_bytes", stats.pooled_bytes},
          {"peak_bytes", stats.peak_bytes},
          {"driver_allocations", stats.driver_allocations}};
}

}  // namespace

void bind_context(nb::module_& module) {
  bind_devices(module);
  bind_cache(module);
  bind_programs(module);
  nb::class_<BuildOptions>(module, "BuildOptions").def_static("of", build_options);
  nb::class_<Context>(module, "Context")
      .def_static("open_best", open_best, without_gil)
      .def_static(
          "open", [](const DeviceInfo& device) { return Context(device); }, without_gil)
      .def_static("adopt", adopt_context, without_gil)
      .def_prop_ro("device", &Context::device)
      .def("build", &Context::build, without_gil)
      .def("build_file", &Context::build_file, without_gil)
      .def("cache_stats", cache_stats, without_gil)
      .def("memory_stats", memory_stats, without_gil)
      .def("release_pooled_memory", &Context::release_pooled_memory, without_gil);
}

}  // namespace gpucompute::python
