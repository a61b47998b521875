#pragma once

#include <gpucompute/queue.hpp>
#include <variant>

#include "runtime/encoder.hpp"

namespace gpucompute::detail {

/// What goes into the slots of a plan.
struct PlanArguments {
  std::span<const Tensor* const> tensors = {};
  std::span<const std::uint64_t> scalars = {};
};

/// Device work as a value: commands that own their kernels, with slots where buffers and scalars
/// go. A PlanBuilder makes one. It never changes afterwards, so threads and queues may share it.
class Plan {
 public:
  /// A buffer: one for each tensor that the plan was made for, and then one for each temporary.
  enum class Slot : std::size_t { null = SIZE_MAX };
  struct View {
    Slot slot;
    Layout layout;
  };

  struct ScalarUse {
    std::size_t scalar;  // Which of the plan's.
    std::size_t word;    // Where it goes in the argument, counted in 8 bytes.
  };
  struct Argument {
    Binding::Role role;
    Slot slot = Slot::null;
    std::string value = {};
    std::vector<ScalarUse> scalars = {};
    Traffic traffic = {};
  };

  struct Launch {
    std::shared_ptr<CompiledKernel> kernel;
    Range range;
    std::vector<Argument> arguments;
    std::string name;
  };
  struct Copy {
    View to, from;
  };
  struct Fill {
    View target;
  };
  using Command = std::variant<Launch, Copy, Fill>;

  /// The tensors must have the layouts, the alignment and the sharing of memory of those that the
  /// plan was made for. Gives the result, if the builder was told of one.
  Tensor run(Encoder& encoder, const PlanArguments& arguments = {}) const;

  const std::vector<Command>& commands() const { return commands_; }
  /// One entry for each command.
  std::vector<KernelInfo> explain() const;
  /// The most memory that a run holds at once, not counting its arguments and its result.
  std::uint64_t scratch_bytes() const;
  /// False if it has a tensor or a scalar built in, and so is right only for the call that made it.
  bool is_reusable() const { return is_reusable_; }

 private:
  friend class PlanBuilder;

  /// Allocated for its first command, and freed after its last.
  struct Temporary {
    std::uint64_t bytes;
    std::size_t first_command, last_command;
    Tensor built_in = {};  // Stands here in place of new memory.
  };

  std::vector<Temporary> temporaries_;
  std::vector<Command> commands_;
  std::optional<View> result_;
  std::vector<std::shared_ptr<const void>> kept_;
  bool is_reusable_ = true;
};

}  // namespace gpucompute::detail
