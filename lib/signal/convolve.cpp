// Convolutions as formulas: of direct sums, of a stencil, of one transform, or of transforms of
// blocks.
#include <gpucompute/indexing.hpp>
#include <gpucompute/statistics.hpp>
#include <gpucompute/transforms.hpp>

#include "expr/node.hpp"
#include "expr/typing.hpp"

namespace gpucompute {
using namespace detail;
namespace {

/// Transforms take a trip through memory for each axis, both ways, and direct sums only one.
constexpr std::int64_t direct_taps_per_trip = 3;
/// In local memory, this many real products of single precision take as long as such a trip...
constexpr std::int64_t stencil_products_per_trip = 100;
/// ...and bringing a value there as long as this many. It is used for this many at the least.
constexpr std::int64_t products_per_load = 60, least_products_per_use = 5;
constexpr std::int64_t longest_stencil = 32, most_interleaved_images = 4;
/// A block of this many complex values is a single pass on any device that has the local memory.
constexpr std::int64_t shortest_block = 1024, longest_cheap_block = 4096;

class Convolution {
 public:
  Convolution(const Expr& x, const Expr& filter, const ConvolveOptions& options,
              std::string_view operation)
      : operation_(operation), dtype_(common_type(x, filter)), x_(x), filter_(filter) {
    if (options.mode < ConvolveMode::full || options.mode > ConvolveMode::valid)
      fail("{}: {} is not a ConvolveMode", operation, static_cast<int>(options.mode));
    const int rank = std::max(rank_of(x.shape()), rank_of(filter.shape()));
    for (auto* operand : {&x_, &filter_}) {
      *operand =
          cast(*operand, dtype_ == DType::f16 ? DType::f32 : dtype_)
              .reshape(concatenate(filled(rank - rank_of(operand->shape()), 1), operand->shape()));
    }
    axes_ = options.axes.empty() ? axis_range(0, rank)
                                 : sorted(normalize_axes(options.axes, rank, operation));
    find_kept_part(options.mode);
  }

  void reverse_filter() {
    if (!axes_.empty()) filter_ = flip(filter_, axes_);
    if (is_complex(dtype_)) filter_ = conj(filter_);
  }

  Expr result() {
    drop_broadcasting_axes();
    if (product(shape_) == 0) return full(shape_, 0, dtype_);
    if (axes_.empty()) return cast(dtype_ == DType::boolean ? x_ & filter_ : x_ * filter_, dtype_);
    if (product(pick(filter_.shape(), axes_)) > product(pick(x_.shape(), axes_)))
      std::swap(x_, filter_);
    if (suits_a_stencil()) return cast(by_stencil(), dtype_);
    const bool is_short = product(pick(filter_.shape(), axes_)) <= direct_taps_per_trip * trips();
    const bool has_room_for_windows =
        rank_of(shape_) + rank_of(axes_) <= static_cast<int>(Dims::capacity);
    if (!is_inexact(dtype_) || (is_short && has_room_for_windows))
      return cast(by_direct_sums(), dtype_);
    const auto block = block_length();
    const bool is_long =
        axes_.size() == 1 && has_room_for_windows && shape_[first_axis()] > 2 * block;
    return cast(is_long ? by_blocks(block) : by_one_transform(), dtype_);
  }

 private:
  int first_axis() const { return static_cast<int>(axes_[0]); }

  std::int64_t trips() const { return 2 * rank_of(axes_) - 1; }

