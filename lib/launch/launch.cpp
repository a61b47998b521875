#include "launch/launch.hpp"

#include "launch/pointers.hpp"

namespace gpucompute::detail {
namespace {

bool points_to(const Parameter& parameter, DType dtype) {
  if (dtype == DType::u8 || parameter.type_class == TypeClass::unknown) return true;
  if (parameter.type_class != TypeClass::numeric) return false;
  if (dtype == DType::boolean) return parameter.element == DType::u8;
  return parameter.element == real_of(dtype) && (!is_complex(dtype) || parameter.lanes % 2 == 0);
}

/// One argument on its way to the driver.
class CheckedArgument {
 public:
  /// Checks, and enqueues nothing.
  CheckedArgument(const CompiledKernel& kernel, const Parameter& parameter,
                  const Argument& argument)
      : kernel_(kernel), parameter_(parameter) {
    if (parameter.type_class == TypeClass::opaque) refuse("images and samplers cannot be passed");
    std::visit([this](const auto& value) { bind(value); }, argument);
  }

  std::size_t local_bytes() const { return local_bytes_; }

  /// Of all but a tensor, which is for Pointers.
  RawArgument raw_value() const {
    if (local_bytes_ != 0) return {nullptr, local_bytes_};
    return bytes_.empty() ? RawArgument{number_.bytes.data(), size_of(number_.dtype)}
                          : RawArgument{bytes_.data(), bytes_.size()};
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    fail("launch of {}: for parameter `{}`, {}", kernel_.name(), declaration_of(parameter_),
         reason);
  }

  void require_space(Space space, std::string_view given) const {
    const Space wanted = parameter_.space == Space::constant ? Space::global : parameter_.space;
    if (wanted == Space::unknown || wanted == space) return;
    const char* pointer = wanted == Space::local ? "LocalMemory" : "a Tensor";
    refuse(fmt::format("pass {}, not {}", wanted == Space::value ? "a value" : pointer, given));
  }

  void bind(const Tensor* tensor) {
    require_space(Space::global, "a Tensor");
    if (!*tensor) refuse("the Tensor refers to nothing");
    if (!points_to(parameter_, tensor->dtype())) {
      refuse(fmt::format("the tensor holds {}; cast it, or pass view(DType::u8) to skip this check",
                         tensor->dtype()));
    }
    if (!parameter_.is_const && overlaps_itself(layout_of(*tensor)))
      refuse("a broadcast view or a sliding window cannot be written; declare the pointer const");
  }

  void bind(LocalMemory memory) {
    require_space(Space::local, "LocalMemory");
    if (memory.bytes == 0) refuse("LocalMemory needs at least 1 byte");
    local_bytes_ = memory.bytes;
  }

  void bind(const Scalar& number) {
    require_space(Space::value, "a number");
    number_ = number;
    if (parameter_.type_class == TypeClass::unknown) return;
    const bool takes_complex = parameter_.lanes == 2 && is_complex(number.dtype) &&
                               real_of(complex_of(parameter_.element)) == parameter_.element;
    if (parameter_.type_class != TypeClass::numeric || (parameter_.lanes != 1 && !takes_complex)) {
      refuse(fmt::format("pass a struct or array of {} bytes, not the number {}", parameter_.bytes,
                         describe(number)));
    }
    const DType dtype = takes_complex ? complex_of(parameter_.element) : parameter_.element;
    if (!fits(number, dtype)) refuse(fmt::format("{} does not fit {}", describe(number), dtype));
    number_ = convert(number, dtype);
  }

  void bind(std::span<const std::byte> bytes) {
    require_space(Space::value, "a struct");
    if (parameter_.type_class == TypeClass::numeric && parameter_.lanes == 1)
      refuse("pass a number, not a struct");
    if (parameter_.bytes != 0 && parameter_.bytes != bytes.size()) {
      refuse(fmt::format("the kernel takes {} bytes and the argument has {}", parameter_.bytes,
                         bytes.size()));
    }
    bytes_ = bytes;
  }

  const CompiledKernel& kernel_;
  const Parameter& parameter_;
  Scalar number_;
  std::span<const std::byte> bytes_;
  std::size_t local_bytes_ = 0;
};

}  // namespace

void launch_checked(Stream& stream, CompiledKernel& kernel, const Grid& grid,
                    std::span<const Argument> arguments) {
  const auto& device = stream.device();
  if (kernel.program().context != device.context() || kernel.program().device != device.handle()) {
    fail("launch of {}: the kernel was built by another Context than the queue's", kernel.name());
  }
  const auto& signature = kernel.program().metadata.signatures.at(kernel.name());
  if (arguments.size() != signature.size()) {
    std::vector<std::string> declarations;
    for (const auto& parameter : signature) declarations.push_back(declaration_of(parameter));
    fail("launch of {}: it takes {} arguments ({}), and {} were given", kernel.name(),
         signature.size(), fmt::join(declarations, ", "), arguments.size());
  }
  std::vector<CheckedArgument> checked;
  checked.reserve(arguments.size());
  Pointers pointers(stream, kernel);
  const auto available = device.info().local_memory_bytes;
  auto local_bytes = kernel.limits().local_bytes;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto asked = checked.emplace_back(kernel, signature[at], arguments[at]).local_bytes();
    if (const auto* tensor = std::get_if<const Tensor*>(&arguments[at])) {
      stream.check_input(**tensor, kernel.name());
      pointers.add(at, signature[at], **tensor);
    }
    local_bytes += std::min(asked, available);  // The sum cannot overflow.
    if (asked != 0 && std::max(asked, local_bytes) > available) {
      fail(
          "launch of {}: the {} bytes for parameter `{}` take the kernel past the device's {} "
          "bytes of local memory",
          kernel.name(), asked, declaration_of(signature[at]), available);
    }
  }
  const auto range = range_of(grid, kernel, device);
  if (!range) return;

  std::vector<RawArgument> raw_arguments;
  raw_arguments.reserve(checked.size());
  for (const auto& argument : checked) raw_arguments.push_back(argument.raw_value());
  pointers.launch(*range, std::move(raw_arguments));
}

}  // namespace gpucompute::detail
