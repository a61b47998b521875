#include "fft/native/native_step.hpp"

#include "core/text.hpp"

namespace gpucompute::detail::native {

NativeStep::NativeStep(const Step& step)
    : step_(step),
      label_(to_string(step)),
      info_{.backend = FftBackend::native, .traits = {.takes_factor = true}} {}

std::shared_ptr<CompiledProgram> NativeStep::build(Device& device, const ProgramSource& source) {
  info_.code_digest = digest(info_.code_digest + key_of(source.manifest).hex);
  return device.programs().get(source);
}

cl::Buffer NativeStep::upload(Device& device, std::string_view bytes) {
  if (bytes.empty()) return {};
  info_.table_bytes += bytes.size();
  return create<cl::Buffer>(
      fmt::format("fft: allocating {} for {}", format_bytes(bytes.size()), label_),
      device.context(), cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR}, bytes.size(),
      static_cast<void*>(const_cast<char*>(bytes.data())));
}

std::string NativeStep::bytes_of_table(const Table& table) const {
  const auto bytes_of_all = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.data()),
                       std::span(values).size_bytes());
  };
  return step_.is_double
             ? bytes_of_all(table)
             : bytes_of_all(std::vector<std::complex<float>>(table.begin(), table.end()));
}

std::string NativeStep::scale_argument(double factor) const {
  return bytes_of_table({{factor, step_.is_inverse ? -factor : factor}});
}

double NativeStep::total_factor(double factor) const {
  return step_.normalizes ? factor / static_cast<double>(step_.length) : factor;
}

}  // namespace gpucompute::detail::native
