#include "core/text.hpp"
#include "runtime/driver.hpp"

namespace gpucompute::detail {
namespace {

class PoclDriver : public Driver {
 public:
  // The specialised code is found again through PoCL's own cache, so that must be on.
  bool specialises_at_launch() const override {
    return environment("POCL_KERNEL_CACHE") != "0" &&
           environment("POCL_WORK_GROUP_SPECIALIZATION") != "0";
  }

  std::string_view remedy_for_wrong_results() const override {
    return "PoCL 7 miscompiles some kernels; set POCL_WORK_GROUP_METHOD=cbs in the environment";
  }
};

}  // namespace

std::unique_ptr<Driver> make_pocl_driver() { return std::make_unique<PoclDriver>(); }

}  // namespace gpucompute::detail