  void find_kept_part(ConvolveMode mode) {
    const Dims signal = x_.shape(), taps = filter_.shape();
    shape_ = signal;
    start_ = filled(rank_of(signal), 0);
    bool has_longer_signal = false, has_longer_filter = false;
    for (int axis = 0; axis < rank_of(signal); ++axis) {
      const auto n = signal[axis], m = taps[axis];
      if (!has(axes_, axis)) {
        if (n != m && n != 1 && m != 1)
          fail("{}: the shapes {} and {} do not broadcast along axis {}, which is not among `axes`",
               operation_, signal, taps, axis);
        shape_[axis] = n == 1 ? m : n;
        continue;
      }
      if (n == 0 || m == 0)
        fail("{}: of the shapes {} and {}, one is empty along axis {}", operation_, signal, taps,
             axis);
      has_longer_signal |= n > m && m > 1;
      has_longer_filter |= m > n && n > 1;
      if (mode != ConvolveMode::same)
        shape_[axis] = mode == ConvolveMode::full ? n + m - 1 : std::abs(n - m) + 1;
      start_[axis] = (n + m - 1 - shape_[axis]) / 2;
    }
    if (mode == ConvolveMode::valid && has_longer_signal && has_longer_filter)
      fail(
          "{}: for the mode valid, one of the shapes {} and {} must be at least as long as "
          "the other on all the axes {}",
          operation_, signal, taps, axes_);
    check_shape(shape_, dtype_, operation_);
  }

  /// Convolving with a single value is a product.
  void drop_broadcasting_axes() {
    Dims convolved;
    for (const auto number : axes_) {
      const auto axis = static_cast<int>(number);
      if (x_.shape()[axis] > 1 && filter_.shape()[axis] > 1) {
        convolved.push_back(axis);
      } else {
        Expr& longer = x_.shape()[axis] > 1 ? x_ : filter_;
        longer = longer.slice(axis, start_[axis], start_[axis] + shape_[axis]);
      }
    }
    axes_ = convolved;
  }

  /// Along an axis, the values of x that `count` results from the `first` depend on, with zeros
  /// where it has none.
  Expr stretch(const Expr& x, int axis, std::int64_t first, std::int64_t count) const {
    const auto stop = start_[axis] + first + count,
               begin = start_[axis] + first - (filter_.shape()[axis] - 1);
    const auto length = x.shape()[axis];
    const Dims none = filled(rank_of(x.shape()), 0);
    return pad(x.slice(axis, std::max(begin, 0L), stop),
               {.before = with(none, axis, std::max(-begin, 0L)),
                .after = with(none, axis, std::max(stop - length, 0L))});
  }

  /// All the values that the result depends on.
  Expr extended() const {
    Expr values = x_;
    for (const auto axis : axes_)
      values = stretch(values, static_cast<int>(axis), 0, shape_[static_cast<int>(axis)]);
    return values;
  }

  Expr by_direct_sums() const {
    const int rank = rank_of(shape_);
    check_rank(rank + rank_of(axes_), operation_);
    Expr windows = extended(), taps = flip(filter_, axes_);
    // Or a formula too long for one kernel would be cut with a copy for every tap.
    if (product(pick(filter_.shape(), axes_)) > direct_taps_per_trip) {
      for (Expr* operand : {&windows, &taps}) *operand = in_memory(*operand);
    }
    for (const auto number : axes_) {
      const auto axis = static_cast<int>(number);
      const auto length = filter_.shape()[axis];
      windows = windows.sliding_window(axis, length);
      taps = taps.sliding_window(axis, length);
    }
    const ReduceOptions over_taps{.axes = axis_range(rank, rank + rank_of(axes_))};
    return dtype_ == DType::boolean ? any(windows & taps, over_taps)
                                    : sum(windows * taps, over_taps);
  }

  bool suits_a_stencil() const {
    const int rank = rank_of(shape_), planes = rank_of(axes_) - 2;
    if (planes < 0 || rank + planes > static_cast<int>(Dims::capacity)) return false;
    const Dims taps = pick(filter_.shape(), axes_);
    const auto interleaved =
        product(pick(shape_, axis_range(static_cast<int>(axes_[-1]) + 1, rank)));
    if (std::max(taps[-2], taps[-1]) > longest_stencil || interleaved > most_interleaved_images)
      return false;
    if (!is_inexact(dtype_)) return true;
    // Beside a transform's, complex products cost more, and so do doubles on most GPUs.
    const auto percent = (is_complex(dtype_) ? 240 : 100) * (is_double(dtype_) ? 2 : 1);
    const auto each_plane =
        products_per_load + taps[-1] * std::max(taps[-2], least_products_per_use) * percent / 100;
    return product(pick(taps, axis_range(0, planes))) * each_plane <=
           stencil_products_per_trip * trips();
  }

