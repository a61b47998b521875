// One description of a transform, for bench, verify, tune and cache warm.
#pragma once

#include "cases/host_array.hpp"
#include "fft/planner.hpp"

namespace cltool {

inline const std::map<std::string, FftBackend> fft_backend_names{
    {"automatic", FftBackend::automatic},
    {"native", FftBackend::native},
    {"vkfft", FftBackend::vkfft}};

/// A transform over the last `ndim` axes, and its inverse.
struct FftCase {
  StepKind kind = StepKind::c2c;  // Never c2r.
  Dims shape = {};
  int ndim = 1;
  bool is_double = false;
  bool is_in_place = true;
  FftBackend backend = FftBackend::automatic;  // Not part of the name.

  /// "c2c 100x1024 1D single in-place". Saved results are matched by it, so it must not change.
  std::string name() const;
  static FftCase named(const std::string& name);
  Dims lengths() const {
    return detail::pick(shape, detail::axis_range(rank_of(shape) - ndim, rank_of(shape)));
  }
  std::int64_t batch() const { return product(shape) / product(lengths()); }
  Step last_axis() const { return {1, shape[-1], 1, kind, is_double, false, false, is_in_place}; }

  /// Real rows are padded in place.
  Dims stored_input_shape() const { return detail::with(shape, -1, last_axis().input().pitch); }
  Dims output_shape() const { return detail::with(shape, -1, last_axis().output().length); }
  DType input_dtype() const { return last_axis().input().dtype; }
  DType output_dtype() const { return last_axis().output().dtype; }
  /// One read and one write of the input for each axis, as pyvkfft-benchmark counts.
  double nominal_bytes() const {
    return 2.0 * ndim * static_cast<double>(product(shape) * detail::item_bytes(input_dtype()));
  }
  /// What an inverse that does not normalise leaves the data multiplied by.
  double round_trip_gain() const;

  HostArray random_input() const {
    return HostArray::random(input_dtype(), product(stored_input_shape()), 1);
  }
};

/// Some library's plans and buffers for a case. Both directions use the same two arrays.
class FftLibrary {
 public:
  virtual ~FftLibrary() = default;
  virtual void forward() = 0;
  virtual void inverse() = 0;
  virtual void finish() {}
  virtual HostArray input() = 0;
  virtual HostArray output() = 0;
  virtual bool normalizes() const { return false; }
};

enum class Direction { forward, inverse };

/// The library's calls for a case, on these two arrays.
class FftCalls {
 public:
  /// With `tuning`, a wrong answer is an error instead of a reason to fall back. `new_output` makes
  /// the output of a case that is not in place.
  FftCalls(const FftCase& of_case, const Tensor& stored_input,
           const std::function<Tensor(const detail::Layout&)>& new_output,
           const FftTuning& tuning = {});
  /// For planning alone.
  static FftCalls on_placeholders(const FftCase& of_case);

  const Tensor& source(Direction direction) const {
    return direction == Direction::forward ? input_ : output_;
  }
  const Tensor& output() const { return output_; }
  /// `x` is the source. The call refers to it and to this.
  detail::FftCall call(Direction direction, const Expr& x) const;
  /// Of the forward transform.
  std::vector<detail::PlannedStep> steps(Queue& queue) const;

 private:
  Step last_axis_;
  Tensor input_, output_;
  std::array<FftOptions, 2> fft_options_;  // By direction.
  std::array<DctOptions, 2> dct_options_;
  detail::OnWrongAnswer on_wrong_;
};

class OurFft : public FftLibrary {
 public:
  OurFft(Rig& rig, const FftCase& of_case, const HostArray& input, const FftTuning& tuning = {});

  void forward() override { run(Direction::forward); }
  void inverse() override { run(Direction::inverse); }
  void finish() override { queue_.finish(); }
  HostArray input() override { return HostArray::download(queue_, stored_); }
  HostArray output() override { return HostArray::download(queue_, calls_.output()); }
  bool normalizes() const override { return true; }

  std::vector<detail::PlannedStep> steps() { return calls_.steps(queue_); }

 private:
  void run(Direction direction);

  Queue& queue_;
  Tensor stored_;
  FftCalls calls_;
};

struct FftErrors {
  double forward, round_trip;  // Relative, in the L2 norm.
};

/// Runs both directions once on `input`, which the engine must hold.
FftErrors measure_errors(FftLibrary& engine, const FftCase& of_case, const HostArray& input);

}  // namespace cltool
