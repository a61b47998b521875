#include <gpucompute/interop.hpp>

#include "peers/peers.hpp"

namespace cltool {
namespace {

class Clfft : public FftLibrary {
 public:
  Clfft(Rig& rig, const FftCase& of_case, const HostArray& input)
      : queue_(rig.queue()),
        input_(input.upload(queue_, of_case.shape)),
        output_(of_case.is_in_place ? input_ : queue_.empty(of_case.shape, input.dtype())) {
    const Dims given = of_case.lengths();
    const std::vector<std::size_t> lengths(std::make_reverse_iterator(given.end()),
                                           std::make_reverse_iterator(given.begin()));
    const auto distance = static_cast<std::size_t>(product(given));
    library_.run("clfftSetup", nullptr);
    library_.run("clfftCreateDefaultPlan", &plan_, native(queue_.context()), of_case.ndim,
                 lengths.data());
    library_.run("clfftSetPlanPrecision", plan_, of_case.is_double ? 2 : 1);
    library_.run("clfftSetResultLocation", plan_, of_case.is_in_place ? 1 : 2);
    library_.run("clfftSetPlanBatchSize", plan_, static_cast<std::size_t>(of_case.batch()));
    library_.run("clfftSetPlanDistance", plan_, distance, distance);
  }
  ~Clfft() override { library_.call<int>("clfftDestroyPlan", &plan_); }

  void forward() override { run(-1, input_, output_); }
  void inverse() override { run(1, output_, input_); }
  void finish() override { queue_.finish(); }
  HostArray input() override { return HostArray::download(queue_, input_); }
  HostArray output() override { return HostArray::download(queue_, output_); }
  bool normalizes() const override { return true; }

 private:
  void run(int direction, const Tensor& from, const Tensor& to) {
    cl_command_queue queue = native(queue_);
    cl_mem source = detail::memory_of(from);
    cl_mem target = detail::memory_of(to);
    library_.run("clfftEnqueueTransform", plan_, direction, 1U, &queue, 0U, nullptr, nullptr,
                 &source, source == target ? nullptr : &target, nullptr);
  }

  PeerLibrary library_{"clFFT", {"libclFFT.so.2"}};
  Queue& queue_;
  Tensor input_, output_;
  std::size_t plan_ = 0;
};

}  // namespace

std::unique_ptr<FftLibrary> make_clfft(Rig& rig, const FftCase& of_case, const HostArray& input) {
  if (of_case.kind != StepKind::c2c)
    throw Unsupported("clFFT is timed for complex transforms only");
  return std::make_unique<Clfft>(rig, of_case, input);
}

}  // namespace cltool
