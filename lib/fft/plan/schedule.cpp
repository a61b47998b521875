#include "fft/plan/schedule.hpp"

#include "expr/reindex.hpp"
#include "fft/plan/scaling.hpp"

namespace gpucompute::detail {
namespace {

/// Contiguous, once its axes are put in some order.
bool is_dense(const Layout& layout) {
  return is_contiguous(layout) || is_contiguous(transpose(layout, memory_order(layout)));
}

/// Whether two layouts of one shape differ in their offsets at most.
bool is_arranged_alike(Layout layout, const Layout& other) {
  layout.offset = other.offset;
  return layout.dtype == other.dtype && same_elements(layout, other);
}

/// A dense layout whose fastest axis is `axis`, with rows of another length and type.
Layout with_rows(Layout layout, int axis, std::int64_t length, DType dtype) {
  for (int other = 0; other < rank_of(layout.shape); ++other) {
    if (other != axis) layout.strides[other] = layout.strides[other] / layout.shape[axis] * length;
  }
  layout.shape[axis] = length;
  layout.dtype = dtype;
  return layout;
}

/// The real rows that an in-place transform keeps in the memory of this spectrum.
Tensor real_rows_of(const Tensor& spectrum, int axis, std::int64_t length) {
  auto layout =
      with_rows(layout_of(spectrum), axis, 2 * spectrum.shape()[axis], real_of(spectrum.dtype()));
  layout.shape[axis] = length;
  layout.offset *= 2;
  return with_layout(spectrum, layout);
}

/// Completes `step` with where its tensors lie.
Step placed(Step step, const Tensor& input, const Tensor& output) {
  step.is_in_place =
      &allocation_of(input) == &allocation_of(output) && byte_offset(input) == byte_offset(output);
  const auto offset = std::max(input.offset(), output.offset());
  if (offset != 0)
    step.offsets = offset >= (std::int64_t{1} << 29) ? Offsets::large : Offsets::small;
  return step;
}

/// A dense placeholder whose strides fall in the given order of axes.
Tensor temporary(const Dims& shape, DType dtype, const Dims& order) {
  auto layout = contiguous_layout(shape, dtype);
  const Dims strides = contiguous_strides(pick(shape, order));
  for (int at = 0; at < rank_of(order); ++at)
    layout.strides[static_cast<int>(order[at])] = strides[at];
  return placeholder(layout);
}

class ScheduleBuilder {
 public:
  ScheduleBuilder(const FftRequest& request, const TraitsOfStep& traits_of)
      : request_(request),
        call_(request.call),
        traits_of_(traits_of),
        scaling_(request),
        given_(as_tensor(call_.x)),
        rank_(rank_of(request.output_shape)) {}

  Schedule build() {
    auto result = transform();
    pair_fastest_axes();
    return {std::move(stages_), std::move(result)};
  }

 private:
  Tensor transform() {
    if (product(request_.output_shape) == 0) return call_.out ? call_.out : new_result();
    const bool has_real_axis = call_.kind == StepKind::r2c || call_.kind == StepKind::c2r;
    if (has_real_axis && request_.lengths[-1] > 1) {
      real_axis_ = static_cast<int>(request_.axes[-1]);
      return deliver(call_.kind == StepKind::r2c ? real_to_complex() : complex_to_real());
    }
    // A real axis of length 1 is a change of type and no more.
    return deliver(
        same_type(has_real_axis ? complex_of(request_.input_dtype) : request_.input_dtype));
  }

  Tensor same_type(DType dtype) {
    const Tensor work = workspace(dtype);
    const bool is_ready = given_ != nullptr && !scaling_.weighs_input() &&
                          is_same_view(*given_, work) && given_->dtype() == dtype;
    const bool is_direct =
        is_ready || (!scaling_.weighs_input() && can_read(layout_of(work), work));
    if (!is_direct) load(work);
    const Tensor& result = other_axes(is_direct ? *given_ : work, work);
    if (&result != &work) assign(work, result);
    return work;
  }

  Tensor real_to_complex() {
    const auto length = request_.lengths[-1];
    const Tensor spectrum = workspace(request_.output_dtype);
    Tensor source = real_rows_of(spectrum, real_axis_, length);
    if (can_read(with_rows(layout_of(spectrum), real_axis_, length, source.dtype()), spectrum) &&
        starts_at_a_pair(*given_)) {
      source = *given_;
    } else if (given_ == nullptr || given_->dtype() != source.dtype() ||
               !is_same_view(*given_, source)) {
      load(source);
    }
    add_step(real_axis_, real_step(StepKind::r2c, spectrum), source, spectrum);
    return other_axes(spectrum, spectrum);
  }

