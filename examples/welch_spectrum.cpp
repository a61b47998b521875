// welch_spectrum [samples] [segment length] [iterations]: averages the power spectra of overlapping
// segments, leaves out those that a burst of interference has hit, and finds the ten highest peaks.
#include <numbers>

#include "timing.hpp"

namespace gc = gpucompute;
using gc::DType;
using gc::Expr;

int main(int argc, char** argv) {
  const int samples = argument(argc, argv, 1, 1 << 17);
  const int length = argument(argc, argv, 2, 1024);
  const int iterations = argument(argc, argv, 3, 5);
  gc::Queue queue{gc::Context()};

  // Noise, ten tones of falling strength, and a burst that would outshine them all.
  const Expr time = gc::arange(samples);
  const auto tone = [&](const Expr& bin) {
    return sin(cast(time * bin % length, DType::f32) * (2 * std::numbers::pi / length));
  };
  const Expr tone_bins = (gc::arange(10) + 1) * (length / 25);
  const Expr tones =
      gc::linspace(1, 0.3, 10, DType::f32).expand_dims(1) * tone(tone_bins.expand_dims(1));
  const Expr burst = where(abs(time - samples / 3) < length, 50 * tone(length / 50), 0);
  const auto signal =
      queue.eval(gc::random_normal({samples}, DType::f32, 1) + sum(tones, {.axes = {0}}) + burst);

  const Expr segments = signal.sliding_window(0, length, length / 2);
  const auto taper = queue.eval(window(gc::Window::hann, length));
  const auto flags = queue.empty({segments.shape()[0], 1}, DType::boolean);
  gc::TopK peaks;
  run_timed(queue, iterations, [&] {
    const Expr power = square(abs(rfft(segments * taper)));

    // An outlier lies five deviations above the median, and the deviation is itself a median.
    const Expr energy = sum(power, {.axes = {1}, .keepdims = true});
    const Expr excess = energy - median(energy);
    queue.assign(flags, excess > 5 * 1.4826 * median(abs(excess)));

    const Expr spectrum =
        sum(where(flags, 0, power), {.axes = {0}}) / cast(sum(~flags), DType::f32);
    const Expr neighbourhoods = pad(spectrum, {.before = {1}, .after = {1}}).sliding_window(0, 3);
    peaks = queue.top_k(where(spectrum == max(neighbourhoods, {.axes = {1}}), spectrum, 0), 10);
  });

  std::cout << "flagged segments " << queue.nonzero(flags)[0] << "\npeaks at the bins "
            << peaks.indices << '\n';
  return queue.item<bool>(all(peaks.indices == tone_bins)) ? 0 : 1;
}