  Expr by_stencil() const {
    const DType wrapping = size_of(dtype_) == 8 ? DType::u64 : DType::u32;
    const DType terms = is_inexact(dtype_) ? x_.dtype() : wrapping;
    return computed(Operation::stencil, terms, shape_,
                    {cast(extended(), terms), cast(flip(filter_, axes_), terms)}, axes_);
  }

  Expr spectrum_of(const Expr& values, const FftOptions& options) const {
    return is_complex(dtype_) ? fft(values, options) : rfft(values, options);
  }
  Expr circular(const Expr& values, const Expr& response, const FftOptions& options) const {
    const Expr spectrum = spectrum_of(values, options) * response;
    return is_complex(dtype_) ? ifft(spectrum, options) : irfft(spectrum, options);
  }

  Expr by_one_transform() const {
    FftOptions options{.axes = axes_};
    for (const auto number : axes_) {
      const auto axis = static_cast<int>(number);
      // What wraps around may land on the values before the kept ones.
      const auto least = std::max(start_[axis] + shape_[axis],
                                  x_.shape()[axis] + filter_.shape()[axis] - 1 - start_[axis]);
      const bool takes_pairs = !is_complex(dtype_) && axis == axes_[-1];
      options.sizes.push_back(takes_pairs ? 2 * next_fast_len(divide_up(least, 2))
                                          : next_fast_len(least));
    }
    Expr all = circular(x_, spectrum_of(filter_, options), options);
    for (const auto number : axes_) {
      const auto axis = static_cast<int>(number);
      all = all.slice(axis, start_[axis], start_[axis] + shape_[axis]);
    }
    return all;
  }

  /// Long enough that little of it is overlap.
  std::int64_t block_length() const {
    const auto taps = filter_.shape()[first_axis()];
    const auto longest = longest_cheap_block * (is_complex(dtype_) ? 1 : 2);
    if (2 * taps > longest) return power_of_two_above(8 * taps);
    return std::clamp(power_of_two_above(8 * taps), shortest_block, longest);
  }

  /// Overlap-save. The last block is a part of its own, because its results end early.
  Expr by_blocks(std::int64_t block) const {
    const int axis = first_axis();
    const auto overlap = filter_.shape()[axis] - 1;
    const auto step = (block - overlap) / 32 * 32;  // So that each block starts a cache line.
    const FftOptions options{.axes = {axis + 1}, .sizes = {block}};
    const Expr response = spectrum_of(filter_.expand_dims(axis), options);
    const auto blocks = [&](std::int64_t first, std::int64_t count, std::int64_t each) {
      const Dims order =
          replaced(axis_range(0, rank_of(shape_)), axis + 1, axis + 1, {rank_of(shape_)});
      const Expr frames = stretch(x_, axis, first, count * each)
                              .sliding_window(axis, overlap + each, each)
                              .transpose(order);
      return circular(frames, response, options).slice(axis + 1, overlap, overlap + each);
    };
    const auto whole = (shape_[axis] - 1) / step;
    return computed(Operation::concatenate, x_.dtype(), shape_,
                    {blocks(0, whole, step), blocks(whole * step, 1, shape_[axis] - whole * step)},
                    Dims{axis});
  }

  std::string_view operation_;
  DType dtype_;
  Expr x_, filter_;
  Dims axes_;
  Dims shape_, start_;  // Of the result, within the full convolution.
};

}  // namespace

Expr convolve(const Expr& x, const Expr& filter, const ConvolveOptions& options) {
  return Convolution(x, filter, options, "convolve").result();
}

Expr correlate(const Expr& x, const Expr& filter, const ConvolveOptions& options) {
  Convolution convolution(x, filter, options, "correlate");
  convolution.reverse_filter();
  return convolution.result();
}

}  // namespace gpucompute
