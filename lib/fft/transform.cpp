// Turns a request on any views into steps on dense memory, with as few copies as VkFFT allows.
#include "fft/transform.hpp"

#include "core/inline_vector.hpp"
#include "expr/node.hpp"
#include "fft/scaling.hpp"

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

/// VkFFT may take long real rows as complex numbers, which must be aligned.
bool starts_at_a_pair(const Tensor& real) {
  return real.offset() % 2 == 0 && is_aligned(real, 2 * size_of(real.dtype()));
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

class Transformer {
 public:
  Transformer(Stream& stream, PlanCache& plans, const FftRequest& request, Rehearsal* rehearsal)
      : request_(request),
        executor_(stream, plans, request, rehearsal),
        scaling_(request),
        given_(as_tensor(request.x)),
        rank_(rank_of(request.output_shape)) {}

  Tensor run() {
    if (product(request_.output_shape) == 0) return request_.out ? request_.out : allocate_result();
    const bool has_real_axis = request_.kind == StepKind::r2c || request_.kind == StepKind::c2r;
    if (has_real_axis && request_.lengths[-1] > 1) {
      real_axis_ = static_cast<int>(request_.axes[-1]);
      return deliver(request_.kind == StepKind::r2c ? real_to_complex() : complex_to_real());
    }
    // A real axis of length 1 is a change of type and no more.
    return deliver(
        same_type(has_real_axis ? complex_of(request_.input_dtype) : request_.input_dtype));
  }

  std::optional<Routine>& routine() { return executor_.routine; }

 private:
  Tensor same_type(DType dtype) {
    const Tensor work = workspace(dtype);
    const bool is_ready = given_ != nullptr && !scaling_.weighs_input() &&
                          is_same_view(*given_, work) && given_->dtype() == dtype;
    const bool is_direct =
        is_ready || (!scaling_.weighs_input() && can_read(layout_of(work), work));
    if (!is_direct) load(work);
    const Tensor& result = other_axes(is_direct ? *given_ : work, work);
    if (&result != &work) executor_.assign(work, result);
    return work;
  }

  Tensor real_to_complex() {
    const auto length = request_.lengths[-1];
    const Tensor spectrum = workspace(request_.output_dtype);
    Tensor source = real_rows_of(spectrum, real_axis_, length);
    if (can_read(with_rows(layout_of(spectrum), real_axis_, length, source.dtype()), spectrum) &&
        starts_at_a_pair(*given_)) {
      source = *given_;
    } else {
      load(source);  // Nothing to do in place.
    }
    executor_.run(real_axis_, real_step(StepKind::r2c, spectrum), source, spectrum);
    return other_axes(spectrum, spectrum);
  }

  Tensor complex_to_real() {
    const auto length = request_.lengths[-1];
    const auto& out = request_.out;
    const bool is_in_place = out && given_ != nullptr && given_->dtype() == request_.input_dtype &&
                             given_->shape() == request_.input_shape && has_dense_rows(*given_) &&
                             is_same_view(out, real_rows_of(*given_, real_axis_, length));
    Tensor result = is_in_place ? out : workspace(request_.output_dtype);
    Tensor spectrum = is_in_place ? *given_ : Tensor();
    const auto own_spectrum = [&] {
      if (!spectrum)
        spectrum = executor_.allocate(request_.input_shape, request_.input_dtype,
                                      memory_order(layout_of(result)));
      return spectrum;
    };
    const bool is_direct = is_in_place || can_read(with_rows(layout_of(result), real_axis_,
                                                             length / 2 + 1, request_.input_dtype),
                                                   result);
    if (!is_direct) load(own_spectrum());
    Tensor source = is_direct ? *given_ : spectrum;
    if (product(request_.lengths) > length) source = other_axes(source, own_spectrum());

    const Step step = real_step(StepKind::c2r, source);
    if (step.pairs_rows ||
        executor_.plan(real_axis_, Executor::place(step, source, result))->facts().passes > 1) {
      // These plans overwrite the spectrum, and use imaginary parts that scipy.fft ignores.
      executor_.assign(own_spectrum(), source);
      source = spectrum;
      const auto parts = real_rows_of(spectrum, real_axis_, 2 * (length / 2 + 1));
      executor_.assign(parts.slice(real_axis_, 1, length % 2 == 0 ? length + 2 : 2, length), 0);
    }
    executor_.run(real_axis_, step, source, result);
    return result;
  }

  /// Runs the steps of all axes but the real one, fastest first. Returns where the data then is.
  const Tensor& other_axes(const Tensor& source, const Tensor& work) {
    const auto& layout = layout_of(work);
    const Tensor* current = &source;
    const Dims order = request_.axes.size() == 1 ? request_.axes : memory_order(layout);
    for (int at = rank_of(order) - 1; at >= 0; --at) {
      const auto axis = static_cast<int>(order[at]);
      if (axis == real_axis_ || layout.shape[axis] == 1 || !has(request_.axes, axis)) continue;
      Step step =
          step_along(axis, layout, request_.kind >= StepKind::dct1 ? request_.kind : StepKind::c2c);
      if (step.is_trigonometric() && is_complex(layout.dtype)) {
        step.inner *= 2;  // The parts are transformed apart.
      } else if (step.is_trigonometric()) {
        step.pairs_rows = step.inner == 1 && mixes_neighbouring_rows(layout, axis);
      }
      executor_.run(axis, step, *current, work);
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
            request_.is_inverse(),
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

  /// Where the last step writes: `out` itself if VkFFT can address it.
  Tensor workspace(DType dtype) {
    const auto& out = request_.out;
    const bool needs_pairs = request_.kind == StepKind::c2r;
    if (out && out.dtype() == dtype && has_dense_rows(out) &&
        (!needs_pairs || starts_at_a_pair(out)))
      return out;
    Dims order = axis_range(0, rank_);
    if (real_axis_ >= 0) order = concatenate(without(order, real_axis_), {real_axis_});
    return executor_.allocate(request_.output_shape, dtype, order);
  }

  /// Whether a step that writes `target` can read the input as it is.
  bool can_read(const Layout& wanted, const Tensor& target) const {
    return given_ != nullptr && is_arranged_alike(layout_of(*given_), wanted) &&
           !may_overlap(*given_, target);
  }

  /// Copies the input, cast, cropped, scaled and padded.
  void load(const Tensor& target) {
    const Dims shape = request_.x.shape();
    Expr values = request_.x;
    Tensor filled_part = target;
    for (int axis = 0; axis < rank_; ++axis) {
      if (shape[axis] > target.shape()[axis])
        values = executor_.materialize(values).slice(axis, 0, target.shape()[axis]);
      filled_part = filled_part.slice(axis, 0, shape[axis]);
    }
    executor_.assign(filled_part, scaling_.applied_to_input(cast(values, target.dtype())));
    for (int axis = 0; axis < rank_; ++axis) {
      if (shape[axis] < target.shape()[axis])
        executor_.assign(target.slice(axis, shape[axis], {}), 0);
    }
  }

  Tensor allocate_result() {
    auto result =
        executor_.allocate(request_.output_shape, request_.output_dtype, axis_range(0, rank_));
    executor_.exclude_from_scratch(result);
    return result;
  }

  Tensor deliver(const Tensor& work) {
    Tensor result = request_.out;
    if (!result && work.dtype() == request_.output_dtype && work.is_contiguous()) {
      result = with_layout(work, contiguous_layout(work.shape(), work.dtype()));
      executor_.exclude_from_scratch(result);
    }
    if (!result) result = allocate_result();
    if (scaling_.is_pending() || !is_same_view(result, work)) {
      executor_.assign(
          result, scaling_.applied_to_output(is_complex(result.dtype()) ? Expr(work) : real(work)));
    }
    return result;
  }

  const FftRequest& request_;
  Executor executor_;
  Scaling scaling_;
  const Tensor* given_;  // The input, unless it is a formula.
  int rank_;
  int real_axis_ = -1;
};

/// False if a plan has left the cache. Nothing has run then.
bool replay(Stream& stream, const Routine& routine, const Tensor& input, const Tensor& output) {
  std::array<std::shared_ptr<VkfftPlan>, Dims::capacity> plans;
  for (std::size_t at = 0; at < routine.moves.size(); ++at) {
    plans.at(at) = routine.moves[at].plan.lock();
    if (!plans[at]) return false;
  }
  for (std::size_t at = 0; at < routine.moves.size(); ++at)
    plans[at]->run(stream, routine.moves[at].reads_input ? input : output, output);
  return true;
}

}  // namespace

Tensor run_transform(Stream& stream, PlanCache& plans, const FftRequest& request) {
  return Transformer(stream, plans, request, nullptr).run();
}

Tensor run_transform(Stream& stream, PlanCache& plans, Transform transform, const Expr& x,
                     const FftOptions& options, DefaultAxes default_axes) {
  const Tensor* input = as_tensor(x);
  if (input == nullptr || !options.out || !options.tuning.empty()) {
    return run_transform(stream, plans, FftRequest(stream, transform, x, options, default_axes));
  }
  InlineVector<std::int64_t, 80> words;
  const auto add = [&](const Dims& values) {
    words.push_back(std::ssize(values));
    for (const auto value : values) words.push_back(value);
  };
  const bool shares_memory = &allocation_of(*input) == &allocation_of(options.out);
  add({static_cast<int>(transform), static_cast<int>(default_axes), static_cast<int>(options.norm),
       shares_memory ? 1 : 0});
  add(options.axes);
  add(options.sizes);
  for (const Tensor* tensor : {input, &options.out}) {
    stream.check_input(*tensor, name_of_call(transform, default_axes));
    const auto& layout = layout_of(*tensor);
    words.push_back(static_cast<int>(layout.dtype));
    words.push_back(layout.offset);
    words.push_back(starts_at_a_pair(*tensor) ? 1 : 0);
    add(layout.shape);
    add(layout.strides);
  }
  const std::string_view key(reinterpret_cast<const char*>(words.begin()),
                             words.size() * sizeof words[0]);
  if (const auto known = plans.routines.find(key);
      known && replay(stream, *known, *input, options.out))
    return options.out;

  const FftRequest request(stream, transform, x, options, default_axes);
  Transformer transformer(stream, plans, request, nullptr);
  auto result = transformer.run();
  if (auto& routine = transformer.routine())
    plans.routines.insert(key, std::make_shared<Routine>(std::move(*routine)));
  return result;
}

Rehearsal rehearse_transform(Stream& stream, PlanCache& plans, const FftRequest& request) {
  Rehearsal rehearsal;
  Transformer(stream, plans, request, &rehearsal).run();
  return rehearsal;
}

FftInfo explain_transform(Stream& stream, PlanCache& plans, const FftRequest& request) {
  const auto rehearsal = rehearse_transform(stream, plans, request);
  FftInfo info{{}, rehearsal.temporary_bytes};
  for (int at = 0; at < rank_of(request.axes); ++at) {
    auto& axis = info.axes.emplace_back(FftAxisInfo{static_cast<int>(request.axes[at]),
                                                    request.lengths[at], FftAlgorithm::none, 0});
    const auto planned = std::ranges::find(rehearsal.steps, axis.axis, &PlannedStep::axis);
    if (planned == rehearsal.steps.end()) continue;
    axis.algorithm = planned->facts.algorithm;
    axis.passes = planned->facts.passes;
    info.scratch_bytes =
        std::max(info.scratch_bytes, rehearsal.temporary_bytes + planned->facts.scratch_bytes);
  }
  return info;
}

}  // namespace gpucompute::detail
