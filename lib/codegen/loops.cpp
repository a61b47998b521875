#include "codegen/loops.hpp"

#include <bit>

namespace gpucompute::detail {

Dims leading_strides(const Formula& formula, const Dims& shape) {
  Dims strides = contiguous_strides(shape);
  std::int64_t most = 0;
  for (const auto& operand : formula.operands) {
    if (operand.kind != OperandKind::value) continue;
    std::int64_t bytes = item_bytes(operand.dtype);
    for (int axis = 0; axis < rank_of(shape); ++axis)
      bytes *= operand.strides[axis] != 0 ? shape[axis] : 1;
    if (bytes > most) strides = operand.strides;
    most = std::max(most, bytes);
  }
  return strides;
}

Dims slowest_first(const Dims& axes, const Dims& strides) {
  const auto reach = [&](std::int64_t axis) {
    return static_cast<std::uint64_t>(std::abs(strides[static_cast<int>(axis)])) -
           1;  // 0 wraps to the top.
  };
  Dims order = axes;
  for (int next = 1; next < rank_of(order); ++next) {
    for (int at = next; at > 0 && reach(order[at - 1]) < reach(order[at]); --at)
      std::swap(order[at - 1], order[at]);
  }
  return order;
}

void Loops::add(const Dims& shape, const Dims& axes) {
  const auto first = loops_.size();
  const auto operands = formula_.operands.size();
  for (const auto axis : axes) {
    Loop loop;
    loop.length = shape[static_cast<int>(axis)];
    if (loop.length == 1) continue;
    Loop* slower = loops_.size() > first ? &loops_[loops_.size() - 1] : nullptr;
    for (std::size_t at = 0; at < operands; ++at) {
      loop.strides[at] = formula_.operands[at].strides[static_cast<int>(axis)];
      if (slower != nullptr && slower->strides[at] != loop.strides[at] * loop.length)
        slower = nullptr;
    }
    if (slower != nullptr) {
      loop.length *= slower->length;
      *slower = loop;
    } else {
      loops_.push_back(loop);
    }
  }
  // Strides of 1 let a single element share the kernel of contiguous tensors.
  if (loops_.size() == first) loops_.push_back({1, {}}).strides.fill(1);
}

void Loops::move_next_to_last(std::size_t loop) {
  std::rotate(loops_.begin() + loop, loops_.begin() + loop + 1, loops_.end() - 1);
}

void Loops::set_lanes(std::size_t loop, int preferred_group, Lanes which) {
  lane_loop_ = loop;
  may_interleave_ = which == Lanes::any && !device_.is_cpu();
  group_ = static_cast<int>(device_.group_size_up_to(static_cast<std::size_t>(preferred_group)));
  std::int64_t widest = 1;
  for (std::size_t at = 0; at < formula_.operands.size(); ++at) {
    const auto& operand = formula_.operands[at];
    // Such as the indices of whole rows, which are loaded once for all lanes.
    const bool is_shared = operand.kind == OperandKind::value && stride(at, loop) == 0;
    if (operand.tensor != nullptr && !is_shared)
      widest = std::max(widest, item_bytes(operand.dtype));
  }
  // 16 bytes is a GPU's widest access, and 64 a CPU's cache line. Long formulas get fewer copies.
  const std::int64_t chunk_bytes = device_.is_cpu() ? 64 : 16;
  const bool has_few =
      formula_.instructions.size() > 24 || (which == Lanes::neighbours && !device_.is_cpu());
  lanes_ = which == Lanes::one
               ? 1
               : static_cast<int>(std::min<std::int64_t>(chunk_bytes / widest, has_few ? 4 : 16));
}

void Loops::fit_local_memory(std::int64_t bytes_per_item) {
  constexpr std::int64_t guaranteed_bytes = 32 << 10;  // By OpenCL 1.2.
  while (group_ > 1 && group_ * bytes_per_item > guaranteed_bytes) group_ /= 2;
}

std::int64_t Loops::count(std::size_t loop) const {
  const auto length = loops_[loop].length;
  return loop == lane_loop_
             ? (length + lanes_ - 1) >> std::countr_zero(static_cast<unsigned>(lanes_))
             : length;
}

std::int64_t Loops::count(std::size_t first, std::size_t stop) const {
  std::int64_t total = 1;
  for (auto loop = first; loop < stop; ++loop) total *= count(loop);
  return total;
}

LaneAccess Loops::access(std::size_t operand) const {
  const auto kind = formula_.operands[operand].kind;
  if (kind >= OperandKind::pointer) return LaneAccess::fixed;
  const auto step = stride(operand, lane_loop_);
  if (step == 1) return kind == OperandKind::value ? LaneAccess::packed : LaneAccess::adjacent;
  return step == 0 ? LaneAccess::fixed : LaneAccess::strided;
}

void Loops::append_key(std::string& key) const {
  for (std::size_t operand = 0; operand < formula_.operands.size(); ++operand)
    key += static_cast<char>(access(operand));
  key += {static_cast<char>(formula_.operands.size()), static_cast<char>(rank()),
          static_cast<char>(lane_loop_), static_cast<char>(lanes_)};
}

bool Loops::is_aligned() const {
  std::int64_t all_steps = 0;
  for (std::size_t operand = 0; operand < formula_.operands.size(); ++operand) {
    if (access(operand) != LaneAccess::packed) continue;
    const auto& [kind, tensor, dtype, offset, strides] = formula_.operands[operand];
    if (!allocation_of(*tensor).is_aligned(size_of(dtype) * static_cast<std::size_t>(lanes_)))
      return false;
    all_steps |= offset;
    for (std::size_t loop = 0; loop < rank(); ++loop) {
      if (loop != lane_loop_ && loops_[loop].length > 1) all_steps |= stride(operand, loop);
    }
  }
  return (all_steps & (lanes_ - 1)) == 0;
}

std::int64_t& Loops::write_walk(Words& words) const {
  const auto& operands = formula_.operands;

  for (std::size_t loop = 0; loop < rank(); ++loop) words.push_back(count(loop));
  for (const auto& operand : operands) words.push_back(operand.offset);
  for (std::size_t operand = 0; operand < operands.size(); ++operand) {
    for (const auto& loop : loops_) words.push_back(loop.strides[operand]);
  }
  const bool aligned = is_aligned();
  const bool interleaves = !aligned && may_interleave_;
  auto& first_group = words.push_back(0);
  words.push_back(loops_[lane_loop_].length);
  words.push_back(aligned ? 1 : 0);
  words.push_back(interleaves ? 1 : lanes_);
  words.push_back(interleaves ? count(lane_loop_) : 1);

  for (const auto word : formula_.scalar_words) words.push_back(static_cast<std::int64_t>(word));
  if (formula_.scalar_words.empty()) words.push_back(0);
  return first_group;
}

std::size_t Loops::walk_bytes() const {
  Words words;
  write_walk(words);
  return std::span(words).size_bytes();
}

std::int64_t& Loops::bind(Bindings& bindings, Words& words, RawArgument job) const {
  auto& first_group = write_walk(words);
  const auto first_scalar_word = words.size() - formula_.scalar_words.size();
  for (const auto word :
       std::span(static_cast<const std::int64_t*>(job.data), job.size / sizeof words[0]))
    words.push_back(word);

  for (const auto& input : std::span(formula_.operands).subspan(1))
    bindings.push_back(
        {input.kind == OperandKind::log ? Binding::Role::index_log : Binding::Role::input,
         input.tensor});
  bindings.push_back({.role = Binding::Role::value,
                      .value = {words.begin(), words.size() * sizeof(std::int64_t)},
                      .scalars = formula_.scalar_sources,
                      .first_scalar_word = first_scalar_word});
  return first_group;
}

void Loops::launch(Encoder& encoder, const std::shared_ptr<CompiledKernel>& kernel,
                   std::int64_t groups, std::initializer_list<const Tensor*> outputs,
                   RawArgument job) const {
  Bindings bindings;
  for (const auto* output : outputs) bindings.push_back({Binding::Role::output, output});
  Words words;
  auto& first_group = bind(bindings, words, job);
  const auto most = device_.limits().launch_size / group_;
  for (; first_group < groups; first_group += most) {
    encoder.launch(kernel, linear_range(std::min(groups - first_group, most), group_), bindings,
                   kernel->program().name);
  }
}

}  // namespace gpucompute::detail
