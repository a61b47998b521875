// A slab holds whole planes, so each rank transforms all axes but the first. A transpose then gives
// it whole lines along the first axis.
#include "transpose.hpp"

namespace gpucompute::mpi {
namespace {

using detail::fail;
using detail::State;
using gpucompute::detail::axis_range;
using gpucompute::detail::pick;
using gpucompute::detail::rank_of;
using gpucompute::detail::with;

enum class Signal { complex, real };

class Distributed {
 public:
  Distributed(State& state, const char* name, Signal signal, const Tensor& local, const Dims& shape,
              const FftOptions& options)
      : state_(state),
        queue_(*state.compute),
        name_(name),
        is_real_(signal == Signal::real),
        local_(local),
        shape_(shape),
        options_(options) {
    state.team.require_same(fmt::format("{} of {} {}, norm {}, transposed {}", name,
                                        local ? to_string(local.dtype()) : "nothing", shape,
                                        static_cast<int>(options.norm), options.transposed));
    if (rank_of(shape) < 2 || rank_of(shape) > 3 || std::ranges::min(shape) < 1)
      fail("{}: the shape is {}, and needs 2 or 3 lengths of at least 1", name, shape);
    spectrum_ = is_real_ ? with(shape, -1, shape[-1] / 2 + 1) : shape;
    swapped_ = with(with(spectrum_, 0, spectrum_[1]), 1, spectrum_[0]);
    const DType dtype = local.dtype();
    dtype_ = dtype == DType::f16 || dtype == DType::f32 || dtype == DType::c64 ? DType::c64
                                                                               : DType::c128;
    planes_ = {.sizes = pick(shape, axis_range(1, rank_of(shape))), .norm = options.norm};
  }

  Tensor forward() {
    check_slab(shape_);
    const auto lines = swap_axes(spectrum_, local_, [&](const Tensor& rows) {
      return is_real_ ? queue_.rfft(rows, planes_) : queue_.fft(rows, planes_);
    });
    const auto along_lines = [&](const Tensor& rows) {
      return queue_.fft(rows, {.axes = {1}, .norm = options_.norm});
    };
    if (!options_.transposed) return swap_axes(swapped_, lines, along_lines);
    return finish(
        [&] { return queue_.fft(lines, {.axes = {1}, .norm = options_.norm, .out = lines}); });
  }

  Tensor inverse() {
    check_slab(options_.transposed ? swapped_ : spectrum_);
    auto lines =
        options_.transposed ? local_ : swap_axes(spectrum_, local_, [&](const Tensor& rows) {
          return rows.dtype() == dtype_ ? rows : queue_.eval(cast(rows, dtype_));
        });
    auto rows = swap_axes(swapped_, lines, [&](const Tensor& some) {
      return queue_.ifft(some, {.axes = {1}, .norm = options_.norm});
    });
    lines = Tensor();
    if (!is_real_) planes_.out = rows;
    return finish(
        [&] { return is_real_ ? queue_.irfft(rows, planes_) : queue_.ifft(rows, planes_); });
  }

 private:
  Dims slab_of(const Dims& whole) const {
    return with(whole, 0, state_.team.slab(whole[0], state_.team.rank).count);
  }

  void check_slab(const Dims& whole) const {
    state_.team.together([&] {
      if (local_.shape() != slab_of(whole))
        fail("{}: the tensor is {}, and this rank's slab of {} is {}", name_, local_.shape(), whole,
             slab_of(whole));
    });
  }

  /// Transforms the rows of a slab on their way to the other ranks. `whole` is the shape once
  /// transformed.
  Tensor swap_axes(const Dims& whole, const Tensor& slab,
                   const std::function<Tensor(const Tensor&)>& transform) {
    const bool is_flat = rank_of(whole) == 2;
    const Dims cube{whole[0], whole[1], is_flat ? 1 : whole[2]};
    const auto swapped =
        transpose(state_, cube, dtype_, [&](std::int64_t first, std::int64_t count) {
          return transform(slab.slice(0, first, first + count)).reshape(with(cube, 0, count));
        });
    return is_flat ? swapped.at(2, 0) : swapped;
  }

  Tensor finish(const std::function<Tensor()>& last_transform) {
    Tensor result;
    state_.team.together([&] {
      const detail::Stopwatch stopwatch(state_.timings.transform);
      result = last_transform();
    });
    return result;
  }

  State& state_;
  Queue& queue_;
  const char* name_;
  bool is_real_;
  const Tensor& local_;
  Dims shape_, spectrum_, swapped_;
  FftOptions options_;
  DType dtype_ = DType::c64;
  gpucompute::FftOptions planes_;
};

}  // namespace

Tensor Communicator::fftn(const Tensor& local, const Dims& shape, const FftOptions& options) {
  return Distributed(checked(state_), "fftn", Signal::complex, local, shape, options).forward();
}
Tensor Communicator::ifftn(const Tensor& local, const Dims& shape, const FftOptions& options) {
  return Distributed(checked(state_), "ifftn", Signal::complex, local, shape, options).inverse();
}
Tensor Communicator::rfftn(const Tensor& local, const Dims& shape, const FftOptions& options) {
  return Distributed(checked(state_), "rfftn", Signal::real, local, shape, options).forward();
}
Tensor Communicator::irfftn(const Tensor& local, const Dims& shape, const FftOptions& options) {
  return Distributed(checked(state_), "irfftn", Signal::real, local, shape, options).inverse();
}

}  // namespace gpucompute::mpi
