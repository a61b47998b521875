#pragma once

#include <functional>

#include "runtime/plan.hpp"

namespace gpucompute::detail {

/// Collects commands into a Plan. It allocates no device memory and enqueues nothing: its new
/// tensors are placeholders, and every placeholder that a command uses becomes a temporary.
class PlanBuilder final : public Encoder {
 public:
  /// `tensors` and `scalars` become the plan's slots, in this order. The scalars are given by their
  /// addresses, as in a Binding. Both lists must outlive the builder.
  explicit PlanBuilder(Device& device, std::span<const Tensor* const> tensors = {},
                       std::span<const void* const> scalars = {})
      : Encoder(device), tensors_(tensors), scalars_(scalars) {}

  void launch(const std::shared_ptr<CompiledKernel>& kernel, const Range& range,
              std::span<const Binding> bindings, std::string_view name) override;
  void copy(const Tensor& to, const Tensor& from) override;
  void zero(const Tensor& tensor) override;
  void keep(std::shared_ptr<const void> owner) override { plan_.kept_.push_back(std::move(owner)); }

  /// For a caller that cannot wait for the compiler. `finish` calls `build`.
  using BuildKernel = std::function<std::shared_ptr<CompiledKernel>()>;
  void launch_unbuilt(BuildKernel build, const Range& range, std::span<const Binding> bindings,
                      std::string_view name);

  /// Call once. A run of the plan gives its own counterpart of `result`.
  Plan finish(const Tensor& result = {});

 private:
  Tensor allocate(const Layout& contiguous) override { return placeholder(contiguous); }
  /// Also notes that the next command uses it.
  Plan::Slot slot_of(const Tensor& tensor);
  Plan::View view_of(const Tensor& tensor) { return {slot_of(tensor), layout_of(tensor)}; }
  Plan::Argument argument_of(const Binding& binding);

  std::span<const Tensor* const> tensors_;
  std::span<const void* const> scalars_;
  std::set<std::size_t> used_scalars_;
  std::vector<Tensor> temporaries_;  // Held, so that no other takes the address of one.
  std::vector<std::pair<std::size_t, BuildKernel>> unbuilt_;  // By command.
  Plan plan_;
};

}  // namespace gpucompute::detail
