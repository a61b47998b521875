#include "commands.hpp"

namespace cltool {
namespace {

struct FftFileArguments {
  ContextOptions context;
  std::string input, output;
  FftKindOptions kind;
  bool is_inverse = false;
  std::vector<std::int64_t> axes, sizes;
  Norm norm = Norm::backward;
  FftBackend backend = FftBackend::automatic;
};

Tensor transform(Queue& queue, const Tensor& x, const FftFileArguments& given) {
  const auto& [is_real, dct, dst] = given.kind;
  if (dct != 0 || dst != 0) {
    constexpr std::array methods{&Queue::dct, &Queue::idct, &Queue::dst, &Queue::idst};
    return (queue.*methods.at((dst != 0 ? 2U : 0U) + (given.is_inverse ? 1U : 0U)))(
        x, {.type = dct + dst,
            .axes = given.axes,
            .sizes = given.sizes,
            .norm = given.norm,
            .backend = given.backend});
  }
  constexpr std::array methods{&Queue::fft, &Queue::ifft, &Queue::rfft, &Queue::irfft};
  return (queue.*methods.at((is_real ? 2U : 0U) + (given.is_inverse ? 1U : 0U)))(
      x, {.axes = given.axes, .sizes = given.sizes, .norm = given.norm, .backend = given.backend});
}

}  // namespace

void add_fft(CLI::App& app) {
  const auto arguments = std::make_shared<FftFileArguments>();
  auto& command = *app.add_subcommand("fft", "Transform a .npy file, as scipy.fft would");
  command.add_option("input", arguments->input, "IN.npy")->required();
  command.add_option("output", arguments->output, "OUT.npy")->required();
  command.add_flag("--inverse", arguments->is_inverse, "The inverse; with --r2c, complex to real");
  arguments->kind.add_to(command);
  command.add_option("--axes", arguments->axes, "Default: the last, or as many as there are sizes");
  command.add_option("--sizes", arguments->sizes, "Crop or zero-pad to these lengths");
  add_choice(command, "--norm", arguments->norm,
             {{"backward", Norm::backward}, {"ortho", Norm::ortho}, {"forward", Norm::forward}},
             "Default: backward");
  add_fft_backend_option(command, arguments->backend);
  add_device_options(command, arguments->context);
  command.callback([arguments] {
    Queue queue{Context(arguments->context)};
    save_npy(queue, arguments->output,
             transform(queue, load_npy(queue, arguments->input), *arguments));
  });
}

}  // namespace cltool
