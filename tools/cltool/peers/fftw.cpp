#include <cstring>
#include <thread>

#include "peers/peers.hpp"

namespace cltool {
namespace {

/// The threaded library brings the plain one with it.
const PeerLibrary& fftw_library(bool is_double) {
  static const PeerLibrary in_double("FFTW", {"libfftw3_threads.so.3"});
  static const PeerLibrary in_single("FFTW", {"libfftw3f_threads.so.3"});
  return is_double ? in_double : in_single;
}

/// A vector is aligned for SSE only, which would slow FFTW's wider loads.
class AlignedArray {
 public:
  AlignedArray(DType dtype, std::int64_t count)
      : bytes_(static_cast<std::size_t>(count) * size_of(dtype)),
        lines_(bytes_ / sizeof(CacheLine) + 1) {}

  void* data() { return lines_.data(); }
  HostArray as(DType dtype) const {
    HostArray copy(dtype, static_cast<std::int64_t>(bytes_ / size_of(dtype)));
    std::memcpy(copy.bytes().data(), lines_.data(), bytes_);
    return copy;
  }

 private:
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };
  std::size_t bytes_;
  std::vector<CacheLine> lines_;
};

class Fftw : public FftLibrary {
 public:
  Fftw(const FftCase& of_case, const HostArray& input, int threads, FftwPlanning planning)
      : case_(of_case),
        input_(input.dtype(), input.size()),
        output_(case_.output_dtype(), case_.is_in_place ? 0 : product(case_.output_shape())) {
    call<int>("init_threads");
    call("plan_with_nthreads",
         threads > 0 ? threads : static_cast<int>(std::thread::hardware_concurrency()));
    call("set_timelimit", 15.0);  // Past that, FFTW settles for its estimate.
    constexpr unsigned estimate = 1U << 6;
    for (const bool is_inverse : {false, true})
      plans_.at(is_inverse ? 1 : 0) =
          plan(is_inverse, planning == FftwPlanning::estimate ? estimate : 0U);
    // Planning overwrites the arrays.
    std::memcpy(input_.data(), input.bytes().data(), input.bytes().size());
  }
  ~Fftw() override {
    for (void* made : plans_) call("destroy_plan", made);
  }

  void forward() override { execute_(plans_[0]); }
  void inverse() override { execute_(plans_[1]); }
  HostArray input() override { return input_.as(case_.input_dtype()); }
  HostArray output() override {
    return (case_.is_in_place ? input_ : output_).as(case_.output_dtype());
  }

 private:
  template <class Result = void, class... Args>
  Result call(const char* function, Args... args) const {
    return fftw_library(case_.is_double)
        .call<Result>((case_.is_double ? "fftw_" : "fftwf_") + std::string(function), args...);
  }

  void* plan(bool is_inverse, unsigned flags) {
    struct Side {
      void* data;
      std::vector<int> shape;
      int distance;
    };
    const auto side = [&](AlignedArray& array, const Dims& shape) {
      return Side{array.data(),
                  {shape.end() - case_.ndim, shape.end()},
                  static_cast<int>(product(shape) / case_.batch())};
    };
    Side from = side(input_, case_.stored_input_shape());
    Side to = side(case_.is_in_place ? input_ : output_, case_.output_shape());
    if (is_inverse) std::swap(from, to);
    const auto lengths = side(input_, case_.shape).shape;
    const auto make = [&](const char* function, auto... more) {
      void* made =
          call<void*>(function, case_.ndim, lengths.data(), static_cast<int>(case_.batch()),
                      from.data, from.shape.data(), 1, from.distance, to.data, to.shape.data(), 1,
                      to.distance, more..., flags);
      if (made == nullptr) fail<Unsupported>("FFTW has no plan for {}", case_.name());
      return made;
    };
    if (case_.kind == StepKind::c2c) return make("plan_many_dft", is_inverse ? 1 : -1);
    if (case_.kind == StepKind::r2c)
      return make(is_inverse ? "plan_many_dft_c2r" : "plan_many_dft_r2c");
    Step step = case_.last_axis();
    step.is_inverse = is_inverse;
    constexpr std::array redft{3, 5, 4, 6};  // FFTW_REDFT00, 10, 01 and 11. The RODFT kinds follow.
    const std::vector kinds(
        lengths.size(),
        redft.at(static_cast<std::size_t>(step.computed_type() - 1)) + (step.is_sine() ? 4 : 0));
    return make("plan_many_r2r", kinds.data());
  }

  FftCase case_;
  AlignedArray input_, output_;
  std::array<void*, 2> plans_ = {};
  // A small transform takes less time than looking up a name.
  void (*execute_)(void*) = fftw_library(case_.is_double)
                                .find<void(void*)>(case_.is_double ? "fftw_execute"
                                                                   : "fftwf_execute");
};

}  // namespace

bool has_fftw() { return static_cast<bool>(fftw_library(true)); }

std::unique_ptr<FftLibrary> make_fftw(const FftCase& of_case, const HostArray& input, int threads,
                                      FftwPlanning planning) {
  return std::make_unique<Fftw>(of_case, input, threads, planning);
}

}  // namespace cltool
