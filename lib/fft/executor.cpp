#include "fft/executor.hpp"

#include "ops/map.hpp"

namespace gpucompute::detail {

Tensor Executor::allocate(const Dims& shape, DType dtype, const Dims& order) {
  routine.reset();
  auto layout = contiguous_layout(shape, dtype);
  const Dims strides = contiguous_strides(pick(shape, order));
  for (int at = 0; at < rank_of(order); ++at)
    layout.strides[static_cast<int>(order[at])] = strides[at];
  if (rehearsal_ == nullptr) return with_layout(stream_.empty(shape, dtype, request_.name), layout);
  auto stand_in = with_layout(stream_.scratch(0), layout);
  rehearsal_->temporary_bytes += byte_size(stand_in);
  return stand_in;
}

void Executor::exclude_from_scratch(const Tensor& result) {
  if (rehearsal_ != nullptr) rehearsal_->temporary_bytes -= byte_size(result);
}

void Executor::assign(const Tensor& out, const Expr& value) {
  routine.reset();
  if (rehearsal_ == nullptr) detail::assign(stream_, out, value, request_.name);
}

Tensor Executor::materialize(const Expr& value) {
  if (const auto* tensor = as_tensor(value)) return *tensor;
  auto result = allocate(value.shape(), value.dtype(), axis_range(0, rank_of(value.shape())));
  assign(result, value);
  return result;
}

Step Executor::place(Step step, const Tensor& input, const Tensor& output) {
  step.is_in_place =
      &allocation_of(input) == &allocation_of(output) && byte_offset(input) == byte_offset(output);
  const auto offset = std::max(input.offset(), output.offset());
  if (offset != 0)
    step.offsets = offset >= (std::int64_t{1} << 29) ? Offsets::large : Offsets::small;

  return step;
}

std::shared_ptr<VkfftPlan> Executor::plan(int axis, const Step& placed) {
  if (request_.tuning.empty())
    return plans_.get(stream_, placed, request_.tuning, request_.on_wrong);
  // VkFFT has a groupedBatch for each axis, counted from the last.
  auto settings = request_.tuning;
  const auto own =
      settings.find(fmt::format("groupedBatch{}", rank_of(request_.output_shape) - 1 - axis));
  if (own != settings.end()) settings["groupedBatch"] = own->second;
  return plans_.get(stream_, placed, settings, request_.on_wrong);
}

void Executor::run(int axis, const Step& step, const Tensor& input, const Tensor& output) {
  const Step placed = place(step, input, output);
  const auto chosen = plan(axis, placed);

  if (rehearsal_ != nullptr) {
    rehearsal_->steps.push_back({axis, placed, chosen->facts()});
  } else {
    chosen->run(stream_, input, output);
    if (routine) routine->moves.push_back({chosen, !placed.is_in_place});
  }
}

}  // namespace gpucompute::detail
