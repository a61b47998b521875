// The private side of the public handles.
#pragma once

#include <gpucompute/queue.hpp>

#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "core/layout.hpp"
#include "runtime/device.hpp"

namespace gpucompute::detail {

struct EventState {
  EventHandle handle;
};

struct Internals {
  static const Layout& layout(const Tensor& tensor) { return tensor.layout(); }
  static const std::shared_ptr<Allocation>& allocation(const Tensor& tensor) {
    tensor.layout();
    return tensor.allocation_;
  }
  static Tensor tensor(std::shared_ptr<Allocation> allocation, const Layout& layout) {
    return {std::move(allocation), layout};
  }

  static const std::shared_ptr<const Node>& node(const Expr& expr) { return expr.node_; }
  static Expr expr(std::shared_ptr<const Node> node) { return Expr(std::move(node)); }

  static auto& kernel(OneOf<Kernel, const Kernel> auto& kernel) { return kernel.kernel_; }
  static auto& program(OneOf<Program, const Program> auto& program) { return program.program_; }
  static auto& event(OneOf<Event, const Event> auto& event) { return event.state_; }

  static ContextState& state(const Context& context) {
    refuse_forked_child();
    return *context.state_;
  }
  static Context context(std::shared_ptr<ContextState> state) { return {std::move(state), {}, {}}; }
  static Stream& stream(const Queue& queue) { return queue.stream(); }
  static Queue queue(std::unique_ptr<Stream> stream, const Context& context);
};

inline const Layout& layout_of(const Tensor& tensor) { return Internals::layout(tensor); }
inline Allocation& allocation_of(const Tensor& tensor) { return *Internals::allocation(tensor); }
inline cl_mem memory_of(const Tensor& tensor) { return allocation_of(tensor).memory(); }
inline History* history_of(const Tensor& tensor) { return allocation_of(tensor).history(); }

inline std::size_t byte_offset(const Tensor& tensor) {
  return static_cast<std::size_t>(tensor.offset()) * size_of(tensor.dtype());
}
inline std::size_t byte_size(const Tensor& tensor) {
  return static_cast<std::size_t>(tensor.size()) * size_of(tensor.dtype());
}

/// Whether the first element's address is a multiple of `alignment`.
inline bool is_aligned(const Tensor& tensor, std::size_t alignment) {
  return allocation_of(tensor).is_aligned(alignment, byte_offset(tensor));
}
/// Refuses a view of the application's memory whose elements a kernel could not load.
void check_alignment(const Tensor& tensor, std::string_view operation);

/// Another view of the same memory.
inline Tensor with_layout(const Tensor& tensor, const Layout& layout) {
  return Internals::tensor(Internals::allocation(tensor), layout);
}

inline bool may_overlap(const Tensor& a, const Tensor& b) {
  return &allocation_of(a) == &allocation_of(b) && may_overlap(layout_of(a), layout_of(b));
}

inline bool is_same_view(const Tensor& a, const Tensor& b) {
  return &allocation_of(a) == &allocation_of(b) && same_elements(layout_of(a), layout_of(b));
}

}  // namespace gpucompute::detail
