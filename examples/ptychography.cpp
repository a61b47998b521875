// ptychography [side] [probe side] [iterations]: recovers a complex object from the diffraction
// patterns of overlapping patches, which a known probe lights. Each step takes all patches at once.
#include "timing.hpp"

namespace gc = gpucompute;
using gc::DType;
using gc::Expr;

int main(int argc, char** argv) {
  const int side = argument(argc, argv, 1, 48);
  const int width = argument(argc, argv, 2, 16);
  const int iterations = argument(argc, argv, 3, 100);
  gc::Queue queue{gc::Context()};

  // Which pixel of the flat object each pixel of each patch is. A regular scan would leave
  // artefacts.
  const int step = width / 4;
  const int steps = (side - width) / step;
  const auto corner = [&](const Expr& on_grid, std::uint64_t seed) {
    return on_grid * step +
           cast(gc::random_uniform({steps, steps}, DType::f32, seed) * step, DType::i32);
  };
  const Expr grid = gc::arange(steps, DType::i32);
  const Expr across = gc::arange(width, DType::i32);
  const Expr corners = corner(grid.expand_dims(1), 1) * side + corner(grid, 2);
  const auto pixels =
      queue.eval(corners.reshape({-1, 1, 1}) + across.expand_dims(1) * side + across);

  const Expr taper = window(gc::Window::hamming, width);
  const Expr beam =
      taper * exp(gc::make_complex(0.F, square(gc::linspace(-2, 2, width, DType::f32))));
  const auto probe = queue.eval(beam.expand_dims(1) * beam);
  const auto truth =
      queue.eval(exp(gc::make_complex(0.F, gc::random_uniform({side * side}, DType::f32, 3))));
  const auto measured =
      queue.eval(abs(queue.fft(probe * take(truth, pixels, 0), {.axes = {1, 2}})));
  const auto exposure = queue.zeros(truth.shape(), DType::f32);
  queue.scatter(exposure, pixels, square(abs(probe)), {.combine = gc::Combine::add});

  const auto object = queue.eval(gc::full(truth.shape(), 1, DType::c64));
  const auto waves = queue.empty(pixels.shape(), DType::c64);
  const auto diffract = [&] {
    queue.fft(probe * take(object, pixels, 0), {.axes = {1, 2}, .out = waves});
  };
  const auto iterate = [&] {
    diffract();
    queue.ifft(measured * sign(waves), {.axes = {1, 2}, .out = waves});
    queue.assign(object, 0);
    queue.scatter(object, pixels, conj(probe) * waves, {.combine = gc::Combine::add});
    queue.assign(object, object / maximum(exposure, 1e-20));
  };
  const auto misfit = [&] {
    diffract();
    return queue.item<float>(sum(square(abs(waves) - measured)) / sum(square(measured)));
  };

  const float before = misfit();
  run_timed(queue, iterations, iterate);
  const float after = misfit();
  std::cout << "misfit " << before << " -> " << after << '\n';
  return after < before / 20 ? 0 : 1;
}
