#include "runtime/plan_builder.hpp"

namespace gpucompute::detail {

void PlanBuilder::launch(const std::shared_ptr<CompiledKernel>& kernel, const Range& range,
                         std::span<const Binding> bindings, std::string_view name) {
  Plan::Launch launch{kernel, range, {}, std::string(name)};
  launch.arguments.reserve(bindings.size());
  for (const auto& binding : bindings) launch.arguments.push_back(argument_of(binding));
  plan_.commands_.emplace_back(std::move(launch));
}

void PlanBuilder::copy(const Tensor& to, const Tensor& from) {
  plan_.commands_.emplace_back(Plan::Copy{view_of(to), view_of(from)});
}

void PlanBuilder::zero(const Tensor& tensor) {
  plan_.commands_.emplace_back(Plan::Fill{view_of(tensor)});
}

void PlanBuilder::launch_unbuilt(BuildKernel build, const Range& range,
                                 std::span<const Binding> bindings, std::string_view name) {
  unbuilt_.emplace_back(plan_.commands_.size(), std::move(build));
  launch(nullptr, range, bindings, name);
}

Plan PlanBuilder::finish(const Tensor& result) {
  for (const auto& [command, build] : unbuilt_)
    std::get<Plan::Launch>(plan_.commands_[command]).kernel = build();
  if (result) plan_.result_ = view_of(result);
  // A scalar that no launch took may have been folded into a constant on the way.
  plan_.is_reusable_ &= used_scalars_.size() == scalars_.size();
  return std::move(plan_);
}

Plan::Slot PlanBuilder::slot_of(const Tensor& tensor) {
  const auto& memory = allocation_of(tensor);
  for (std::size_t index = 0; index < tensors_.size(); ++index) {
    if (&allocation_of(*tensors_[index]) == &memory) return Plan::Slot{index};
  }
  const auto command = plan_.commands_.size();
  std::size_t index = 0;
  while (index < temporaries_.size() && &allocation_of(temporaries_[index]) != &memory) ++index;
  if (index == temporaries_.size()) {
    temporaries_.push_back(tensor);
    if (memory.is_placeholder()) {
      plan_.temporaries_.push_back(
          {static_cast<const Placeholder&>(memory).bytes, command, command});
    } else {
      plan_.temporaries_.push_back({0, command, command, tensor});
      plan_.is_reusable_ = false;
    }
  }
  plan_.temporaries_[index].last_command = command;
  return Plan::Slot{tensors_.size() + index};
}

Plan::Argument PlanBuilder::argument_of(const Binding& binding) {
  Plan::Argument argument{.role = binding.role, .traffic = traffic_of({&binding, 1})};
  if (binding.tensor != nullptr) argument.slot = slot_of(*binding.tensor);
  if (binding.role == Binding::Role::value)
    argument.value.assign(static_cast<const char*>(binding.value.data), binding.value.size);
  for (std::size_t at = 0; at < binding.scalars.size(); ++at) {
    const auto ours = std::ranges::find(scalars_, binding.scalars[at]);
    if (ours == scalars_.end()) continue;
    const auto scalar = static_cast<std::size_t>(ours - scalars_.begin());
    used_scalars_.insert(scalar);
    argument.scalars.push_back({scalar, binding.first_scalar_word + at});
  }
  return argument;
}

}  // namespace gpucompute::detail
