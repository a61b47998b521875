// matched_filter [samples] [templates] [iterations]: finds which chirp of a bank is hidden in
// noise, and where.
#include "timing.hpp"

namespace gc = gpucompute;
using gc::DType;

int main(int argc, char** argv) {
  const int samples = argument(argc, argv, 1, 4096);
  const int templates = argument(argc, argv, 2, 8);
  const int iterations = argument(argc, argv, 3, 1);
  const int true_template = templates / 3;
  const int true_delay = samples / 5;
  constexpr int chirp_length = 1024;
  gc::Queue queue{gc::Context()};

  const auto rates =
      queue.eval((gc::arange(templates, DType::f32) + 1) * (1.5 / chirp_length / templates))
          .reshape({-1, 1});
  const auto phase = rates * pow(gc::arange(chirp_length, DType::f32), 2);
  const auto chirps = queue.eval(make_complex(cos(phase), sin(phase)));
  const auto bank = queue.fft(chirps, {.sizes = {samples}});

  const auto signal = queue.eval(gc::random_normal({samples}, DType::c64, 1));
  const auto hiding_place = signal.slice(0, true_delay, true_delay + chirp_length);
  queue.assign(hiding_place, hiding_place + 0.5 * chirps.at(0, true_template));

  gc::Tensor best;
  run_timed(queue, iterations, [&] { best = queue.argmax(abs(ifft(fft(signal) * conj(bank)))); });

  const auto [found_template, found_delay] = std::lldiv(queue.item<std::int64_t>(best), samples);
  std::cout << "template " << found_template << " at sample " << found_delay << '\n';
  return found_template == true_template && found_delay == true_delay ? 0 : 1;
}
