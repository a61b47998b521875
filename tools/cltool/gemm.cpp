#include "commands.hpp"

namespace cltool {
namespace {

struct Arguments {
  ContextOptions context;
  std::string a, b, output;
  GemmOptions options;
};

/// numpy.matmul: a vector is a matrix with one row or column that the result then drops.
Tensor matmul(Queue& queue, Tensor a, Tensor b, GemmOptions options) {
  const auto as_matrix = [&](Tensor& operand, Op& op, const Dims& shape) {
    if (operand.shape().size() != 1) return false;
    operand = (std::exchange(op, Op::none) == Op::adjoint ? queue.eval(conj(operand)) : operand)
                  .reshape(shape);
    return true;
  };
  const bool drops_row = as_matrix(a, options.op_a, {1, a.size()});
  const bool drops_column = as_matrix(b, options.op_b, {b.size(), 1});
  auto result = queue.gemm(a, b, options);
  if (drops_row) result = result.at(-2, 0);
  return drops_column ? result.at(-1, 0) : result;
}

}  // namespace

void add_gemm(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  auto& command = *app.add_subcommand("gemm", "Multiply two .npy files, as numpy.matmul would");
  command.add_option("a", arguments->a, "A.npy")->required();
  command.add_option("b", arguments->b, "B.npy")->required();
  command.add_option("output", arguments->output, "OUT.npy")->required();
  add_op_options(command, arguments->options.op_a, arguments->options.op_b);
  add_device_options(command, arguments->context);
  command.callback([arguments] {
    Queue queue{Context(arguments->context)};
    save_npy(queue, arguments->output,
             matmul(queue, load_npy(queue, arguments->a), load_npy(queue, arguments->b),
                    arguments->options));
  });
}

}  // namespace cltool
