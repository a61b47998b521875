// The private side of the public handles.
#pragma once

#include <gpucompute/queue.hpp>

namespace gpucompute::detail {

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

  static const auto& state(const Context& context) { return context.state_; }
  static Context context(std::shared_ptr<ContextState> state) { return {std::move(state), {}, {}}; }
  static Stream& stream(const Queue& queue) { return queue.stream(); }
  static Queue queue(std::unique_ptr<Stream> stream, const Context& context);
};

}  // namespace gpucompute::detail
