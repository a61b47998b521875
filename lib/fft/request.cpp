#include "fft/request.hpp"

#include "expr/node.hpp"
#include "fft/settings.hpp"

namespace gpucompute::detail {

std::string_view to_string(Transform transform) {
  constexpr std::array<std::string_view, 8> names{"fft", "ifft", "rfft", "irfft",
                                                  "dct", "idct", "dst",  "idst"};
  return names.at(static_cast<std::size_t>(transform));
}

std::string_view name_of_call(Transform transform, DefaultAxes default_axes) {
  constexpr std::array<std::string_view, 4> over_all_axes{"fftn", "ifftn", "rfftn", "irfftn"};
  return default_axes == DefaultAxes::all ? over_all_axes.at(static_cast<std::size_t>(transform))
                                          : to_string(transform);
}

FftRequest::FftRequest(Stream& stream, Transform what, const Expr& input, const FftOptions& options,
                       DefaultAxes default_axes, OnWrongPlan if_wrong)
    : transform(what),
      name(name_of_call(what, default_axes)),
      x(input),
      norm(options.norm),
      out(options.out),
      tuning(options.tuning),
      on_wrong(if_wrong) {
  if (transform >= Transform::dct) fail("explain_fft: {} is for explain_dct", to_string(transform));
  if (transform == Transform::rfft) kind = StepKind::r2c;
  if (transform == Transform::irfft) kind = StepKind::c2r;
  resolve_axes(options.axes, options.sizes, default_axes);
  resolve_types();
  check_against(stream);
}

FftRequest::FftRequest(Stream& stream, Transform what, const Expr& input, const DctOptions& options,
                       OnWrongPlan if_wrong)
    : transform(what),
      name(to_string(what)),
      x(input),
      norm(options.norm),
      out(options.out),
      tuning(options.tuning),
      on_wrong(if_wrong) {
  if (transform < Transform::dct) fail("explain_dct: {} is for explain_fft", to_string(transform));
  if (options.type < 1 || options.type > 4)
    fail("{}: the type is {}, and must be 1, 2, 3 or 4", to_string(transform), options.type);
  kind = trigonometric_kind(transform >= Transform::dst, options.type);
  resolve_axes(options.axes, options.sizes, DefaultAxes::last);
  resolve_types();
  check_against(stream);
}

void FftRequest::resolve_axes(const Dims& given_axes, const Dims& sizes, DefaultAxes default_axes) {
  const Dims& shape = node_of(x).shape;
  const int rank = rank_of(shape);
  if (given_axes.empty()) {
    const int by_default =
        default_axes == DefaultAxes::all && (rank > 0 || kind == StepKind::c2c) ? rank : 1;
    const int count = sizes.empty() ? by_default : rank_of(sizes);
    if (count > rank)
      fail("{}: the input of shape {} has too few axes to transform {}", name, shape, count);
    axes = axis_range(rank - count, rank);
  } else {
    axes = normalize_axes(given_axes, rank, name);
  }
  if (!sizes.empty() && sizes.size() != axes.size())
    fail("{}: the sizes {} and the axes {} must be equally many", name, sizes, given_axes);

  input_shape = output_shape = shape;
  for (int at = 0; at < rank_of(axes); ++at) {
    const auto axis = static_cast<int>(axes[at]);
    const bool is_last = at + 1 == rank_of(axes);
    auto length = sizes.empty() || sizes[at] == -1 ? shape[axis] : sizes[at];
    if (sizes.empty() && is_last && kind == StepKind::c2r) length = 2 * (length - 1);
    // scipy.fft's irfftn takes a single bin for a single value, and its irfft refuses it.
    if (sizes.empty() && length == 0 && shape[axis] == 1 && default_axes == DefaultAxes::all)
      length = 1;
    const int least = kind == StepKind::dct1 ? 2 : 1;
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
    input_shape[axis] = is_last && kind == StepKind::c2r ? length / 2 + 1 : length;
    output_shape[axis] = is_last && kind == StepKind::r2c ? length / 2 + 1 : length;
  }
}

void FftRequest::resolve_types() {
  const DType given = x.dtype();
  const DType working = is_inexact(given) ? promote(given, DType::f32) : DType::f64;
  if (kind == StepKind::r2c && is_complex(given))
    fail("{}: the input is {}, and must be real; {} takes complex values", name, given,
         name.substr(1));
  const bool takes_complex = kind == StepKind::c2c || kind == StepKind::c2r;
  input_dtype = output_dtype = takes_complex ? complex_of(working) : working;
  if (kind == StepKind::r2c) output_dtype = complex_of(working);
  if (kind == StepKind::c2r) output_dtype = real_of(working);
}

void FftRequest::check_against(Stream& stream) const {
  stream.device().require(input_dtype, name);
  check_shape(output_shape, complex_of(output_dtype), name);
  if (const auto* tensor = as_tensor(x)) stream.check_input(*tensor, name);
  if (out) stream.check_output(out, output_shape, output_dtype, name);
  if (tuning.empty()) return;
  auto checked = tuning;
  if (on_wrong == OnWrongPlan::ignore) checked.erase("disableReorderFourStep");
  check_fft_settings(stream, checked, name);
}

}  // namespace gpucompute::detail
