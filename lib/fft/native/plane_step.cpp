#include "fft/native/plane_step.hpp"

#include "fft/native/chain_step.hpp"
#include "fft/native/pass_step.hpp"

namespace gpucompute::detail::native {

std::shared_ptr<CompiledStep> compile_plane(Device& device, const Step& first, const Step& second,
                                            const Machine& machine) {
  if (const auto image = lay_out_image(first, second, machine)) {
    Step whole = first;
    whole.outer = second.outer;
    whole.length *= second.length;
    return compile_passes(device, whole, {{*image}, 0}, machine);
  }
  auto one = lay_out_only_pass(first, machine);
  auto other = lay_out_only_pass(second, machine);
  if (!one || !other) return nullptr;
  one->output.buffer = other->input.buffer = second.is_in_place  ? Buffer::output
                                             : first.is_in_place ? Buffer::input
                                                                 : Buffer::scratch;
  const auto arrays = std::min(first.outer, second.outer);
  const auto chain = plan_chain({*one, *other}, arrays, machine);
  const double first_factor = first.normalizes ? 1 / static_cast<double>(first.length) : 1;
  return chain ? compile_chain(device, second, first_factor, *chain, arrays, machine) : nullptr;
}

}  // namespace gpucompute::detail::native
