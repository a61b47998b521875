#include "launch/pointers.hpp"

#include "launch/offset_kernel.hpp"
#include "ops/map.hpp"

namespace gpucompute::detail {
namespace {

/// The bits of each real or imaginary part, which compare equal only if they are the same.
std::vector<Tensor> bits_of(const Tensor& tensor) {
  const auto parts = is_complex(tensor.dtype()) ? 2 : 1;
  auto layout = layout_of(tensor);
  layout.dtype = *narrowest(Kind::unsigned_integer, size_of(real_of(tensor.dtype())));
  for (int axis = 0; axis < rank_of(layout.shape); ++axis) layout.strides[axis] *= parts;
  layout.offset *= parts;
  std::vector<Tensor> views;
  for (int part = 0; part < parts; ++part, ++layout.offset)
    views.push_back(with_layout(tensor, layout));
  return views;
}

}  // namespace

void Pointers::add(std::size_t index, const Parameter& parameter, const Tensor& tensor) {
  pointers_.push_back({index, parameter, tensor});
}

void Pointers::launch(const Range& range, std::vector<RawArgument> arguments) {
  for (auto& pointer : pointers_) {
    if (!pointer.is_placed() && pointer.tensor.is_contiguous())
      place_directly(pointer, pointer.tensor);
  }
  const auto offset_kernel = place_by_offsets();
  std::vector<History*> reads;
  std::vector<History*> writes;
  for (auto& pointer : pointers_) {
    if (!pointer.is_placed()) place_copy(pointer);
    arguments[pointer.index] = raw(pointer.memory);
    if (offset_kernel && pointer.parameter.space == Space::global)
      arguments.push_back(raw(pointer.offset));
    (pointer.parameter.is_const ? reads : writes)
        .push_back(history_of(pointer.copy ? pointer.copy : pointer.tensor));
  }
  try {
    stream_.launch_raw(offset_kernel ? *offset_kernel : kernel_, range, arguments, {reads, writes},
                       kernel_.name());
  } catch (const Error&) {
    blame_constant_arguments();  // Only now, because some drivers take more than they report.
    throw;
  }
  for (const auto& pointer : pointers_) copy_back(pointer);
}

void Pointers::blame_constant_arguments() const {
  const auto limit = stream_.device().limits().constant_bytes;
  for (const auto& pointer : pointers_) {
    if (pointer.parameter.space == Space::constant && byte_size(pointer.tensor) > limit) {
      fail(
          "launch of {}: the {} bytes for parameter `{}` are over the device's {} bytes of "
          "constant memory; declare it `global const`",
          kernel_.name(), byte_size(pointer.tensor), declaration_of(pointer.parameter), limit);
    }
  }
}

bool Pointers::is_aligned_for_the_kernel(const Tensor& contiguous) const {
  if (is_aligned(contiguous, stream_.device().limits().buffer_alignment)) return true;
  const auto suits = [&](const Pointer& pointer) {
    return !is_same_view(pointer.tensor, contiguous) ||
           (pointer.parameter.type_class == TypeClass::numeric &&
            is_aligned(contiguous, pointer.parameter.bytes));
  };
  return std::ranges::all_of(pointers_, suits) && !kernel_.may_widen_pointers();
}

bool Pointers::place_directly(Pointer& pointer, const Tensor& contiguous) const {
  const auto offset = byte_offset(contiguous);
  const auto alignment = stream_.device().limits().buffer_alignment;
  if (offset % alignment != 0 || !is_aligned_for_the_kernel(contiguous)) return false;
  // All of a buffer counts against the limit on constant memory, however little of it is the view.
  if (offset == 0 && pointer.parameter.space != Space::constant) {
    pointer.memory = memory_of(contiguous);
    return true;
  }
  const cl_buffer_region region{offset, byte_size(contiguous)};
  cl_int status = CL_SUCCESS;
  pointer.sub_buffer = retained<cl::Buffer>(memory_of(contiguous))
                           .createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  check(status, kernel_.name());
  pointer.memory = pointer.sub_buffer.get();
  return true;
}

bool Pointers::can_take_offset(const Pointer& pointer) const {
  const auto& parameter = pointer.parameter;
  // A copy keeps an input apart from an output that it partly overlaps.
  const auto is_shifted_onto = [&](const Pointer& other) {
    return other.parameter.is_const != parameter.is_const &&
           may_overlap(other.tensor, pointer.tensor) && !is_same_view(other.tensor, pointer.tensor);
  };
  return pointer.tensor.is_contiguous() && parameter.space == Space::global &&
         parameter.type_class == TypeClass::numeric &&
         is_aligned(pointer.tensor, parameter.bytes) &&
         std::ranges::none_of(pointers_, is_shifted_onto);
}

std::shared_ptr<CompiledKernel> Pointers::place_by_offsets() {
  std::shared_ptr<CompiledKernel> offset_kernel;
  for (auto& pointer : pointers_) {
    // One view that is passed twice must go the same way both times.
    const auto needs_a_copy = [&](const Pointer& other) {
      return is_same_view(other.tensor, pointer.tensor) && !can_take_offset(other);
    };
    if (pointer.is_placed() || std::ranges::any_of(pointers_, needs_a_copy)) continue;
    offset_kernel =
        kernel_.with_offsets([&] { return build_offset_kernel(stream_.device(), kernel_); });
    if (!offset_kernel) break;
    pointer.memory = memory_of(pointer.tensor);
    pointer.offset = byte_offset(pointer.tensor);
  }
  return offset_kernel;
}

void Pointers::place_copy(Pointer& pointer) {
  const auto is_twin = [&](const Pointer& other) {
    return is_same_view(other.tensor, pointer.tensor);
  };
  // One view that is passed twice is one piece of memory to the kernel too.
  const auto twin = std::ranges::find_if(
      pointers_, [&](const Pointer& other) { return other.copy && is_twin(other); });
  pointer.copy = twin != pointers_.end() ? twin->copy : eval(stream_, pointer.tensor);
  const bool has_rival = std::ranges::any_of(pointers_, [&](const Pointer& other) {
    const bool shares_the_copy = is_twin(other) && (other.copy || !other.is_placed());
    return !other.parameter.is_const && !shares_the_copy &&
           may_overlap(other.tensor, pointer.tensor);
  });
  if (has_rival && !pointer.parameter.is_const) pointer.original = eval(stream_, pointer.copy);
  place_directly(pointer, pointer.copy);
}

void Pointers::copy_back(const Pointer& pointer) const {
  if (!pointer.copy || pointer.parameter.is_const) return;
  if (!pointer.original) return assign(stream_, pointer.tensor, pointer.copy);
  // Only what the kernel changed goes back, so that its writes through other pointers stay.
  const auto target = bits_of(pointer.tensor);
  const auto after = bits_of(pointer.copy);
  const auto before = bits_of(pointer.original);
  for (std::size_t part = 0; part < target.size(); ++part)
    assign(stream_, target[part], where(after[part] != before[part], after[part], target[part]));
}

}  // namespace gpucompute::detail
