#include "fft/plan/request.hpp"

#include "expr/node.hpp"

namespace gpucompute::detail {

std::string_view to_string(Transform transform) {
  static constexpr std::array<std::string_view, 8> names{"fft", "ifft", "rfft", "irfft",
                                                         "dct", "idct", "dst",  "idst"};
  return names.at(static_cast<std::size_t>(transform));
}

std::string_view to_string(FftBackend backend) {
  constexpr std::array<std::string_view, 3> names{"automatic", "native", "vkfft"};
  return names.at(static_cast<std::size_t>(backend));
}

template <class Options>
FftCall::FftCall(Transform what, StepKind of_kind, DefaultAxes if_no_axes, const Expr& input,
                 const Options& options)
    : transform(what),
      kind(of_kind),
      default_axes(if_no_axes),
      x(input),
      axes(options.axes),
      sizes(options.sizes),
      norm(options.norm),
      out(options.out),
      tuning(options.tuning),
      backend(tuning.empty() ? options.backend : FftBackend::vkfft) {
  if (options.backend < FftBackend::automatic || options.backend > FftBackend::vkfft)
    fail("{}: {} is not an FftBackend", name(), static_cast<int>(options.backend));
  if (options.backend == FftBackend::native && !tuning.empty())
    fail("{}: `tuning` holds VkFFT's parameters, so `backend` cannot be native", name());
}

FftCall::FftCall(Transform what, const Expr& input, const FftOptions& options,
                 DefaultAxes if_no_axes)
    : FftCall(what, StepKind::c2c, if_no_axes, input, options) {
  if (transform >= Transform::dct) fail("explain_fft: {} is for explain_dct", name());
  if (transform == Transform::rfft) kind = StepKind::r2c;
  if (transform == Transform::irfft) kind = StepKind::c2r;
}

FftCall::FftCall(Transform what, const Expr& input, const DctOptions& options)
    : FftCall(what, trigonometric_kind(what >= Transform::dst, std::clamp(options.type, 1, 4)),
              DefaultAxes::last, input, options) {
  if (transform < Transform::dct) fail("explain_dct: {} is for explain_fft", name());
  if (options.type < 1 || options.type > 4)
    fail("{}: the type is {}, and must be 1, 2, 3 or 4", name(), options.type);
}

FftCall::FftCall(const TransformSpec& spec, const Expr& input, const Tensor& output)
    : transform(spec.transform),
      kind(spec.kind),
      default_axes(spec.default_axes),
      x(input),
      axes(spec.axes),
      sizes(spec.lengths),
      norm(spec.norm),
      out(output),
      tuning(spec.tuning),
      backend(spec.backend) {}

std::int64_t TransformSpec::length_of(std::int64_t axis) const {
  return lengths[static_cast<int>(std::ranges::find(axes, axis) - axes.begin())];
}

TransformSpec TransformSpec::part(const std::function<bool(std::int64_t)>& is_wanted) const {
  TransformSpec some = *this;
  some.axes = some.lengths = {};
  for (const auto axis : axes) {
    if (!is_wanted(axis)) continue;
    some.axes.push_back(axis);
    some.lengths.push_back(length_of(axis));
  }
  if (has_real_axis() && !is_wanted(axes[-1])) {
    some.kind = StepKind::c2c;
    some.transform = is_inverse() ? Transform::ifft : Transform::fft;
  }
  return some;
}

TransformSpec FftRequest::spec() const {
  return {call.transform, call.kind, call.default_axes, axes,
          lengths,        call.norm, call.tuning,       call.backend};
}

std::string_view FftCall::name() const {
  static constexpr std::array<std::string_view, 4> over_all_axes{"fftn", "ifftn", "rfftn",
                                                                 "irfftn"};
  return default_axes == DefaultAxes::all ? over_all_axes.at(static_cast<std::size_t>(transform))
                                          : to_string(transform);
}

FftRequest::FftRequest(const FftCall& of_call) : call(of_call) {
  resolve_axes();
  resolve_types();
  check_shape(output_shape, complex_of(output_dtype), call.name());
}

void FftRequest::resolve_axes() {
  const auto name = call.name();
  const Dims& sizes = call.sizes;
  const Dims& shape = node_of(call.x).shape;
  const int rank = rank_of(shape);
  if (call.axes.empty()) {
    const int by_default =
        call.default_axes == DefaultAxes::all && (rank > 0 || call.kind == StepKind::c2c) ? rank
                                                                                          : 1;
    const int count = sizes.empty() ? by_default : rank_of(sizes);
    if (count > rank)
      fail("{}: the input of shape {} has too few axes to transform {}", name, shape, count);
    axes = axis_range(rank - count, rank);
  } else {
    axes = normalize_axes(call.axes, rank, name);
  }
  if (!sizes.empty() && sizes.size() != axes.size())
    fail("{}: the sizes {} and the axes {} must be equally many", name, sizes, call.axes);

  input_shape = output_shape = shape;
  for (int at = 0; at < rank_of(axes); ++at) {
    const auto axis = static_cast<int>(axes[at]);
    const bool is_last = at + 1 == rank_of(axes);
    auto length = sizes.empty() || sizes[at] == -1 ? shape[axis] : sizes[at];
    if (sizes.empty() && is_last && call.kind == StepKind::c2r) length = 2 * (length - 1);
    // scipy.fft's irfftn takes a single bin for a single value, and its irfft refuses it.
    if (sizes.empty() && length == 0 && shape[axis] == 1 && call.default_axes == DefaultAxes::all)
      length = 1;
    const int least = call.kind == StepKind::dct1 ? 2 : 1;
    if (length < least) {
      fail(
          "{}: the length along axis {} of {} would be {}, and must be at least {}; `sizes` sets "
          "it",
          name, axis, shape, length, least);
    }
    if (length > max_fft_length) {
      fail("{}: the length along axis {} of {} would be {}, and may be at most 2^32", name, axis,
           shape, length);
    }
    lengths.push_back(length);
    input_shape[axis] = is_last && call.kind == StepKind::c2r ? length / 2 + 1 : length;
    output_shape[axis] = is_last && call.kind == StepKind::r2c ? length / 2 + 1 : length;
  }
}

void FftRequest::resolve_types() {
  const DType given = call.x.dtype();
  const DType working = is_inexact(given) ? promote(given, DType::f32) : DType::f64;
  if (call.kind == StepKind::r2c && is_complex(given))
    fail("{}: the input is {}, and must be real; {} takes complex values", call.name(), given,
         call.name().substr(1));
  const bool takes_complex = call.kind == StepKind::c2c || call.kind == StepKind::c2r;
  input_dtype = output_dtype = takes_complex ? complex_of(working) : working;
  if (call.kind == StepKind::r2c) output_dtype = complex_of(working);
  if (call.kind == StepKind::c2r) output_dtype = real_of(working);
}

}  // namespace gpucompute::detail
