#pragma once

#include "core/trace.hpp"
#include "runtime/memory.hpp"

namespace gpucompute::detail {

/// One argument of a kernel. Which memory a launch reads and writes follows from its bindings.
struct Binding {
  /// An `index_log` is the queue's own buffer for an IndexFault.
  enum class Role : char { value, input, output, index_log };

  Role role;
  const Tensor* tensor = nullptr;  // The kernel gets its whole buffer, or null if there is none.
  RawArgument value = {};
  /// The 8-byte words of the value from `first_scalar_word` on are scalars of an expression. These
  /// are the addresses of the originals, by which a plan tells its scalars from constants.
  std::span<const void* const> scalars = {};
  std::size_t first_scalar_word = 0;
  /// For reports, where the kernel does not just read or just write the tensor's elements.
  std::optional<Traffic> traffic = {};
};

/// Of a launch. An element counts once, however many work-items read it.
Traffic traffic_of(std::span<const Binding> bindings);
/// The bytes of a view's distinct elements.
std::uint64_t footprint(const Layout& layout);

/// More than any kernel of ours, VkFFT's or CLBlast's takes.
constexpr std::size_t max_bindings = 48;

/// A binding refers to what it is made from. An unset tensor gives a null pointer.
inline Binding as_input(const Tensor& tensor) {
  return {Binding::Role::input, tensor ? &tensor : nullptr};
}
/// The kernel may read it too.
inline Binding as_output(const Tensor& tensor) {
  return {Binding::Role::output, tensor ? &tensor : nullptr};
}
/// For a kernel that works in place.
inline Binding as_input_and_output(const Tensor& input, const Tensor& output) {
  return {.role = Binding::Role::output,
          .tensor = &output,
          .traffic = Traffic{footprint(layout_of(input)), footprint(layout_of(output))}};
}
template <class T>
Binding by_value(const T& value) {
  return {Binding::Role::value, nullptr, raw(value)};
}

/// In which a kernel goes through its arrays.
enum class Direction : bool { forward, backward };

/// Takes the commands of an operation. A Stream enqueues each at once, and a PlanBuilder collects
/// them into a Plan, so code that is written for an Encoder serves both.
class Encoder {
 public:
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  Device& device() const { return device_; }

  /// These throw InvalidArgument.
  void check_input(const Tensor& tensor, std::string_view operation) const;
  void check_output(const Tensor& tensor, std::string_view operation) const;
  void check_output(const Tensor& tensor, const Dims& shape, DType dtype,
                    std::string_view operation) const;

  Tensor empty(const Dims& shape, DType dtype, std::string_view operation = "empty") {
    check_shape(shape, dtype, operation);
    return allocate(contiguous_layout(shape, dtype));
  }
  Tensor scratch(std::uint64_t bytes) { return empty({bytes}, DType::u8); }

  /// `name` is for traces and errors.
  virtual void launch(const std::shared_ptr<CompiledKernel>& kernel, const Range& range,
                      std::span<const Binding> bindings, std::string_view name) = 0;
  /// The tensors of these two are contiguous.
  virtual void copy(const Tensor& to, const Tensor& from) = 0;
  virtual void zero(const Tensor& tensor) = 0;
  /// For the owner of memory that commands were given by value. The driver sees to that itself once
  /// they are enqueued.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): an override takes it over.
  virtual void keep(std::shared_ptr<const void> /*owner*/) {}

  /// For kernels that may go either way, such as the passes of one plan. Each then starts where the
  /// last ended, which the cache still holds.
  Direction next_direction() {
    return direction_ = direction_ == Direction::forward ? Direction::backward : Direction::forward;
  }
  void went_forward() { direction_ = Direction::forward; }

 protected:
  explicit Encoder(Device& device) : device_(device) {}
  ~Encoder() = default;

 private:
  virtual Tensor allocate(const Layout& contiguous) = 0;

  Device& device_;
  Direction direction_ = Direction::backward;
};

}  // namespace gpucompute::detail
