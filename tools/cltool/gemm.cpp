#include "commands.hpp"

namespace cltool {
namespace {

struct GemmFileArguments {
  ContextOptions context;
  std::string a, b, output;
  GemmOptions options;
};

}  // namespace

void add_gemm(CLI::App& app) {
  const auto arguments = std::make_shared<GemmFileArguments>();
  auto& command = *app.add_subcommand("gemm", "Multiply two .npy files, as numpy.matmul would");
  command.add_option("a", arguments->a, "A.npy")->required();
  command.add_option("b", arguments->b, "B.npy")->required();
  command.add_option("output", arguments->output, "OUT.npy")->required();
  add_op_options(command, arguments->options.op_a, arguments->options.op_b);
  add_device_options(command, arguments->context);
  command.callback([arguments] {
    Queue queue{Context(arguments->context)};
    save_npy(queue, arguments->output,
             queue.gemm(load_npy(queue, arguments->a), load_npy(queue, arguments->b),
                        arguments->options));
  });
}

}  // namespace cltool
