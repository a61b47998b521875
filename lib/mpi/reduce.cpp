// Each rank reduces its slab, all gather the results, and each reduces those in the order of the
// ranks. So every rank gets the same bits, under the rules of a single device.
#include <numeric>

#include "core/dtypes.hpp"
#include "core/reduction.hpp"
#include "state.hpp"

namespace gpucompute::mpi {
namespace {

using detail::State;
using namespace gpucompute::detail;

class Reducer {
 public:
  Reducer(State& state, Reduction reduction, const Expr& local, const ReduceOptions& options)
      : state_(state),
        queue_(*state.compute),
        reduction_(reduction),
        local_(local),
        options_(options),
        shape_(local.shape()),
        rows_(static_cast<std::size_t>(state.team.size)) {
    const auto name = name_of(reduction);
    state.team.require_same(fmt::format("{} of {} {} over {}, keepdims {}", name, local.dtype(),
                                        shape_.empty() ? shape_ : with(shape_, 0, -1), options.axes,
                                        options.keepdims));
    if (shape_.empty()) fail("{}: a distributed tensor needs at least one axis", name);
    MPI_Allgather(shape_.begin(), 1, MPI_INT64_T, rows_.data(), 1, MPI_INT64_T, state.team.handle);
    // With no rows anywhere, or within each slab, a single device gives the answer or the error.
    crosses_ranks_ = is_reduced(0) && total_rows() > 0;
  }

  Tensor run() {
    if (!crosses_ranks_) return together([&] { return reduce(reduction_, local_, options_); });
    if (adds(reduction_)) return add(reduction_ == Reduction::mean);
    const auto extreme = seeks_minimum(reduction_) ? Reduction::min : Reduction::max;
    const auto values = gather([&] { return reduce(extreme, local_, partial()); });
    if (!finds_place(reduction_))
      return deliver([&] { return reduce(extreme, values, {.axes = {0}}); });
    const auto first_row =
        std::accumulate(rows_.begin(), rows_.begin() + state_.team.rank, std::int64_t{0});
    const auto places = gather([&] {
      return queue_.eval(reduce(reduction_, local_, partial()) + first_row * terms_per_row());
    });
    return deliver([&] {
      const auto best = reduce(extreme, values, {.axes = {0}});
      return queue_.min(where((values == best) | isnan(values), places, INT64_MAX), {.axes = {0}});
    });
  }

 private:
  Tensor reduce(Reduction reduction, const Expr& terms, const ReduceOptions& options) {
    switch (reduction) {
      case Reduction::sum: return queue_.sum(terms, options);
      case Reduction::mean: return queue_.mean(terms, options);
      case Reduction::min: return queue_.min(terms, options);
      case Reduction::max: return queue_.max(terms, options);
      case Reduction::argmin: return queue_.argmin(terms, options);
      default: return queue_.argmax(terms, options);
    }
  }

  bool is_reduced(int axis) const {
    return options_.axes.empty() || has(options_.axes, axis) ||
           has(options_.axes, axis - rank_of(shape_));
  }
  std::int64_t total_rows() const {
    return std::accumulate(rows_.begin(), rows_.end(), std::int64_t{0});
  }
  ReduceOptions partial() const { return {.axes = options_.axes, .keepdims = options_.keepdims}; }

  std::int64_t terms_per_row() const {
    std::int64_t terms = 1;
    for (int axis = 1; axis < rank_of(shape_); ++axis) terms *= is_reduced(axis) ? shape_[axis] : 1;
    return terms;
  }

  Tensor add(bool averages) {
    const DType dtype = local_.dtype();
    Expr terms = dtype == DType::f16 ? cast(local_, DType::f32) : local_;
    if (averages && !is_inexact(dtype)) terms = cast(terms, DType::f64);
    const auto sums = gather([&] { return queue_.sum(terms, partial()); });
    return deliver([&] {
      Expr total = queue_.sum(sums, {.axes = {0}});
      if (averages) total = total / (total_rows() * terms_per_row());
      return queue_.eval(dtype == DType::f16 ? cast(total, dtype) : total);
    });
  }