  Tensor complex_to_real() {
    const auto length = request_.lengths[-1];
    const auto& out = call_.out;
    const bool is_in_place = out && given_ != nullptr && given_->dtype() == request_.input_dtype &&
                             given_->shape() == request_.input_shape && has_dense_rows(*given_) &&
                             is_same_view(out, real_rows_of(*given_, real_axis_, length));
    Tensor result = is_in_place ? out : workspace(request_.output_dtype);
    Tensor spectrum = is_in_place ? *given_ : Tensor();
    const auto own_spectrum = [&] {
      if (!spectrum)
        spectrum =
            temporary(request_.input_shape, request_.input_dtype, memory_order(layout_of(result)));
      return spectrum;
    };
    const bool is_direct = is_in_place || can_read(with_rows(layout_of(result), real_axis_,
                                                             length / 2 + 1, request_.input_dtype),
                                                   result);
    if (!is_direct) load(own_spectrum());
    Tensor source = is_direct ? *given_ : spectrum;
    if (product(request_.lengths) > length) source = other_axes(source, own_spectrum());

    const Step step = real_step(StepKind::c2r, source);
    if (traits_of_(real_axis_, placed(step, source, result)).spoils_spectrum) {
      // The step gets a spectrum of its own, without the imaginary parts that scipy.fft ignores.
      if (!is_same_view(own_spectrum(), source)) assign(spectrum, source);
      source = spectrum;
      const auto parts = real_rows_of(spectrum, real_axis_, 2 * (length / 2 + 1));
      assign(parts.slice(real_axis_, 1, length % 2 == 0 ? length + 2 : 2, length), 0);
    }
    add_step(real_axis_, step, source, result);
    return result;
  }

  /// Runs the steps of all axes but the real one, so that the two fastest come side by side.
  /// Returns where the data then is.
  const Tensor& other_axes(const Tensor& source, const Tensor& work) {
    const auto& layout = layout_of(work);
    const Tensor* current = &source;
    const Dims order = request_.axes.size() == 1 ? request_.axes : memory_order(layout);
    for (int at = 0; at < rank_of(order); ++at) {
      const auto axis = static_cast<int>(order[ends_with_reals() ? at : -1 - at]);
      if (axis == real_axis_ || layout.shape[axis] == 1 || !has(request_.axes, axis)) continue;
      Step step =
          step_along(axis, layout, call_.kind >= StepKind::dct1 ? call_.kind : StepKind::c2c);
      if (step.is_trigonometric() && is_complex(layout.dtype)) {
        step.inner *= 2;  // The parts are transformed apart.
      } else if (step.is_trigonometric()) {
        step.pairs_rows = step.inner == 1 && mixes_neighbouring_rows(layout, axis);
      }
      add_step(axis, step, *current, work);
      current = &work;
    }
    return *current;
  }

  Step step_along(int axis, const Layout& layout, StepKind kind) const {
    const auto length = layout.shape[axis];
    const auto inner = layout.strides[axis];
    return {product(layout.shape) / (length * inner),
            length,
            inner,
            kind,
            is_double(layout.dtype),
            call_.is_inverse(),
            scaling_.steps_normalize()};
  }

  Step real_step(StepKind kind, const Tensor& spectrum) const {
    Step step = step_along(real_axis_, layout_of(spectrum), kind);
    step.length = request_.lengths[-1];
    step.pairs_rows = mixes_neighbouring_rows(layout_of(spectrum), real_axis_);
    return step;
  }

  /// Whether rows 2i and 2i + 1 along the fastest axis always belong to one transform.
  bool mixes_neighbouring_rows(const Layout& layout, int fastest) const {
    const auto row = layout.shape[fastest];
    return std::ranges::any_of(request_.axes, [&](std::int64_t axis) {
      const auto rows = layout.shape[static_cast<int>(axis)];
      return rows > 1 && layout.strides[static_cast<int>(axis)] == row &&
             (rows % 2 == 0 || rows * row == product(layout.shape));
    });
  }

