// poisson [side]: solves the five-point Poisson equation with zero-flux walls by DCT, in f64.
#include <numbers>

#include "timing.hpp"

namespace gc = gpucompute;
using gc::DType;

int main(int argc, char** argv) {
  const int side = argument(argc, argv, 1, 48);
  gc::Queue queue{gc::Context()};

  const auto noise = gc::random_normal({side, side}, DType::f64, 1);
  const auto source =
      queue.eval(noise - queue.mean(noise));  // Only a source of mean 0 has a solution.

  // Cosines are the eigenvectors of the Laplacian.
  const auto along_axis =
      queue.eval(2 * cos(gc::arange(side, DType::f64) * (std::numbers::pi / side)) - 2);
  const auto eigenvalues = along_axis.reshape({-1, 1}) + along_axis;
  const auto modes = queue.dct(source, {.axes = {0, 1}});
  const auto u = queue.idct(where(eigenvalues == 0, 0, modes / eigenvalues), {.axes = {0, 1}});

  // Check it with the stencil: each flux leaves one cell and enters the next.
  const auto residual = queue.eval(-source);
  for (const int axis : {0, 1}) {
    const auto flux = u.slice(axis, 1, {}) - u.slice(axis, 0, -1);
    queue.assign(residual.slice(axis, 0, -1), residual.slice(axis, 0, -1) + flux);
    queue.assign(residual.slice(axis, 1, {}), residual.slice(axis, 1, {}) - flux);
  }
  const auto worst = queue.item<double>(queue.max(abs(residual)));
  std::cout << "largest residual " << worst << '\n';
  return worst < 1e-9 ? 0 : 1;
}
