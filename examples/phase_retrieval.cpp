// phase_retrieval [side] [iterations]: recovers a 3-D object from the modulus of its transform and
// its support, by error reduction.
#include "timing.hpp"

namespace gc = gpucompute;
using gc::DType;
using gc::Expr;

int main(int argc, char** argv) {
  const int side = argument(argc, argv, 1, 16);
  const int iterations = argument(argc, argv, 2, 150);
  const gc::Context context;
  gc::Queue queue(context);

  // A tetrahedron, which no mirror image of the object fits.
  const auto axis = queue.eval(gc::arange(side, DType::i32));
  const auto support =
      queue.eval(axis.reshape({-1, 1, 1}) + axis.reshape({-1, 1}) + axis < side / 2);
  const auto object =
      queue.eval(where(support, 1 + gc::random_uniform(support.shape(), DType::f32, 1), 0));
  const auto modulus = queue.eval(abs(fftn(object)));

  const auto x = queue.eval(cast(support, DType::c64));
  const auto iterate = [&] {
    const Expr spectrum = fftn(x);
    const Expr fitted = ifftn(spectrum * (modulus / maximum(abs(spectrum), 1e-20)));
    queue.assign(x, where(support, maximum(real(fitted), 0), 0));
  };
  const auto misfit = [&] {
    return std::sqrt(queue.item<float>(queue.mean(pow(abs(x - object), 2))));
  };

  const float before = misfit();
  iterate();
  const auto allocations = context.memory_stats().driver_allocations;
  run_timed(queue, iterations, iterate);
  const bool allocated = context.memory_stats().driver_allocations != allocations;
  const float after = misfit();
  std::cout << "misfit " << before << " -> " << after << '\n';
  return after < before / 2 && !allocated ? 0 : 1;
}