  bool has_dense_rows(const Tensor& tensor) const {
    const auto& layout = layout_of(tensor);
    return is_dense(layout) && (real_axis_ < 0 || layout.strides[real_axis_] == 1);
  }

  /// Where the last step writes: `out` itself if a step can address it.
  Tensor workspace(DType dtype) {
    const auto& out = call_.out;
    const bool needs_pairs = call_.kind == StepKind::c2r;
    if (out && out.dtype() == dtype && has_dense_rows(out) &&
        (!needs_pairs || starts_at_a_pair(out)))
      return out;
    Dims order = axis_range(0, rank_);
    if (real_axis_ >= 0) order = concatenate(without(order, real_axis_), {real_axis_});
    return temporary(request_.output_shape, dtype, order);
  }

  /// Whether a step that writes `target` can read the input as it is.
  bool can_read(const Layout& wanted, const Tensor& target) const {
    return given_ != nullptr && is_arranged_alike(layout_of(*given_), wanted) &&
           !may_overlap(*given_, target);
  }

  /// Copies the input, cast, cropped, scaled and padded.
  void load(const Tensor& target) {
    const Dims shape = call_.x.shape();
    Expr values = call_.x;
    Tensor filled_part = target;
    for (int axis = 0; axis < rank_; ++axis) {
      if (shape[axis] > target.shape()[axis])
        values = sliced(values, axis, 0, target.shape()[axis]);
      filled_part = filled_part.slice(axis, 0, shape[axis]);
    }
    assign(filled_part, scaling_.applied_to_input(cast(values, target.dtype())));
    for (int axis = 0; axis < rank_; ++axis) {
      if (shape[axis] < target.shape()[axis]) assign(target.slice(axis, shape[axis], {}), 0);
    }
  }

  void pair_fastest_axes() {
    const auto is_step = [](const auto& stage) {
      return std::holds_alternative<AxisTransform>(stage);
    };
    const auto steps = std::ranges::count_if(stages_, is_step);
    if (steps < 2) return;
    const auto at = std::ranges::find_if(stages_, is_step) + (ends_with_reals() ? steps - 2 : 0);
    std::get<AxisTransform>(*at).may_join_next = is_step(at[1]);
  }

  bool ends_with_reals() const { return real_axis_ >= 0 && call_.kind == StepKind::c2r; }

  Tensor new_result() const {
    return placeholder(contiguous_layout(request_.output_shape, request_.output_dtype));
  }

  void leave_scaling_to_last_step() {
    auto* last = stages_.empty() ? nullptr : std::get_if<AxisTransform>(&stages_.back());
    if (last != nullptr && scaling_.is_pending() && traits_of_(last->axis, last->step).takes_factor)
      last->factor = scaling_.take_factor();
  }

  Tensor deliver(const Tensor& work) {
    leave_scaling_to_last_step();
    Tensor result = call_.out;
    if (!result && work.dtype() == request_.output_dtype && work.is_contiguous())
      result = with_layout(work, contiguous_layout(work.shape(), work.dtype()));
    if (!result) result = new_result();
    if (scaling_.is_pending() || !is_same_view(result, work)) {
      assign(result,
             scaling_.applied_to_output(is_complex(result.dtype()) ? Expr(work) : real(work)));
    }
    return result;
  }

  void assign(const Tensor& out, const Expr& value) {
    stages_.emplace_back(Assignment{out, value});
  }
  void add_step(int axis, const Step& step, const Tensor& input, const Tensor& output) {
    stages_.emplace_back(AxisTransform{axis, placed(step, input, output), input, output});
  }

  const FftRequest& request_;
  const FftCall& call_;
  const TraitsOfStep& traits_of_;
  std::vector<Schedule::Stage> stages_;
  Scaling scaling_;
  const Tensor* given_;  // The input, unless it is a formula.
  int rank_;
  int real_axis_ = -1;
};

}  // namespace

Schedule make_schedule(const FftRequest& request, const TraitsOfStep& traits_of) {
  return ScheduleBuilder(request, traits_of).build();
}

bool is_direct(const FftCall& call) {
  if (as_tensor(call.x) == nullptr) return false;
  const auto schedule = make_schedule(
      FftRequest(call), [](int, const Step&) { return StepTraits{.takes_factor = true}; });
  return std::ranges::none_of(
      schedule.stages, [](const auto& stage) { return std::holds_alternative<Assignment>(stage); });
}

}  // namespace gpucompute::detail
