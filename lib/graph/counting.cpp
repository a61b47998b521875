#include "graph/counting.hpp"

#include <cmath>

#include "expr/reductions.hpp"
#include "ops/scatter.hpp"
#include "ops/transfer.hpp"

namespace gpucompute::detail {
namespace {

/// With more, a bin that is computed in f32 may be off by more than one.
constexpr std::int64_t most_computed_bins = 1 << 20;

/// NumPy's: rounded to the values' type, they decide the bin of a value that lies on one.
template <class T>
Tensor upload_edges(Stream& stream, std::int64_t bins, double low, double high) {
  const Tensor uploaded = stream.empty({bins + 1}, dtype_of<T>(), "histogram");
  std::vector<T> edges(static_cast<std::size_t>(bins + 1), static_cast<T>(high));
  const double width = (high - low) / static_cast<double>(bins);
  for (std::size_t at = 0; at + 1 < edges.size(); ++at)
    edges[at] = static_cast<T>(static_cast<double>(at) * width + low);
  if (!std::isfinite(edges.back() - edges.front()) ||
      std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end())
    fail("histogram: {} cannot hold the edges of {} bins from {} to {} apart", dtype_of<T>(), bins,
         low, high);
  write(stream, uploaded, HostSource(edges));
  return uploaded;
}

/// Of a value that lies within the edges.
Expr bin_of(const Expr& value, const Tensor& edges, double low, double high) {
  const auto bins = edges.size() - 1;
  if (bins > most_computed_bins) return searchsorted(edges.slice(0, 1, -1), value, true);
  const Expr guess = clip(cast((value - low) / (high - low) * bins, DType::i32), 0, bins - 1);
  const auto edge = [&](const Tensor& of_bins) { return take(of_bins, guess, 0, IndexMode::clip); };
  return minimum(guess - (value < edge(edges)) + (value >= edge(edges.slice(0, 1, {}))), bins - 1);
}

}  // namespace

Tensor histogram(const Evaluator& evaluator, const Expr& x, std::int64_t bins, double low,
                 double high) {
  Stream& stream = evaluator.stream;
  if (is_complex(x.dtype())) fail("histogram: takes real values, not {}", x.dtype());
  if (bins < 1) fail("histogram: there are {} bins, and there must be at least one", bins);
  check_shape({bins}, DType::i64, "histogram");
  if (!std::isfinite(low) || !std::isfinite(high) || low > high)
    fail("histogram: the range is from {} to {}, and must be finite and rise", low, high);
  if (low == high) low -= 0.5, high += 0.5;
  const DType dtype = term_type(Reduction::mean, x.dtype());
  stream.device().require(dtype, "histogram");
  const Tensor edges = dtype == DType::f32 ? upload_edges<float>(stream, bins, low, high)
                                           : upload_edges<double>(stream, bins, low, high);
  const Expr value = evaluator.without_sources(cast(x, dtype));
  return tally(stream, where((value >= low) & (value <= high), bin_of(value, edges, low, high), -1),
               bins, "histogram");
}

Tensor bincount(const Evaluator& evaluator, const Expr& x, std::int64_t min_length) {
  Stream& stream = evaluator.stream;
  if (is_inexact(x.dtype()))
    fail("bincount: takes integers, not {}; histogram takes those", x.dtype());
  if (min_length < 0)
    fail("bincount: the least length is {}, and must not be negative", min_length);
  const Expr numbers = evaluator.without_sources(cast(x, DType::i64));
  if (product(x.shape()) == 0) return tally(stream, numbers, min_length, "bincount");
  // As u64, a negative number is larger than any other.
  const auto highest =
      read_number(stream, evaluator.compute(max(cast(numbers, DType::u64))).view(DType::i64));
  if (highest < 0 || highest == INT64_MAX) {
    fail("bincount: one of the values is {}, and each must be from 0 to 2^63 - 2",
         x.dtype() == DType::u64 ? std::to_string(static_cast<std::uint64_t>(highest))
                                 : std::to_string(highest));
  }
  return tally(stream, numbers, std::max(highest + 1, min_length), "bincount");
}

}  // namespace gpucompute::detail
