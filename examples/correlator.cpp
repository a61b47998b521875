// correlator [antennas] [channels] [frames] [blocks]: an FX correlator. One queue streams blocks of
// int8 samples in, while the other windows them, transforms them and accumulates X * X^H per
// channel.
#include <numbers>
#include <random>

#include "timing.hpp"

namespace gc = gpucompute;
using gc::DType;

int main(int argc, char** argv) {
  const int antennas = argument(argc, argv, 1, 4);
  const int channels = argument(argc, argv, 2, 32);
  const int frames = argument(argc, argv, 3, 64);
  const int blocks = argument(argc, argv, 4, 4);
  const int length = 2 * channels;
  const gc::Context context;
  gc::Queue copies(context);
  gc::Queue queue(context);

  // Every antenna hears the same noise, each one sample later than the one before.
  const gc::Dims shape{antennas, frames, length};
  const auto per_antenna = static_cast<std::size_t>(frames) * static_cast<std::size_t>(length);
  const auto samples =
      context.host_buffer<std::int8_t>(per_antenna * static_cast<std::size_t>(antennas));
  std::vector<std::int8_t> sky(per_antenna + static_cast<std::size_t>(antennas));
  std::ranges::generate(sky, [random = std::minstd_rand(1)]() mutable {
    return static_cast<std::int8_t>(random() % 201 - 100);
  });
  for (int antenna = 0; antenna < antennas; ++antenna) {
    std::copy_n(sky.begin() + antennas - antenna, per_antenna,
                &samples[static_cast<std::size_t>(antenna) * per_antenna]);
  }

  const auto window =
      queue.eval(pow(sin(gc::arange(length, DType::f32) * (std::numbers::pi / length)), 2));
  const std::array buffers{queue.empty(shape, DType::i8), queue.empty(shape, DType::i8)};
  const auto visibilities = queue.zeros({channels, antennas, antennas}, DType::c64);
  std::size_t turn = 0;
  run_timed(queue, blocks, [&] {
    const auto& block = buffers[turn++ % 2];
    copies.write_async(block, samples);
    const auto x = queue.rfft(block * window).slice(2, 0, channels).transpose({2, 0, 1});
    queue.gemm(x, x, {.op_b = gc::Op::adjoint, .beta = 1, .out = visibilities});
  });

  // A delay of one sample turns the phase by pi over the band.
  const auto expected = gc::arange(channels, DType::f32) * (std::numbers::pi / channels);
  const auto error =
      queue.item<float>(queue.mean(abs(angle(visibilities.at(1, 0).at(1, 1)) - expected)));
  std::cout << "mean phase error " << error << " rad\n";
  return error < 0.05 ? 0 : 1;
}
