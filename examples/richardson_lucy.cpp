// richardson_lucy [side] [images] [iterations]: sharpens blurred fields of stars, whose edges are
// continued by reflection.
#include "timing.hpp"

namespace gc = gpucompute;
using gc::DType;
using gc::Expr;

int main(int argc, char** argv) {
  const int side = argument(argc, argv, 1, 50);
  const int images = argument(argc, argv, 2, 2);
  const int iterations = argument(argc, argv, 3, 50);
  constexpr int radius = 7;
  gc::Queue queue{gc::Context()};

  const Expr profile = exp(square(gc::arange(2 * radius + 1, DType::f32) - radius) / -4);
  const Expr spot = profile.expand_dims(1) * profile;
  const auto psf = queue.eval(spot / sum(spot));
  const auto extended = [&](const Expr& fields) {
    const gc::Dims border{0, radius, radius};
    return pad(fields, {.before = border, .after = border, .mode = gc::PadMode::reflect});
  };
  const gc::ConvolveOptions inside{.axes = {1, 2}, .mode = gc::ConvolveMode::valid};

  const auto stars = queue.eval(
      1 + 1000 * cast(gc::random_uniform({images, side, side}, DType::f32, 1) < 0.01, DType::f32));
  const auto observed = queue.eval(convolve(extended(stars), psf, inside));

  const auto estimate = queue.eval(observed);
  const auto ratio = queue.empty(observed.shape(), DType::f32);
  run_timed(queue, iterations, [&] {
    queue.assign(ratio, observed / convolve(extended(estimate), psf, inside));
    queue.assign(estimate, estimate * correlate(extended(ratio), psf, inside));
  });

  const auto misfit = [&](const Expr& fields) {
    return queue.item<float>(sqrt(mean(square(fields - stars))));
  };
  std::cout << "misfit " << misfit(observed) << " -> " << misfit(estimate) << '\n';
  return misfit(estimate) < 0.75 * misfit(observed) ? 0 : 1;
}