  Tensor together(const std::function<Tensor()>& make) {
    Tensor result;
    state_.team.together([&] { result = make(); });
    return result;
  }

  /// The results of the ranks that have rows, one flattened result a row.
  Tensor gather(const std::function<Tensor()>& reduce_slab) {
    std::vector<unsigned char> own;
    std::array<std::int64_t, 2 + Dims::capacity> form{};  // The dtype, the rank and the shape.
    state_.team.together([&] {
      if (shape_[0] == 0) return;
      const auto result = reduce_slab();
      const Dims shape = result.shape();
      own = queue_.download<unsigned char>(result.reshape({result.size()}).view(DType::u8));
      if (own.size() > INT32_MAX)
        fail<Unsupported>("a reduction across ranks may give at most 2 GiB");
      form = {static_cast<std::int64_t>(result.dtype()), std::ssize(shape)};
      std::ranges::copy(shape, form.begin() + 2);
    });
    MPI_Allreduce(MPI_IN_PLACE, form.data(), static_cast<int>(form.size()), MPI_INT64_T, MPI_MAX,
                  state_.team.handle);
    const auto dtype = static_cast<DType>(form[0]);
    result_shape_ = std::span(form).subspan(2, static_cast<std::size_t>(form[1]));
    const auto bytes = static_cast<std::size_t>(product(result_shape_)) * size_of(dtype);
    const auto holders = std::ssize(rows_) - std::ranges::count(rows_, 0);
    std::vector<unsigned char> all;
    state_.team.together([&] { all.resize(bytes * static_cast<std::size_t>(holders)); });
    auto* next = all.data();
    for (int rank = 0; rank < state_.team.size; ++rank) {
      if (rows_[static_cast<std::size_t>(rank)] == 0) continue;
      if (rank == state_.team.rank) std::ranges::copy(own, next);
      MPI_Bcast(std::exchange(next, next + bytes), static_cast<int>(bytes), MPI_BYTE, rank,
                state_.team.handle);
    }
    return together([&] {
      return queue_.upload(all).view(dtype).reshape({holders, product(result_shape_)});
    });
  }

  Tensor deliver(const std::function<Tensor()>& combine) {
    return together([&] {
      auto result = combine().reshape(result_shape_);
      if (!options_.out) return result;
      if (options_.out.shape() != result_shape_)
        fail("reduce: out is {}, but the result is {}", options_.out.shape(), result_shape_);
      queue_.assign(options_.out, result);
      return options_.out;
    });
  }

  State& state_;
  Queue& queue_;
  Reduction reduction_;
  const Expr& local_;
  const ReduceOptions& options_;
  Dims shape_, result_shape_;
  std::vector<std::int64_t> rows_;
  bool crosses_ranks_ = false;
};

}  // namespace

Tensor Communicator::sum(const Expr& local, const ReduceOptions& options) {
  return Reducer(checked(state_), Reduction::sum, local, options).run();
}
Tensor Communicator::mean(const Expr& local, const ReduceOptions& options) {
  return Reducer(checked(state_), Reduction::mean, local, options).run();
}
Tensor Communicator::min(const Expr& local, const ReduceOptions& options) {
  return Reducer(checked(state_), Reduction::min, local, options).run();
}
Tensor Communicator::max(const Expr& local, const ReduceOptions& options) {
  return Reducer(checked(state_), Reduction::max, local, options).run();
}
Tensor Communicator::argmin(const Expr& local, const ReduceOptions& options) {
  return Reducer(checked(state_), Reduction::argmin, local, options).run();
}
Tensor Communicator::argmax(const Expr& local, const ReduceOptions& options) {
  return Reducer(checked(state_), Reduction::argmax, local, options).run();
}

}  // namespace gpucompute::mpi
