#include "runtime/plan.hpp"

#include <cstring>
#include <forward_list>

#include "core/inline_vector.hpp"

namespace gpucompute::detail {
namespace {

/// One run of a plan: what is in its slots.
class Run {
 public:
  Run(Encoder& encoder, const PlanArguments& arguments, std::size_t temporaries)
      : encoder_(encoder), arguments_(arguments), temporaries_(temporaries) {}

  Tensor& temporary(std::size_t index) { return temporaries_[index]; }
  Tensor view(const Plan::View& view) const { return with_layout(*in(view.slot), view.layout); }

  void operator()(const Plan::Copy& copy) const { encoder_.copy(view(copy.to), view(copy.from)); }
  void operator()(const Plan::Fill& fill) const { encoder_.zero(view(fill.target)); }
  void operator()(const Plan::Launch& launch) const {
    InlineVector<Binding, max_bindings> bindings;
    std::forward_list<std::string> completed;
    for (const auto& argument : launch.arguments) {
      const auto& value = argument.scalars.empty()
                              ? argument.value
                              : completed.emplace_front(with_scalars(argument));
      bindings
          .emplace_back(argument.role, in(argument.slot), RawArgument{value.data(), value.size()})
          .traffic = argument.traffic;
    }
    encoder_.launch(launch.kernel, launch.range, bindings, launch.name);
  }

 private:
  const Tensor* in(Plan::Slot slot) const {
    if (slot == Plan::Slot::null) return nullptr;
    const auto index = static_cast<std::size_t>(slot);
    const auto& tensors = arguments_.tensors;
    return index < tensors.size() ? tensors[index] : &temporaries_[index - tensors.size()];
  }

  std::string with_scalars(const Plan::Argument& argument) const {
    constexpr auto word_bytes = sizeof(std::uint64_t);
    auto value = argument.value;
    for (const auto& [scalar, word] : argument.scalars)
      std::memcpy(&value[word * word_bytes], &arguments_.scalars[scalar], word_bytes);
    return value;
  }

  Encoder& encoder_;
  const PlanArguments& arguments_;
  std::vector<Tensor> temporaries_;
};

}  // namespace

Tensor Plan::run(Encoder& encoder, const PlanArguments& arguments) const {
  Run run(encoder, arguments, temporaries_.size());
  for (const auto& owner : kept_) encoder.keep(owner);
  // The result counts as used by a command after the last.
  for (std::size_t at = 0;; ++at) {
    for (std::size_t index = 0; index < temporaries_.size(); ++index) {
      if (temporaries_[index].last_command + 1 == at) run.temporary(index) = Tensor();
    }
    for (std::size_t index = 0; index < temporaries_.size(); ++index) {
      const auto& [bytes, first_command, last_command, built_in] = temporaries_[index];
      if (first_command == at) run.temporary(index) = built_in ? built_in : encoder.scratch(bytes);
    }
    if (at == commands_.size()) return result_ ? run.view(*result_) : Tensor();
    std::visit(run, commands_[at]);
  }
}

std::vector<KernelInfo> Plan::explain() const {
  std::vector<KernelInfo> entries;
  for (const auto& command : commands_) {
    if (const auto* launch = std::get_if<Launch>(&command)) {
      auto& entry = entries.emplace_back(KernelInfo{launch->name, 0, 0});
      for (const auto& argument : launch->arguments) {
        entry.bytes_read += argument.traffic.read;
        entry.bytes_written += argument.traffic.written;
      }
    } else if (const auto* copy = std::get_if<Copy>(&command)) {
      entries.push_back({"copy", footprint(copy->from.layout), footprint(copy->to.layout)});
    } else {
      entries.push_back({"fill", 0, footprint(std::get<Fill>(command).target.layout)});
    }
  }
  return entries;
}

std::uint64_t Plan::scratch_bytes() const {
  std::uint64_t most = 0;
  for (std::size_t at = 0; at < commands_.size(); ++at) {
    std::uint64_t held = 0;
    for (const auto& [bytes, first_command, last_command, built_in] : temporaries_) {
      const bool is_result = last_command == commands_.size();
      if (!is_result && first_command <= at && at <= last_command) held += bytes;
    }
    most = std::max(most, held);
  }
  return most;
}

}  // namespace gpucompute::detail
